// The plan of all integrals: the significant pairs of primitives, cut into tiles. It is plain data, made once for a
// geometry, and the same for any number of ranks.
#pragma once

#include <vector>

#include "integrals/primitives.hpp"

namespace hayate {

struct PairPlan {
    explicit PairPlan(const Basis& basis);

    Primitives primitives;
    std::vector<std::vector<int>> partners;   ///< for each atom, the earlier atoms with which it has a pair
    std::vector<Distribution> distributions;  ///< by class
    std::vector<Tile> tiles;                  ///< by class
    std::vector<double> costs;                ///< by tile: an estimate of its operations in a Coulomb build
};

}  // namespace hayate
