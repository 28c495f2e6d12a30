#include "hamiltonian/halo_term.hpp"

namespace hayate {

double HaloTerm::add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) {
    std::vector<OperatorMatrix> wide = zeros_for(focks);
    const double energy = term_->add(spread(densities), wide);
    collect(wide, focks);
    return own_matrix_ ? energy + add_linear(*own_matrix_, densities, focks) : energy;
}

ResponseKernel HaloTerm::linearise(std::span<const DensityMatrix> densities, ResponseRequest request) {
    ResponseKernel inner = term_->linearise(spread(densities), request);
    if (!inner) return nullptr;
    return [this, kernel = std::move(inner)](const DensityBatch& trials, OperatorBatch& responses) {
        OperatorBatch wide{responses.spins, zeros_for(responses.matrices)};
        kernel({trials.spins, spread(trials.matrices)}, wide);
        collect(wide.matrices, responses.matrices);
    };
}

std::vector<DensityMatrix> HaloTerm::spread(std::span<const DensityMatrix> densities) const {
    std::vector<DensityMatrix> wide;
    for (const DensityMatrix& density : densities) wide.push_back(halo_.spread(density));
    return wide;
}

std::vector<OperatorMatrix> HaloTerm::zeros_for(std::span<const OperatorMatrix> own) const {
    std::vector<OperatorMatrix> wide;
    for (const OperatorMatrix& matrix : own) wide.push_back(OperatorMatrix::zeros(halo_.layout(), matrix.symmetry()));
    return wide;
}

void HaloTerm::collect(std::span<const OperatorMatrix> wide, std::span<OperatorMatrix> own) const {
    for (std::size_t i = 0; i < own.size(); ++i) halo_.values().collect(wide[i], own[i]);
}

}  // namespace hayate
