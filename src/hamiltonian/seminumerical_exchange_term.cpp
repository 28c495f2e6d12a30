#include "hamiltonian/seminumerical_exchange_term.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace hayate {
namespace {

double knob(const char* name, double usual) {
    const char* v = std::getenv(name);
    return v ? std::atof(v) : usual;
}

}  // namespace

SeminumericalExchangeTerm::SeminumericalExchangeTerm(const ExchangeGrids& grids, const Basis& basis,
                                                     const PackedLayout& layout, const Communicator& ranks,
                                                     ExactExchange form, const Accuracy& accuracy)
    : layout_(layout),
      ranks_(ranks),
      form_(form),
      accuracy_(accuracy),
      share_(grids.fine.first_share()),
      tiles_(layout, basis, accuracy.product_cut),
      fine_(tiles_, layout, grids.fine),
      small_(tiles_, layout, grids.small) {}

GridExchange::Request SeminumericalExchangeTerm::request(std::size_t spins, bool rough) const {
    const double factor = -0.5 * double(spins);  // a closed shell's density has both spins
    return {.form = {factor * form_.full, factor * form_.attenuated, form_.omega},
            .skip = (rough ? knob("TR", 1000) : knob("TF", 10)) * accuracy_.change.skip,
            .precision = accuracy_.tensor(),
            .slack = rough ? 1 : knob("SL", 1),
            .in_tf32 = rough,
            .share = share_};
}

IncrementalBuild SeminumericalExchangeTerm::empty_build(int spins) const {
    return {DensityMatrix::zeros(layout_), OperatorMatrix::zeros(layout_), spins};
}

// With d = D - D₀, the energy is E[D₀] + tr(d K[D₀]) + ½ tr(d K[d]).
double SeminumericalExchangeTerm::add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) {
    const int spins = int(densities.size());
    if (!base_ || base_->spins() != spins) {
        rest_.reset();
        base_ = empty_build(spins);
    }
    if (!may_be_rough_ || !follow_roughly(densities)) {
        rest_.reset();
        is_rough_ = false;
        base_->advance(densities, [&](auto changes) { return fine_.matrices(changes, request(spins), flops_); });
    }
    double energy = base_->energy() + (rest_ ? rest_->energy() : 0);
    for (int spin = 0; spin < spins; ++spin) {
        focks[spin].add(1, base_->matrix(spin));
        if (!rest_) continue;
        focks[spin].add(1, rest_->matrix(spin));
        energy += expectation(rest_->density(spin), base_->matrix(spin));
    }
    return energy;
}

// A change of the density is measured by its own exchange energy, which does not depend on the basis's condition.
bool SeminumericalExchangeTerm::follow_roughly(std::span<const DensityMatrix> densities) {
    const int spins = base_->spins();
    std::vector<DensityMatrix> rests;
    for (int spin = 0; spin < spins; ++spin) rests.push_back(densities[spin] - base_->density(spin));
    if (!rest_) rest_ = empty_build(spins);
    double of_step = 0;
    rest_->advance(rests, [&](std::span<const DensityMatrix> changes) {
        std::vector<OperatorMatrix> matrices = small_.matrices(changes, request(spins, is_rough_), flops_);
        for (int spin = 0; spin < spins; ++spin) of_step += expectation(changes[spin], matrices[spin]) / 2;
        return matrices;
    });
    const double step = std::abs(ranks_.total(of_step)), rest = std::abs(ranks_.total(rest_->energy()));
    const double harmless = std::min(knob("HM", 1e-4), knob("HF", 1e4) * accuracy_.convergence());
    is_rough_ = ranks_.agree(rest > harmless);
    if (knob("V", 0) > 0)
        std::printf("    step %.1e rest %.1e flops %.2e\n", step, rest, flops_.in_single + flops_.in_double);
    return !is_rough_ || ranks_.agree(step > std::max(harmless, knob("RHO", 1e-6) * rest));
}

void SeminumericalExchangeTerm::forget() {
    base_.reset();
    rest_.reset();
}

ResponseKernel SeminumericalExchangeTerm::linearise(std::span<const DensityMatrix> /*densities*/,
                                                    ResponseRequest wanted) {
    return [this, wanted](const DensityBatch& trials, OperatorBatch& responses) {
        GridExchange::Request loose = request(trials.spins);
        loose.skip = std::max(loose.skip, accuracy_.response(wanted.error).skip);
        const std::vector<OperatorMatrix> matrices = fine_.matrices(trials.matrices, loose, flops_);
        for (std::size_t i = 0; i < matrices.size(); ++i) responses.matrices[i].add(1, matrices[i]);
    };
}

void SeminumericalExchangeTerm::add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) {
    fine_.add_gradient(densities, request(densities.size()), gradient);
}

}  // namespace hayate
