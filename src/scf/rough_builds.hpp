// Decides in which cycles stand-ins will do for the dear terms, and in which those are built to anchor them
// (hamiltonian/anchor.hpp). Most SCFs take two of the latter.
//
// A stand-in misses a share ε of the change of the Fock matrix since the anchor, which so puts about ε ‖F - F₀‖ into
// the orbital gradient. That is the doubt. Each anchoring but the first measures ε, and an SCF may end on a rough build
// only if the doubt is under its own limit for the gradient.
#pragma once

#include "scf/cycles.hpp"

namespace hayate {

/// Its calls are collective. Once it is gone, all builds are fine ones, as Newton's method needs.
class RoughBuilds {
public:
    explicit RoughBuilds(const Cycles& cycles) : cycles_(cycles) {}
    RoughBuilds(const RoughBuilds&) = delete;
    RoughBuilds& operator=(const RoughBuilds&) = delete;
    ~RoughBuilds() { cycles_.problem.terms.end_rough_builds(); }

    /// Tells the orbital gradient of the last cycle. Give 0 for a start that a rough build would spoil.
    void expect(double gradient) { last_gradient_ = gradient; }
    /// The next build anchors them once more, so that DIIS can follow, and all later ones are fine.
    void wind_up() { winds_up_ = true; }
    [[nodiscard]] BuildKind next() const;
    /// Takes every build. `jump` is by how much anchoring has changed the orbital gradient.
    void note(const Fock& fock, double jump);
    /// Whether an SCF may end on the last build.
    [[nodiscard]] bool is_trusted() const { return doubt_ < cycles_.gradient_limit(); }

private:
    [[nodiscard]] double drift_of(const Fock& fock) const;

    const Cycles& cycles_;
    std::vector<OperatorMatrix> anchored_;  ///< F₀
    double missed_share_ = 0.1;             ///< ε; this is several times what it is in most molecules
    double doubt_ = INFINITY, last_gradient_ = INFINITY;
    bool winds_up_ = false;
};

}  // namespace hayate
