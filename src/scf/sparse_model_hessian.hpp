// scf/model_hessian.hpp's estimate, for a closed shell that has no orbitals.
#pragma once

#include "scf/cycles.hpp"
#include "scf/sp2.hpp"

namespace hayate {

/// The Fock matrix's projector is over the factor's functions. Collective.
[[nodiscard]] bool hints_at_instability(const Cycles& cycles, const InverseFactor& factor, const OperatorMatrix& fock,
                                        const Projection& state);

}  // namespace hayate
