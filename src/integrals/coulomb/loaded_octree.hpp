// An octree in a back end's memory.
#pragma once

#include <optional>

#include "integrals/coulomb/octree.hpp"
#include "integrals/coulomb/work.hpp"
#include "linalg/division.hpp"

namespace hayate {

/// Of the whole tree.
struct FarFieldSize {
    int leaves, levels, order;
    double near_share;  ///< of all pairs of leaves
};

struct LoadedOctree {
    struct Near {
        Near(Memory& memory, const NearLists& lists) : first(memory, lists.first), leaves(memory, lists.leaves) {}

        [[nodiscard]] NearBoxes view() const { return {first.data(), leaves.data()}; }

        Buffer<Index> first;
        Buffer<int> leaves;
    };

    /// Collective over the holders, each of which has planned its part of the tree.
    LoadedOctree(const MatrixDistribution& holders, const Octree& tree);

    [[nodiscard]] OctreeView view() const {
        return {boxes.data(), size.order, binomials.data(), inverse_factorials.data()};
    }

    FarFieldSize size;
    int with_sources;  ///< the number of this rank's boxes and of the other sources of their links
    std::vector<int> first_of_level, parents;
    Buffer<OctreeBox> boxes;
    Near near;
    std::optional<Near> near_halo;  ///< with regions
    Buffer<Index> first_link;
    Buffer<FarLink> links;
    Buffer<double> coulomb_derivatives, binomials, inverse_factorials;
};

}  // namespace hayate
