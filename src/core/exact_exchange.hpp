// How much Hartree-Fock exchange a method has.
#pragma once

namespace hayate {

/// Its operator is (full + attenuated × erf(omega r)) / r, so the share is `full` at short range and the sum of both
/// at long range.
struct ExactExchange {
    double full = 0, attenuated = 0;
    double omega = 0;  ///< in 1/bohr

    [[nodiscard]] bool any() const { return full != 0 || attenuated != 0; }
};

}  // namespace hayate
