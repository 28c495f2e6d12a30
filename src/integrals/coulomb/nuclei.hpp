// The nuclei in a rank's region as the J engine's sites.
#pragma once

#include <optional>

#include "integrals/coulomb/contraction.hpp"

namespace hayate {

/// They lie in the pairs' own leaves, so that their far field's errors largely cancel the electrons'.
class Nuclei {
public:
    /// Stands in for a point's Schwarz bound, which is infinite.
    [[nodiscard]] static float bound_among(const PairList& pairs) { return 10 * pairs.plan().largest_bound; }

    Nuclei(const PairList& pairs, std::span<const Atom> atoms) : atoms_(atoms), own_(pairs.plan().own_atoms) {
        std::vector<Site> points;
        std::vector<int> leaves;
        std::vector<double> felt;
        for (const int atom : own_) {
            points.push_back({atoms[atom].position, 0, bound_among(pairs)});
            leaves.push_back(pairs.plan().leaf_of(atoms[atom]));
            felt.push_back(-atoms[atom].charge());
        }
        sites_.emplace(pairs.backend(), points, leaves, int(pairs.plan().own_leaves.size()));
        charges_ = Buffer(pairs.backend(), felt);
    }

    /// As the electrons feel them: unscreened, and in double precision.
    [[nodiscard]] Sources sources() const { return sources_of(*sites_, charges_, {0, 0}); }

    /// Adds this rank's share of the gradient of their energy among sources that stay, and whose charges have a sign.
    void add_gradient(const CoulombContraction& contraction, const FarField& far, const Sources& others, double sign,
                      std::span<Vec3> gradient) const {
        add_gradients(contraction, far, others, sign, std::span(&gradient, 1));
    }
    /// The same for each density of the sources.
    void add_gradients(const CoulombContraction& contraction, const FarField& far, const Sources& others, double sign,
                       std::span<const std::span<Vec3>> gradients) const {
        const SitePotentials found(contraction.potentials(far, *sites_, 1, others), 1);
        for (Index site = 0; const std::span<Vec3> gradient : gradients) {
            for (const int atom : own_) gradient[atom] += sign * atoms_[atom].charge() * found.slope(site++);
        }
    }

private:
    std::span<const Atom> atoms_;
    std::span<const int> own_;
    std::optional<SiteList> sites_;
    Buffer<double> charges_;
};

}  // namespace hayate
