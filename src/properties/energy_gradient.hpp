// The energy's derivatives by the atoms' positions, in hartree/bohr:
//
//     ∂E/∂R = Σ_terms ∂E_term/∂R at fixed D - tr(W ∂S/∂R),
//
// where W is the energy-weighted density.
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "scf/problem.hpp"

namespace hayate {

/// Of a converged state, by atom. It frees what the terms keep for faster builds, and so comes after their report.
/// Collective.
[[nodiscard]] std::vector<Vec3> energy_gradient(Hamiltonian& hamiltonian, const ScfResult& state, Timings& timings);
/// The same formula for any densities.
[[nodiscard]] std::vector<Vec3> energy_gradient(Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities,
                                                DensityMatrix energy_weighted, Timings& timings);

}  // namespace hayate
