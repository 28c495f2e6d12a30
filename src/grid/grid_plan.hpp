// The plan of a molecular grid: each atom's points, weighted by its share of space and cut into compact blocks.
// It is plain data on the host, made once for a geometry.
#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "chem/basis.hpp"
#include "core/communicator.hpp"
#include "grid/atomic_grid.hpp"
#include "grid/blocks.hpp"
#include "linalg/division.hpp"

namespace hayate {

struct GridPlan {
    /// The lists of one atom's blocks, end to end. A short block is filled up with points of no weight.
    struct AtomLists {
        Vec3 position;
        std::vector<int> offset_of;  ///< places in `offsets`
        std::vector<double> weights;
        std::vector<int> live_shells;
    };
    struct Block {
        Vec3 middle;                     ///< from the atom
        Index first_point, first_shell;  ///< in the atom's lists
        int atom;
        int points, shells, functions;

        /// Multiply-adds for each point, as the GPU pads them. It rises with every function, so it also sorts the
        /// blocks.
        [[nodiscard]] double cost() const;
    };

    /// Collective. Each rank plans some atoms, with its back end for the weights. In a division of space it then gets
    /// the atoms of its region, and otherwise the whole plan.
    GridPlan(const Division& division, const Communicator& ranks, const Basis& basis, const GridChoice& choice);
    /// Any points, which become the offsets, each with a weight of 1.
    GridPlan(const Basis& basis, std::vector<Vec3> points, double cut);

    [[nodiscard]] std::span<const int> offsets_of(int block) const {
        return std::span(atoms[blocks[block].atom].offset_of).subspan(blocks[block].first_point, block_points);
    }
    [[nodiscard]] std::span<const double> weights_of(int block) const {
        return std::span(atoms[blocks[block].atom].weights).subspan(blocks[block].first_point, block_points);
    }
    [[nodiscard]] std::span<const int> shells_of(int block) const {
        return std::span(atoms[blocks[block].atom].live_shells)
            .subspan(blocks[block].first_shell, blocks[block].shells);
    }

    std::vector<Vec3> offsets;  ///< each element's grid
    std::vector<AtomLists> atoms;
    std::vector<Block> blocks;  ///< those with a live shell
};

}  // namespace hayate
