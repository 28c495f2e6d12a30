// The polarizability α = -∂²E/∂F², in a uniform electric field F that is static or oscillates.
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "scf/problem.hpp"

namespace hayate {

/// By rows, in bohr³.
using Polarizability = std::vector<Vec3>;

/// The electrons' position along each axis. Collective.
[[nodiscard]] std::vector<OperatorMatrix> position_matrices(const Hamiltonian& hamiltonian);

/// Of a converged state, at each of some frequencies in hartree. A restricted open shell has only that at 0. Nothing if
/// the equations do not converge, or the settings' watch stops them. Collective.
[[nodiscard]] std::optional<std::vector<Polarizability>> polarizabilities(std::span<const double> frequencies,
                                                                          Hamiltonian& hamiltonian,
                                                                          const ScfResult& state,
                                                                          const ScfSettings& settings,
                                                                          Timings& timings);

}  // namespace hayate
