// The plan of the continuous fast multipole method: which boxes are near one another, and at what level and order the
// others meet. It is plain data. A rank with a region plans only its locally essential tree (Warren and Salmon,
// Supercomputing '92, 570): the boxes in which it holds anything, and those that they meet.
#pragma once

#include <vector>

#include "core/communicator.hpp"
#include "integrals/coulomb/lattice.hpp"
#include "integrals/coulomb/multipoles.hpp"

namespace hayate {

/// In bohr. It is the fastest for water clusters and peptides: smaller leaves need too many translations.
inline constexpr double leaf_edge = 5.5;

/// How far some distributions act unlike point multipoles. Two sets act alike from the distance whose square is the
/// sum of their extents'.
struct Reach {
    Reach() = default;
    Reach(const Distribution& distribution, double bound);

    void include(const Reach& more);
    [[nodiscard]] double squared_extent(double error) const;
    /// The branch for leaves of this edge. Boxes of branch 0 can be far with two cells between them, of 1 with three.
    [[nodiscard]] int branch(double edge) const;

    double usual_squared_extent = 0;
    double inverse_exponent = 0;  ///< the largest
};

/// What a box holds.
struct BoxContent {
    void include(const BoxContent& more);

    BoxKey key;
    Reach reach;
    double squared_strength = 0;  ///< the sum of the squares of its bounds and nuclear charges
};

/// The contents of all ranks' leaves, by key.
[[nodiscard]] std::vector<BoxContent> joined_leaves(const std::vector<BoxContent>& own, const Communicator& ranks);
/// The number of one of those.
[[nodiscard]] int leaf_with(std::span<const BoxContent> leaves, BoxKey key);

/// Which ranks hold anything in a tree's leaves. Several may hold parts of one.
struct LeafHolders {
    /// Collective. Each rank gives the numbers of its own leaves, ascending.
    LeafHolders(const Communicator& ranks, const std::vector<int>& own)
        : by_rank(ranks.gather_lists(own)), rank(ranks.rank()) {}
    LeafHolders(std::vector<std::vector<int>> leaves, int own_rank) : by_rank(std::move(leaves)), rank(own_rank) {}
    /// One rank has them all.
    explicit LeafHolders(std::size_t leaves);

    std::vector<std::vector<int>> by_rank;
    int rank = 0;  ///< this one
};

/// How the ranks share a box.
struct SharedBox {
    int name = -1;            ///< its number on all ranks
    int translator = 0;       ///< the one of its holders that has its links
    std::vector<int> others;  ///< its holders but this rank
};

/// For each of a rank's leaves, some that are near it.
struct NearLists {
    [[nodiscard]] std::span<const int> of(int leaf) const {
        return std::span(leaves).subspan(first[leaf], first[leaf + 1] - first[leaf]);
    }

    std::vector<Index> first{0};  ///< by leaf, and one more
    std::vector<int> leaves;
};

struct Octree {
    /// `contents` has all ranks' leaves, and the error is that of CoulombThresholds. Leaves of sites, if any, come last
    /// and in the order of their keys. Then only sites and distributions meet, and where a larger box of sites has
    /// nothing near, it becomes one leaf.
    Octree(const Lattice& lattice, std::vector<BoxContent> contents, double error, const LeafHolders& holders);

    /// This rank's.
    [[nodiscard]] int leaves() const { return int(near.first.size()) - 1; }

    int given_leaves;          ///< of all ranks
    std::vector<int> leaf_of;  ///< for each of the leaves that the holders list for this rank
    NearLists near;            ///< among its own leaves
    NearLists near_halo;       ///< among those of `halo`
    /// The leaves that are near its own, and in which other ranks hold anything.
    std::vector<SharedBox> halo;
    Index near_pairs = 0;  ///< of the leaves that it translates to

    /// Its leaves and the boxes above them, level by level.
    std::vector<OctreeBox> boxes;
    /// The same, and then the other sources of its links.
    std::vector<SharedBox> shared;
    std::vector<int> first_of_level{0};
    int linked_levels = 0;             ///< up to the highest that has a link
    std::vector<Index> first_link{0};  ///< by box, and one more
    std::vector<FarLink> links;
    std::vector<BoxSeparation> separations;
    Index derivatives = 0;  ///< of all separations
    int order = 0;          ///< the highest
};

}  // namespace hayate
