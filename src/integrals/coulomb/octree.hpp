// The plan of the continuous fast multipole method: which boxes are near one another, and at what level and order the
// others meet. It is plain data, and the same for any number of ranks.
#pragma once

#include <vector>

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

struct Octree {
    /// The error is that of CoulombThresholds. Leaves of sites, if any, come last and in the order of their keys. Then
    /// only sites and distributions meet, and where a larger box of sites has nothing near, it becomes one leaf.
    Octree(const Lattice& lattice, std::vector<BoxContent> leaves, double error);

    std::vector<int> leaf_of;          ///< for each leaf that was given
    std::vector<Index> first_near{0};  ///< by leaf, and one more
    std::vector<int> near;

    /// Level by level, up to the highest that has a link.
    std::vector<OctreeBox> boxes;
    std::vector<int> first_of_level{0};
    std::vector<Index> first_link{0};  ///< by box, and one more
    std::vector<FarLink> links;
    std::vector<BoxSeparation> separations;
    Index derivatives = 0;  ///< of all separations
    int order = 0;          ///< the highest
};

}  // namespace hayate
