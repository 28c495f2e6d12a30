// What follows from an electronic state, whether or not it has orbitals. Every call is collective.
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "scf/problem.hpp"

namespace hayate {

/// A spin's P = Σ_i C_i C_iᵀ over its occupied orbitals, functions × functions. It has the far blocks that a packed
/// density may lack.
[[nodiscard]] SharedMatrix projector(const MatrixDistribution& distribution, const ScfResult& result, int spin);

/// W = Σ n P F P over the spins, in hartree and in the back end's memory. Its trace with the overlap's derivative is
/// what keeping the density idempotent costs: Pulay, Mol. Phys. 17, 197 (1969).
[[nodiscard]] DensityMatrix energy_weighted_density(const Machine& machine, const PackedLayout& layout,
                                                    const ScfResult& result);

/// The `count` fullest solutions of P S C = C n, as rows.
[[nodiscard]] SharedMatrix natural_orbitals(const Machine& machine, const Orthogonaliser& orthogonaliser,
                                            const SharedMatrix& projector, int count);

/// Each spin's orbitals, from the rows of a matrix to every rank's host.
[[nodiscard]] std::vector<std::vector<double>> gather_orbitals(const Machine& machine, Spins spins,
                                                               const std::function<SharedMatrix(int)>& occupied);
/// A spin's in that form, even if only their projector was kept.
[[nodiscard]] std::vector<double> coefficients_of(const Machine& machine, const NearbyOrbitals& nearby, int spin);
/// The way back for `count` orbitals, which may come from a nearby geometry and so are made orthonormal.
[[nodiscard]] SharedMatrix orthonormal_rows(const Machine& machine, const Orthogonaliser& orthogonaliser,
                                            std::span<const double> coefficients, int count);

/// What a checkpoint or the next geometry keeps of a state.
[[nodiscard]] NearbyOrbitals occupied_orbitals(const Hamiltonian& hamiltonian, const ScfResult& result);

}  // namespace hayate
