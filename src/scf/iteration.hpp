// Roothaan's iteration: occupy the lowest levels of a Fock matrix that is extrapolated from the earlier ones.
#pragma once

#include "scf/cycles.hpp"

namespace hayate {

/// Orbitals that the iteration could not converge, or does not trust to be a minimum.
struct Unfinished {
    std::vector<SharedMatrix> occupied;  ///< for each spin that has electrons, a row for each
    bool settled;                        ///< they meet the criteria of convergence
};

/// Runs from the guess. Returns nothing if `result` is final, because it can be trusted or the cycles have run out.
[[nodiscard]] std::optional<Unfinished> iterate(Cycles& cycles, ScfResult& result);

}  // namespace hayate
