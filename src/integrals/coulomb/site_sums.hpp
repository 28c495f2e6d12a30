// The potentials of Gaussian sites on one another, and each on itself: a dense matrix that is never stored. The walk
// and the halo are planned once.
#pragma once

#include <optional>

#include "core/precision.hpp"
#include "integrals/coulomb/contraction.hpp"

namespace hayate {

/// Sites in the leaves of an octree of their own.
struct SiteTree {
    /// Collective. The error is that of CoulombThresholds. With 0, one leaf holds them all.
    SiteTree(const Division& division, std::span<const Site> sites, double error);

    /// Whether so many sites are faster with multipoles.
    [[nodiscard]] static bool multipoles_pay(double sites) { return sites > 6e4; }

    std::optional<SiteList> list;
    std::optional<FarField> far_field;
};

class SiteSums {
public:
    struct Form {
        const Vec3* ket_axes = nullptr;  ///< make the sources dipoles
        int order = 0;                   ///< of the potential's derivatives
        const Vec3* bra_axes = nullptr;  ///< keep of order 1 only the slopes along them
    };

    SiteSums(const CoulombContraction& contraction, const SiteTree& tree, Form form, Precision precision);

    /// Collective. The values are whole, for each of this rank's sites.
    [[nodiscard]] Buffer<double> operator()(const Buffer<double>& strengths);

private:
    const CoulombContraction& contraction_;
    const SiteList& sites_;
    const FarField& far_field_;
    Form form_;
    Precision precision_;
    TileShare tiles_;
    Kets kets_;
    std::optional<KetHalo::Route> route_;  ///< of other regions' sites
    std::optional<CoulombContraction::Walks> own_walks_, halo_walks_;
};

}  // namespace hayate
