// The derivatives of the electrons' repulsion and of their attraction to the nuclei, both through the J engine. With
// ρ^x for the change of all charge when an atom moves with its functions, and V for the potential of all charge,
//
//     F^x = ⟨(μν)^x|V⟩ + (μν|ρ^x),    E^xy = Σ D ⟨(μν)^xy|V⟩ + (ρ^x|ρ^y).
//
// With a fit, the electrons feel the fitted density and its whole change, and MovingFit has the rest.
// Only the blocks between different atoms are made, and the nuclei's repulsion is left out.
#pragma once

#include "derivatives/displacements.hpp"
#include "hamiltonian/hamiltonian.hpp"

namespace hayate {

/// Every call is collective, and adds this rank's share.
class Electrostatics {
public:
    /// The density is that of both spins together.
    Electrostatics(const Hamiltonian& hamiltonian, const DensityMatrix& density);

    /// Shows V on the tiles, with their classes raised.
    void for_each_potential(int raise, const UsePotentials& use);
    /// Of the first term of E^xy.
    void add_hessian(HessianSums hessian);
    /// All of F^x, and the rows of the second term of E^xy.
    void add_to(Displacements& moved);

private:
    /// As the free atoms and the rest, each with its thresholds.
    [[nodiscard]] std::vector<DensitySource> exact_density() const;

    const Hamiltonian& hamiltonian_;
    const PairList& pairs_;
    Backend& backend_;
    const DensityMatrix& density_;
    DensityMatrix rest_;
    CoulombEngine engine_;
    std::unique_ptr<FittedCoulomb> fit_;
    DensityMatrix fitted_;
    const FarField& far_;
};

}  // namespace hayate
