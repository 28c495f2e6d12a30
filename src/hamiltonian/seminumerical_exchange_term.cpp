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

GridChoice small_exchange_grid() {
    GridChoice grid("coarse");
    grid.radial = int(knob("SR", 25));
    grid.angular = int(knob("SA", 50));
    grid.pruning = {{int(knob("S0", 14)), int(knob("S1", 26)), int(knob("S2", 50))}, int(knob("S3", 26))};
    grid.shell_cut = knob("SC", 1e-4);
    return grid;
}

GridChoice tuned(GridChoice grid) {
    if (knob("FR", 0) > 0) {
        grid.radial = int(knob("FR", 0));
        grid.angular = int(knob("FA", 0));
        grid.pruning = {{int(knob("F0", 14)), int(knob("F1", 26)), int(knob("F2", 50))}, int(knob("F3", 26))};
    }
    grid.shell_cut = knob("FC", grid.shell_cut);
    return grid;
}

}  // namespace

SeminumericalExchangeTerm::SeminumericalExchangeTerm(const Basis& basis, const PackedLayout& layout,
                                                     const Communicator& ranks, ExactExchange form,
                                                     const GridChoice& grid, const Accuracy& accuracy)
    : layout_(layout),
      ranks_(ranks),
      form_(form),
      accuracy_(accuracy),
      share_(Share::even(ranks.rank(), ranks.size())),
      tiles_(layout.backend(), basis, accuracy.product_cut),
      fine_(tiles_, layout, accuracy.applied_to(tuned(grid)), ranks),
      small_(tiles_, layout, accuracy.applied_to(small_exchange_grid()), ranks) {}

GridExchange::Request SeminumericalExchangeTerm::request(std::size_t spins, bool rough) const {
    const double factor = -0.5 * double(spins);  // a closed shell's density has both spins
    return {{factor * form_.full, factor * form_.attenuated, form_.omega},
            (rough ? knob("TR", 1000) : knob("TF", 10)) * accuracy_.change.skip,
            accuracy_.grid,
            share_};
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

// An SCF that starts over is in trouble, and the small grid must not add to that.
void SeminumericalExchangeTerm::forget() {
    base_.reset();
    rest_.reset();
    may_be_rough_ = false;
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
