// A grid's blocks, joined into patches that are large enough for a library's matrix products. It is plain data on the
// host. Without regions it is the same on all ranks.
#pragma once

#include "grid/grid.hpp"
#include "linalg/packed_layout.hpp"
#include "seminumerical/pair_tiles.hpp"

namespace hayate {

struct Patch {
    std::vector<int> blocks;  ///< places in the grid's plan; only the last patch has fewer than `patch_blocks`
    std::vector<int> shells;  ///< those that are live on any of them, ascending
    int functions = 0;
};

class PatchPlan {
public:
    /// The shells must outlive it.
    PatchPlan(const Grid& grid, const NumberedShells& shells, const PackedLayout& layout);

    /// They follow space, so a stretch of them is compact.
    [[nodiscard]] std::span<const Patch> of(Share share) const;
    /// The shells on all atoms with which the layout has a block for some atom that is live there, ascending.
    [[nodiscard]] std::vector<int> shells_in_reach(std::span<const Patch> patches) const;

private:
    const NumberedShells& shells_;
    std::vector<Patch> patches_;
    std::vector<std::vector<int>> partners_;  ///< by atom, in both orders; empty if the layout has all blocks
};

}  // namespace hayate
