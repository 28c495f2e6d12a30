// The plan of a molecular grid: each atom's points, weighted by its share of space and cut into compact blocks.
// It is plain data, made once for a geometry, and the same for any number of ranks.
#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "chem/basis.hpp"
#include "xc/atomic_grid.hpp"

namespace hayate {

struct GridPlan {
    struct Point {
        int offset;  ///< in `offsets`
        double weight;
    };
    struct Block {
        int atom;
        Vec3 middle;  ///< from the atom
        std::vector<Point> points;
        std::vector<int> live_shells;
        int functions;
    };

    /// The back end computes the weights.
    GridPlan(Backend& backend, const Basis& basis, const GridChoice& choice);

    std::vector<Vec3> offsets;  ///< each element's grid
    std::vector<Block> blocks;  ///< those with a live shell
};

}  // namespace hayate
