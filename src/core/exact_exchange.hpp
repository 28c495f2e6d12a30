// How much Hartree-Fock exchange a method has.
#pragma once

#include <cstddef>

namespace hayate {

/// Its operator is (full + attenuated × erf(omega r)) / r, so the share is `full` at short range and the sum of both
/// at long range.
struct ExactExchange {
    double full = 0, attenuated = 0;
    double omega = 0;  ///< in 1/bohr

    [[nodiscard]] bool any() const { return full != 0 || attenuated != 0; }
    /// The operator that takes one of so many densities to its Fock matrix. A closed shell's density has both spins.
    [[nodiscard]] ExactExchange in_fock_matrix(std::size_t densities) const {
        const double factor = -0.5 * double(densities);
        return {factor * full, factor * attenuated, omega};
    }
};

}  // namespace hayate
