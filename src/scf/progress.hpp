// Judges the cycles of Roothaan's iteration by their energies and gradients.
#pragma once

#include "scf/cycles.hpp"
#include "scf/history.hpp"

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
    /// Judges the next cycles without regard to the gradients so far.
    void start_over() { tally.best = Tally::unknown; }

    Tally tally;

private:
    const Cycles& cycles_;
};

}  // namespace hayate
