// The nuclei's shielding tensors σ = ∂²E / ∂m ∂B, for a nucleus's magnetic moment m and a uniform field B.
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "scf/problem.hpp"

namespace hayate {

/// Of a converged closed shell whose exact exchange is not fitted, as MagneticField::shieldings() has them. Nothing if
/// the equations do not converge, or the settings' watch stops them. Collective.
[[nodiscard]] std::optional<std::vector<Vec3>> shieldings(Hamiltonian& hamiltonian, const ScfResult& state,
                                                          const ScfSettings& settings, Timings& timings);

}  // namespace hayate
