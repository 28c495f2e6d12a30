// The terms whose derivatives at fixed densities are central differences of their matrices and analytic gradients.
// That takes no SCF, and none of the dear terms.
#pragma once

#include "derivatives/displacements.hpp"
#include "hamiltonian/hamiltonian.hpp"

namespace hayate {

/// Both are collective, and add this rank's share. These are the nuclei's repulsion, dispersion, gCP and SMD's surface
/// tension.
void add_geometric_slopes(const Hamiltonian& hamiltonian, Displacements& moved);
/// ECPs, VV10, point charges and the solvent.
void add_differenced_slopes(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities,
                            Displacements& moved);

}  // namespace hayate
