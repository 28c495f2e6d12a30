#include "scf/rough_builds.hpp"

#include <cmath>

namespace hayate {

// The gradient falls about threefold in a cycle. The first anchor comes when it nears the stand-ins' own error, and the
// last so late that what is left to do cannot raise the doubt to the limit.
BuildKind RoughBuilds::next() const {
    if (!cycles_.problem.terms.has_rough_builds()) return BuildKind::fine;
    if (winds_up_) return BuildKind::anchoring;
    if (is_trusted()) return BuildKind::rough;
    constexpr double first_by_electron = 5e-3, limits_ahead = 20;
    const Spins spins = cycles_.problem.spins;
    const double due = anchored_.empty() ? first_by_electron * std::sqrt(spins.alpha + spins.beta)
                                         : std::max(limits_ahead * cycles_.gradient_limit(), doubt_ / 4);
    return last_gradient_ < due ? BuildKind::anchoring : BuildKind::rough;
}

void RoughBuilds::note(const Fock& fock, double jump) {
    if (fock.kind == BuildKind::rough) {
        doubt_ = anchored_.empty() ? INFINITY : missed_share_ * drift_of(fock);
        return;
    }
    constexpr double margin = 2, useless = 1;
    doubt_ = 0;
    if (fock.kind == BuildKind::anchoring && !anchored_.empty()) missed_share_ = margin * jump / drift_of(fock);
    anchored_.clear();
    if (fock.kind == BuildKind::fine || winds_up_ || !(missed_share_ < useless))
        return cycles_.problem.terms.end_rough_builds();
    for (const OperatorMatrix& matrix : fock.matrices) anchored_.push_back(matrix.clone());
}

double RoughBuilds::drift_of(const Fock& fock) const {
    double squares = 0;
    for (std::size_t spin = 0; spin < anchored_.size(); ++spin)
        squares += squared_norm(fock.matrices[spin] - anchored_[spin]);
    return cycles_.machine.ranks.agree(std::sqrt(squares));
}

}  // namespace hayate
