// The lists of some neighbouring patches in a back end's memory: their points, their live shells, and those in reach.
#pragma once

#include "seminumerical/kernels/table_steps.hpp"
#include "seminumerical/patch_plan.hpp"

namespace hayate {

/// The sizes of a batch's tables.
struct BatchShape {
    BatchShape(const NumberedShells& shells, std::span<const Patch> some, std::span<const int> in_reach);

    [[nodiscard]] int blocks() const { return patches * patch_blocks; }

    int patches;
    int live_shells = 0, columns = 0;  ///< the most of a patch; the columns are its functions, padded
    int slots, rows = 0;               ///< in reach
};

class PatchBatch {
public:
    PatchBatch(const Grid& grid, const PairTiles& tiles, std::span<const Patch> patches, std::span<const int> in_reach);

    [[nodiscard]] const BatchShape& shape() const { return shape_; }
    [[nodiscard]] GridView view() const;
    [[nodiscard]] ShellsInReach reach() const;
    [[nodiscard]] const int* slot_of_row() const { return slot_of_row_.data(); }

    template <class Real>
    [[nodiscard]] PatchPoints<Real> points() const {
        return {{view(), grid_.terms<Real>(), {}}, weights_.data(), live_rows_.data(), shape_.live_shells};
    }

    /// Enters the points, and the shells and tiles in reach.
    template <class Real>
    void describe(PairWork<Real>& work) const {
        work.grid = view();
        work.reach = reach();
        work.tiles_in_reach = tiles_.data();
        std::ranges::copy(first_tile_, work.first_tile);
    }

private:
    void load_points(const NumberedShells& shells, std::span<const Patch> patches);
    void load_reach(const PairTiles& tiles, std::span<const int> in_reach);

    const Grid& grid_;
    BatchShape shape_;
    Buffer<GridBlock> blocks_;
    Buffer<int> offset_of_, live_shells_, live_rows_, live_functions_;
    Buffer<double> weights_;
    Buffer<int> shell_at_, first_row_, slot_of_, slot_of_row_, tiles_;
    std::array<int, max_shell_l + 2> first_tile_{};
};

}  // namespace hayate
