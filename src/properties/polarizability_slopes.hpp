// The static polarizability's derivatives by the atoms' positions, which give Raman activities. Along a field F,
//
//     ∂α/∂R = -∂²/∂F² (∂E/∂R).
//
// That is a central difference of analytic gradients, for six directions of the field. No SCF runs in a field: the
// orbitals are turned by their first and second responses, and what those leave is odd in F and cancels.
#pragma once

#include "properties/polarizability.hpp"

namespace hayate {

/// Of a converged state: for each coordinate, in bohr². Nothing if the equations do not converge, or the settings'
/// watch stops them. Collective.
[[nodiscard]] std::optional<std::vector<Polarizability>> polarizability_slopes(Hamiltonian& hamiltonian,
                                                                               const ScfResult& state,
                                                                               const ScfSettings& settings,
                                                                               Timings& timings);

}  // namespace hayate
