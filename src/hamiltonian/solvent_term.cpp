#include "hamiltonian/solvent_term.hpp"

namespace hayate {

SolventTerm::SolventTerm(const Electrons& electrons, const Communicator& ranks, const Continuum& continuum,
                         const DensityMatrix& atoms_density, const Accuracy& accuracy, double portion)
    : electrons_(electrons),
      ranks_(ranks),
      continuum_(continuum),
      atoms_density_(atoms_density),
      accuracy_(accuracy),
      cavity_(electrons.basis.atoms(), continuum, electrons.pairs.division().holders.ranks, portion) {}

double SolventTerm::follow(std::span<const DensityMatrix> densities) {
    const std::pair wanted(accuracy_.tensor(), accuracy_.change.far_error);
    DensityMatrix density = total_density(densities);
    double share_of_change = 1e-3;  // the changes vanish as the SCF converges
    if (!field_ || made_for_ != wanted) {
        const DensityMatrix gain = density - atoms_density_;
        if (squared_norm(gain) > 0) share_of_change = 0;  // this density may be nearly converged
        made_for_ = wanted;
        field_.emplace(electrons_, ranks_, cavity_, continuum_, wanted.first, wanted.second);
        field_->move_to(atoms_density_.clone(), accuracy_.atoms);
    }
    field_->move_to(std::move(density), accuracy_.change);
    return field_->respond(accuracy_.change, accuracy_.surface_residual, share_of_change);
}

double SolventTerm::add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) {
    const double energy = follow(densities);
    for (OperatorMatrix& fock : focks) fock.add(1, field_->matrix());
    return ranks_.rank() == 0 ? energy : 0;
}

// The solvent has time to follow in full, as it does a static field.
ResponseKernel SolventTerm::linearise(std::span<const DensityMatrix> densities, ResponseRequest request) {
    if (request.triplet) return nullptr;
    if (!field_) follow(densities);
    return electrostatic_kernel([this, error = request.error](std::span<const DensityMatrix> charges) {
        std::vector<OperatorMatrix> matrices;
        for (const DensityMatrix& charge : charges)
            matrices.push_back(field_.value().response_to(charge, accuracy_.response(error), error / 10));
        return matrices;
    });
}

void SolventTerm::add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) {
    follow(densities);
    field_->add_gradient({accuracy_.atoms.skip, accuracy_.later_change.double_above}, gradient);
}

}  // namespace hayate
