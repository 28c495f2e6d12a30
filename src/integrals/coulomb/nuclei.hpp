// The nuclei as the J engine's sites.
#pragma once

#include <optional>

#include "integrals/coulomb/contraction.hpp"

namespace hayate {

/// They lie in the pairs' own leaves, so that their far field's errors largely cancel the electrons'.
struct Nuclei {
    Nuclei(const PairList& pairs, std::span<const Atom> atoms) {
        const PairPlan& plan = pairs.plan();
        constexpr double over_largest_bound = 10;  // a point's own Schwarz bound is infinite
        std::vector<Site> points;
        std::vector<int> leaves;
        std::vector<double> felt;
        for (const Atom& atom : atoms) {
            points.push_back({atom.position, 0, over_largest_bound * plan.largest_bound});
            leaves.push_back(plan.leaf_of(atom));
            felt.push_back(-atom.charge());
        }
        sites.emplace(pairs.backend(), points, leaves, int(plan.leaves.size()));
        charges = Buffer(pairs.backend(), felt);
    }

    /// Unscreened, and in double precision.
    [[nodiscard]] Sources sources() const { return sources_of(*sites, charges, {0, 0}); }

    std::optional<SiteList> sites;
    Buffer<double> charges;  ///< as the electrons feel them
};

}  // namespace hayate
