// The plan of all integrals: the significant pairs of primitives, cut into tiles. It is plain data, made once for a
// geometry. Ranks that divide it each plan the pairs of atoms whose midpoints lie in their region.
#pragma once

#include <vector>

#include "core/regions.hpp"
#include "core/thresholds.hpp"
#include "integrals/coulomb/octree.hpp"
#include "integrals/primitives.hpp"
#include "linalg/division.hpp"
#include "linalg/packed_layout.hpp"

namespace hayate {

struct PairPlan {
    /// Collective. The portion is that of Regions::cut().
    PairPlan(const Basis& basis, CoulombChoice choice, const Communicator& holders = SingleRank(), double portion = 1);
    /// Each primitive times the last, which is the constant 1. It has no multipoles.
    PairPlan(Primitives singles, std::span<const Atom> atoms);
    /// Collective. Those of such a plan that are in the region of some pairs with multipoles, each in its atom's leaf.
    /// Its `leaves` hold the pairs too, so one octree serves both.
    PairPlan(const PairPlan& singles, const PairPlan& pairs, const Communicator& holders);

    Primitives primitives;
    Regions regions;
    bool multipoles = false;  ///< whether the cells are the leaves of an octree; if not, one leaf holds everything
    Lattice lattice{};
    AtomPartners partners;                    ///< those with which an atom has a pair
    std::vector<Distribution> distributions;  ///< by class
    std::vector<Tile> tiles;                  ///< by class
    std::vector<double> costs;                ///< by tile: an estimate of its operations in a Coulomb build
    std::vector<int> own_atoms;               ///< in its region
    /// Those of `leaves` that hold one of its atoms or pairs. Tiles and distributions name their leaf by its place
    /// here.
    std::vector<int> own_leaves;

    /// Of all regions.
    Index total_pairs = 0;
    float largest_bound = 0;
    std::vector<BoxContent> leaves;  ///< by key

    /// The place in `own_leaves` of one of its own atoms.
    [[nodiscard]] int leaf_of(const Atom& atom) const;
};

/// Collective. A pair belongs to the region that has the midpoint of its atoms. The portion is that of Regions::cut().
[[nodiscard]] Regions regions_of_pairs(const Basis& basis, const Primitives& primitives, const Communicator& holders,
                                       double portion);

}  // namespace hayate
