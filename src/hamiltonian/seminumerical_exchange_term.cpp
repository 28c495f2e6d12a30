#include "hamiltonian/seminumerical_exchange_term.hpp"

#include <algorithm>
#include <cmath>

namespace hayate {
namespace {

/// Each is a multiple of the Accuracy's own threshold.
constexpr double stand_in_cut = 1000, loosest_stand_in = 1e4, skip_per_step = 1e5, slack_of_matrix = 100;

}  // namespace

SeminumericalExchangeTerm::SeminumericalExchangeTerm(const Grid& grid, const Basis& basis, const PackedLayout& layout,
                                                     ExactExchange form, const Accuracy& accuracy, bool stands_in)
    : layout_(layout),
      form_(form),
      accuracy_(accuracy),
      stands_in_(stands_in),
      share_(grid.first_share()),
      tiles_(layout, basis, (stands_in ? stand_in_cut : 1) * accuracy.product_cut),
      engine_(tiles_, layout, grid) {}

// A stand-in's errors are in proportion to the density's steps. Those of the term's own K stay as they are and enter
// the energy only in second order, so the two builds that most SCFs take have slack. To any more, they would be noise.
GridExchange::Request SeminumericalExchangeTerm::request(std::size_t spins) const {
    const double looseness = stands_in_ ? std::clamp(skip_per_step * std::sqrt(last_step_), 1.0, loosest_stand_in) : 1;
    return {.form = form_.in_fock_matrix(spins),
            .skip = looseness * accuracy_.grid_exchange_skip,
            .precision = accuracy_.tensor(),
            .slack = stands_in_ || builds_ >= 2 ? 1 : slack_of_matrix,
            .in_tf32 = stands_in_,
            .share = share_};
}

double SeminumericalExchangeTerm::add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) {
    const int spins = int(densities.size());
    if (!last_ || last_->spins() != spins) {
        last_.emplace(DensityMatrix::zeros(layout_), OperatorMatrix::zeros(layout_), spins);
        builds_ = 0;
    }
    last_->advance(densities, [&](std::span<const DensityMatrix> changes) {
        GridExchange::Request own = request(spins);
        if (builds_ == 0 && !stands_in_) own.precision = accuracy_.whole_grid_exchange();
        std::vector<OperatorMatrix> matrices = engine_.matrices(changes, own, flops_);
        last_step_ = 0;
        for (int spin = 0; spin < spins; ++spin) last_step_ += std::abs(expectation(changes[spin], matrices[spin]));
        return matrices;
    });
    ++builds_;
    for (int spin = 0; spin < spins; ++spin) focks[spin].add(1, last_->matrix(spin));
    return last_->energy();
}

ResponseKernel SeminumericalExchangeTerm::linearise(std::span<const DensityMatrix> /*densities*/,
                                                    ResponseRequest wanted) {
    return [this, wanted](const DensityBatch& trials, OperatorBatch& responses) {
        GridExchange::Request loose = request(trials.spins);
        loose.skip = std::max(loose.skip, accuracy_.response(wanted.error).skip);
        loose.slack = 1;
        const std::vector<OperatorMatrix> matrices = engine_.matrices(trials.matrices, loose, flops_);
        for (std::size_t i = 0; i < matrices.size(); ++i) responses.matrices[i].add(1, matrices[i]);
    };
}

void SeminumericalExchangeTerm::add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) {
    engine_.add_gradient(densities, request(densities.size()), gradient);
}

}  // namespace hayate
