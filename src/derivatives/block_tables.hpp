// The tables of kernels/table_steps.hpp for some blocks of a batch, and the products between them.
#pragma once

#include "derivatives/ground_fields.hpp"
#include "derivatives/kernels/table_steps.hpp"

namespace hayate {

class BlockTables {
public:
    /// One group of columns for each block.
    struct Columns {
        Buffer<double> values;
        BlockTable view;
    };

    /// Shows all of a batch, in as many pieces as the memory needs. With `slopes`, groups 1 to 3 of the functions'
    /// table have their derivatives.
    static void for_each(const Grid& grid, const Basis& basis, const PackedLayout& layout, const GroundFields& ground,
                         bool slopes, const std::function<void(const BlockTables&)>& visit);

    [[nodiscard]] const TabulatedBlocks& blocks() const { return blocks_; }
    [[nodiscard]] BlockTable functions() const { return functions_.view; }
    /// For a step with so many items for each column.
    [[nodiscard]] Index items(int each) const { return Index(count_) * blocks_.columns * each; }
    /// Their values are undefined.
    [[nodiscard]] Columns new_columns(int groups = 1) const;

    /// A square for each block.
    [[nodiscard]] Buffer<double> gather(const DensityMatrix& density) const;
    /// φ times such squares.
    [[nodiscard]] Columns functions_times(const Buffer<double>& squares) const;
    /// Ω times a group of a table.
    [[nodiscard]] Columns weighted(const Field& potential, BlockTable table, int group = 0) const;
    /// The squares between a group of the functions' table, in their rows, and some columns.
    [[nodiscard]] Buffer<double> overlaps(int group, const Columns& columns) const;

private:
    BlockTables(const GridBatch& batch, const TabulatedBlocks& blocks, int count, bool slopes);

    [[nodiscard]] Factor factor(BlockTable table, int group) const;

    const GridBatch& batch_;
    Backend& backend_;
    TabulatedBlocks blocks_;
    int count_;
    Columns functions_;
};

}  // namespace hayate
