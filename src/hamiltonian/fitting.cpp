#include "hamiltonian/fitting.hpp"

#include <algorithm>

namespace hayate {

Fitting::Fitting(const Machine& machine, const Basis& auxiliary, const PairList& pairs, Reduction& reduction,
                 ExactExchange exchange, const Accuracy& accuracy)
    : auxiliary_(machine.backend, auxiliary, pairs.share()),
      metric_(machine.all_ranks(), auxiliary_, coulomb_form),
      coulomb_(pairs, auxiliary_, metric_, reduction) {
    if (!exchange.any()) return;
    if (exchange.attenuated == 0) {
        exchange_share_ = exchange.full;
    } else {
        attenuated_metric_.emplace(machine.all_ranks(), auxiliary_, exchange);
    }
    exchange_.emplace(machine.all_ranks(), pairs, auxiliary_, attenuated_metric_ ? *attenuated_metric_ : metric_,
                      accuracy.product_cut);
}

double Fitting::shift() const {
    return std::max(metric_.shift(), attenuated_metric_ ? attenuated_metric_->shift() : 0);
}

}  // namespace hayate
