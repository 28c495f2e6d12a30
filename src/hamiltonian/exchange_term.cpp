#include "hamiltonian/exchange_term.hpp"

namespace hayate {

double ExchangeTerm::add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) {
    const int spins = int(densities.size());
    if (!last_ || last_->spins() != spins) {
        last_.reset();
        // The atoms' spins are equal, so each has the closed shell's matrix.
        last_.emplace(
            atoms_density_,
            engine_.matrices(std::span(&atoms_density_, 1), form_.in_fock_matrix(1), accuracy_.atoms, count_).front(),
            spins);
    }
    last_->advance(densities, [&](std::span<const DensityMatrix> changes) {
        return engine_.matrices(changes, form_.in_fock_matrix(spins), accuracy_.change, count_);
    });
    for (int spin = 0; spin < spins; ++spin) focks[spin].add(1, last_->matrix(spin));
    return last_->energy();
}

ResponseKernel ExchangeTerm::linearise(std::span<const DensityMatrix> /*densities*/, ResponseRequest request) {
    return [this, error = request.error](const DensityBatch& trials, OperatorBatch& responses) {
        const std::vector<OperatorMatrix> matrices =
            engine_.matrices(trials.matrices, form_.in_fock_matrix(trials.spins), accuracy_.response(error), count_);
        for (std::size_t i = 0; i < matrices.size(); ++i) responses.matrices[i].add(1, matrices[i]);
    };
}

void ExchangeTerm::add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) {
    engine_.add_gradient(densities, form_.in_fock_matrix(densities.size()), accuracy_.exchange_gradient, gradient);
}

Operations ExchangeTerm::whole_build_quartets() const {
    if (!last_) return {};
    const int spins = last_->spins();
    std::vector<DensityMatrix> changes;
    for (int spin = 0; spin < spins; ++spin) changes.push_back(last_->density(spin) - (1.0 / spins) * atoms_density_);
    QuartetCount count;
    engine_.count_only(std::span(&atoms_density_, 1), form_.in_fock_matrix(1), accuracy_.atoms, count);
    engine_.count_only(changes, form_.in_fock_matrix(spins), accuracy_.change, count);
    return count.quartets;
}

}  // namespace hayate
