// Charges that are no part of the density, such as nuclei or a solvent's surface, as the J engine's bras and kets.
#pragma once

#include "integrals/tile_share.hpp"

namespace hayate {

struct Site {
    Vec3 centre;
    double inverse_exponent;  ///< of its Gaussian; 0 for a point
    /// Stands in for a Schwarz bound: the charge on which an error of the potential is taken to act.
    double bound;
};

/// Collective. The least coordinates of all ranks' sites, and of one more point.
[[nodiscard]] Vec3 lowest_corner(std::span<const Site> sites, const Communicator& ranks,
                                 Vec3 also = {INFINITY, INFINITY, INFINITY});

/// Collective. Appends the leaves of a branch that hold any rank's sites to `leaves`, in the order of their keys, and
/// the numbers of this rank's to `own`. Returns the place in `own` of each site's leaf.
[[nodiscard]] std::vector<int> add_leaves(const Lattice& lattice, std::span<const Site> sites, int branch,
                                          const Communicator& ranks, std::vector<BoxContent>& leaves,
                                          std::vector<int>& own);

/// Vectors over the sites keep the order in which those were given.
class SiteList {
public:
    /// `leaves` has each site's leaf, of so many.
    SiteList(Backend& backend, std::span<const Site> sites, std::span<const int> leaves, int leaf_count);

    [[nodiscard]] Backend& backend() const { return backend_; }
    [[nodiscard]] int size() const { return int(distributions_.size()); }
    [[nodiscard]] int leaves() const { return leaves_; }
    [[nodiscard]] float largest_bound() const { return largest_bound_; }
    [[nodiscard]] const Distribution* distributions() const { return distributions_.data(); }
    /// For a potential and its derivatives up to an order.
    [[nodiscard]] TileShare tiles(Share share, int order) const;

private:
    Backend& backend_;
    int leaves_;
    float largest_bound_ = 0;
    std::vector<Tile> tiles_;
    Buffer<Distribution> distributions_;
};

/// A potential and its derivatives up to an order at each site, on the host.
class SitePotentials {
public:
    SitePotentials(const Buffer<double>& values, int order) : values_(values.download()), order_(order) {}

    [[nodiscard]] Vec3 slope(Index site) const { return slope_of(site, 0, 0, 0); }
    /// Of the potential's derivative along an axis.
    [[nodiscard]] Vec3 slope_along(Index site, Vec3 axis) const {
        return axis.x * slope_of(site, 1, 0, 0) + axis.y * slope_of(site, 0, 1, 0) + axis.z * slope_of(site, 0, 0, 1);
    }

private:
    [[nodiscard]] Vec3 slope_of(Index site, int t, int u, int v) const {
        const double* own = &values_[site * hermite_count(order_)];
        return {own[hermite_index(order_, t + 1, u, v)], own[hermite_index(order_, t, u + 1, v)],
                own[hermite_index(order_, t, u, v + 1)]};
    }

    std::vector<double> values_;
    int order_;
};

}  // namespace hayate
