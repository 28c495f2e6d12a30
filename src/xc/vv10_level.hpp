// One level of VV10's sum: all pairs of sites whose centres are between two ramps apart.
#pragma once

#include <optional>

#include "core/precision.hpp"
#include "linalg/matrix_distribution.hpp"
#include "xc/kernels/vv10.hpp"

namespace hayate {

using Vv10Sites = Buffer<vv10::Site<double>>;

/// A rank has all sites of some centres, and gets from the others those that they meet. Planning and summing are
/// collective.
class Vv10Level {
public:
    /// `sites` has the number of each centre's sites on this rank, which is a multiple of 8.
    Vv10Level(const MatrixDistribution& ranks, std::span<const Vec3> positions, std::span<const Index> sites,
              vv10::Ramp inner, vv10::Ramp outer);

    /// At this rank's sites, which are in the order of their centres. If asked, it adds the gradient by the centres.
    [[nodiscard]] Buffer<vv10::Potential> potentials(const Vv10Sites& own, Precision precision,
                                                     std::optional<GradientSums> gradient = {}) const;

    /// On this rank: its sites, the pairs in one sum, and the centres that its own look at to find those.
    [[nodiscard]] Index sites() const { return first_from_rank_.front(); }
    [[nodiscard]] double pairs() const { return pairs_; }
    [[nodiscard]] double looks() const { return looks_; }

    [[nodiscard]] const vv10::Centre* centres() const { return centres_.data(); }
    [[nodiscard]] const int* centre_of_group() const { return centre_of_group_.data(); }

private:
    struct Holding {
        Index centre, sites;
    };
    using ByRank = std::vector<std::vector<Holding>>;

    /// Counts the pairs, and returns the other ranks' centres that are in any.
    ByRank find_partners(std::span<const vv10::Centre> centres, std::span<const int> near, ByRank all);
    /// Places this rank's sites, and after them those that it borrows.
    void place_sites(std::span<vv10::Centre> centres, std::span<const Holding> own, ByRank borrowed);
    template <class Real>
    [[nodiscard]] Buffer<vv10::Site<Real>> with_halo(const Vv10Sites& own) const;
    template <class Real>
    [[nodiscard]] Buffer<vv10::Potential> sum(const Vv10Sites& own, std::optional<GradientSums> gradient) const;

    MatrixDistribution ranks_;
    vv10::Ramp inner_, outer_;
    Buffer<vv10::Centre> centres_;
    Buffer<int> near_, centre_of_group_, lent_groups_;
    std::vector<Index> first_to_rank_{0}, first_from_rank_;  ///< among the lent sites, and among all at hand
    double pairs_ = 0, looks_ = 0;
};

}  // namespace hayate
