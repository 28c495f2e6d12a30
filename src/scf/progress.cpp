#include "scf/progress.hpp"

namespace hayate {
namespace {

/// Smeared cycles have only to sort the levels, for which this gradient, or this many of them, is enough.
constexpr double sorted_gradient = 1e-2;
constexpr int most_smeared_cycles = 20;
/// In hartree. DIIS recovers from a smaller rise by itself.
constexpr double harmless_rise = 1e-3;

}  // namespace

Progress::Verdict Progress::judge(const Cycle& cycle, double rise) {
    const bool settles = cycles_.settles(cycle);
    const double gradient = cycle.gradient_norm.value();
    const bool far = gradient > far_gradient;
    const Verdict going_on = !far ? Verdict::near : rise > harmless_rise ? Verdict::climbing : Verdict::far;
    if (cycle.smeared) {
        start_over();
        if (gradient < sorted_gradient || ++tally.smeared == most_smeared_cycles) return Verdict::cooling;
        return far ? going_on : Verdict::far;
    }
    if (settles) return Verdict::settled;

    ++tally.waited;
    if (gradient < tally.best / 2) {
        tally.best = gradient;
        tally.waited = 0;
    }
    if (tally.waited < (far ? 2 : 1) * cycles_.settings.patience) return going_on;
    return far ? Verdict::stalled : Verdict::noisy;
}

}  // namespace hayate
