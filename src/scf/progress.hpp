// Judges the cycles of Roothaan's iteration by their energies and gradients.
#pragma once

#include "scf/cycles.hpp"

namespace hayate {

class Progress {
public:
    enum class Verdict {
        far,       ///< from the solution, and on the way
        climbing,  ///< far, and the energy has risen
        cooling,   ///< the smeared occupations have done what they can
        near,
        settled,
        noisy,    ///< near, and getting no nearer, which rounding may cause
        stalled,  ///< far, and getting no nearer
    };

    /// Under this norm of the gradient, the energy is close to quadratic in the orbitals' rotations.
    static constexpr double far_gradient = 3e-2;

    explicit Progress(const Cycles& cycles) : cycles_(cycles) {}

    /// `rise` is how far the energy lies above the lowest of the last cycles.
    [[nodiscard]] Verdict judge(const Cycle& cycle, double rise);

private:
    const Cycles& cycles_;
    double best_ = std::numeric_limits<double>::infinity();
    int waited_ = 0;  ///< cycles since the gradient last fell to half of the best
    int smeared_ = 0;
};

}  // namespace hayate
