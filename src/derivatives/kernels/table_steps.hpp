// Tables of basis functions on blocks of grid points. A function has a column, which holds its value and its gradient
// at each point. Between two such columns a weighted potential u is the matrix
//
//     Ω = ( 2 u₀   uᵀ     )
//         ( u      2 u₄ 1 ),
//
// so that a product of tables gives the potential's matrix elements, for any kind of functional.
#pragma once

#include "derivatives/kernels/shell_derivatives.hpp"

namespace hayate {

/// For each block, some groups of columns.
struct BlockTable {
    static constexpr int rows = 4 * block_points;
    /// A power of two would put all columns into the same sets of a cache.
    static constexpr int pitch = rows + 8;

    double* values;
    int groups, columns;

    /// A point's value. Its gradient follows, `block_points` apart.
    [[nodiscard]] HAYATE_INLINE double* at(int block, int group, int column, int point) const {
        return values + ((Index(block) * groups + group) * columns + column) * pitch + point;
    }
};

/// Four numbers of a table.
struct ValueAndGradient {
    double value;
    Vec3 gradient;

    [[nodiscard]] HAYATE_INLINE static ValueAndGradient read(const double* at) {
        return {at[0], {at[block_points], at[Index{2} * block_points], at[Index{3} * block_points]}};
    }
    HAYATE_INLINE void write(double* at) const {
        at[0] = value;
        for (Index x = 0; x < 3; ++x) at[(x + 1) * block_points] = gradient[int(x)];
    }
    /// Of a function's derivative along up to two axes.
    template <int Order>
    [[nodiscard]] HAYATE_INLINE static ValueAndGradient of(const Derivatives<Order>& function, int x = -1, int y = -1) {
        return {function.along(x, y), {function.along(x, y, 0), function.along(x, y, 1), function.along(x, y, 2)}};
    }
};

struct WeightedPotential {
    const double* field;
    Index points;
    bool with_tau;

    [[nodiscard]] HAYATE_INLINE double of_tau(Index point) const {
        return with_tau ? field[tau_component * points + point] : 0;
    }
    /// Ω times a column's numbers.
    [[nodiscard]] HAYATE_INLINE ValueAndGradient times(Index point, ValueAndGradient function) const {
        const Vec3 u{field[points + point], field[2 * points + point], field[3 * points + point]};
        return {2 * field[point] * function.value + dot(u, function.gradient),
                function.value * u + (2 * of_tau(point)) * function.gradient};
    }
};

/// Some blocks of a batch, in a row.
struct TabulatedBlocks {
    GridWork<double> work;
    const int* shell_of_function;
    int first, columns;

    /// What an item works on, where there is one for each block, each column and so many things more.
    struct Item {
        int block, column, rest;
    };
    [[nodiscard]] HAYATE_INLINE Item item(Index i, int more) const {
        const auto line = int(i / more);
        return {line / columns, line % columns, int(i - Index(line) * more)};
    }

    [[nodiscard]] HAYATE_INLINE const GridBlock& operator[](int block) const { return work.grid.blocks[first + block]; }
    [[nodiscard]] HAYATE_INLINE bool is_live(int block, int column) const { return column < (*this)[block].functions; }
    [[nodiscard]] HAYATE_INLINE int function(int block, int column) const {
        return work.grid.live_functions[(*this)[block].first_function + column];
    }
    [[nodiscard]] HAYATE_INLINE const GridShell& shell(int block, int column) const {
        return work.grid.shells[shell_of_function[function(block, column)]];
    }
    /// Negative in the padding.
    [[nodiscard]] HAYATE_INLINE int atom(int block, int column) const {
        return column >= 0 && is_live(block, column) ? work.packed.atom_of[function(block, column)] : -1;
    }
    [[nodiscard]] HAYATE_INLINE bool starts_shell(int block, int column) const {
        return is_live(block, column) && shell(block, column).first_function == function(block, column);
    }
    /// An atom's functions follow one another. Those of the block's own atom move with its points, and never start.
    [[nodiscard]] HAYATE_INLINE bool starts_other_atom(int block, int column) const {
        const int own = atom(block, column);
        return own >= 0 && own != (*this)[block].atom && own != atom(block, column - 1);
    }
    /// In the batch.
    [[nodiscard]] HAYATE_INLINE Index point(int block, int within) const {
        return Index(first + block) * block_points + within;
    }
    [[nodiscard]] HAYATE_INLINE Vec3 from(Vec3 centre, int block, int within) const {
        return work.grid.offset(point(block, within)) + ((*this)[block].origin - centre);
    }
};

namespace step {

/// Fills a table with the functions, and with `Order` 2 its next three groups with their derivatives. An item has a
/// point.
template <int Order>
struct TabulateDerivatives {
    static constexpr int groups = Order == 1 ? 1 : 4;

    TabulatedBlocks blocks;
    BlockTable table;

    HAYATE_HD void operator()(Index i) const {
        const TabulatedBlocks::Item at = blocks.item(i, block_points);
        for (int group = 0; group < groups && !blocks.is_live(at.block, at.column); ++group)
            ValueAndGradient{}.write(table.at(at.block, group, at.column, at.rest));
        if (!blocks.starts_shell(at.block, at.column)) return;
        const GridShell& shell = blocks.shell(at.block, at.column);
        differentiate_shell<Order>(
            shell, blocks.work.terms, blocks.from(shell.centre, at.block, at.rest),
            [&](int f, const Derivatives<Order>& function) HAYATE_LAMBDA {
                up_to(Int<groups - 1>{}, [&](int group) HAYATE_LAMBDA {
                    ValueAndGradient::of(function, group - 1).write(table.at(at.block, group, at.column + f, at.rest));
                });
            });
    }
};

/// Ω times one group of a table. An item has a point.
struct ApplyPotential {
    TabulatedBlocks blocks;
    WeightedPotential potential;
    BlockTable table;
    int group;
    BlockTable result;

    HAYATE_HD void operator()(Index i) const {
        const auto [block, column, point] = blocks.item(i, block_points);
        potential.times(blocks.point(block, point), ValueAndGradient::read(table.at(block, group, column, point)))
            .write(result.at(block, 0, column, point));
    }
};

/// Each block's square of a density. An item has a row.
struct GatherBlockDensity {
    TabulatedBlocks blocks;
    const double* density;
    double* squares;

    HAYATE_HD void operator()(Index i) const {
        const auto [block, column, row] = blocks.item(i, blocks.columns);
        const Index place = blocks.is_live(block, column) && blocks.is_live(block, row)
                                ? blocks.work.packed(blocks.function(block, row), blocks.function(block, column))
                                : -1;
        squares[i] = place < 0 ? 0 : (row == column ? 1 : 0.5) * density[place];
    }
};

}  // namespace step
}  // namespace hayate
