// The one operation on block-sparse matrices,
//
//     C = α A B + β X + γ Y + δ 1,   with   (A B)_ij = Σ_k A_ik B_kj over blocks,
//
// once its plan has listed each block's terms. Each back end has its own loops around the rules here.
#pragma once

#include <cmath>

#include "kernels/half.hpp"
#include "kernels/packed.hpp"

namespace hayate {

/// A sparse matrix is an array of column-major square blocks of this many rows.
inline constexpr int block_order = 64, block_elements = block_order * block_order;
/// A product reads its factors in pages, each of which is a block in half precision or a quarter of one in double.
inline constexpr int pages_in_double = sizeof(double) / sizeof(Half);

/// Of a block, in a matrix's rows and columns of blocks.
struct BlockPlace {
    int row, column;

    [[nodiscard]] HAYATE_INLINE BlockPlace mirrored() const { return {column, row}; }
    [[nodiscard]] HAYATE_INLINE bool is_diagonal() const { return row == column; }
};

/// A block of such an array, as it is stored or transposed.
struct BlockReference {
    int slot = -1;  ///< negative for a block of zeros, or one that another rank has
    bool transposed = false;

    [[nodiscard]] HAYATE_INLINE Index start() const { return Index(slot) * block_elements; }
    [[nodiscard]] HAYATE_INLINE Index index(int row, int column) const {
        return start() + (transposed ? column + row * block_order : row + column * block_order);
    }
};

/// Every block is stored in half precision, and the large ones in double as well.
struct BlockValues {
    int large = 0;  ///< the slots under this one
    const double* doubles = nullptr;
    const Half* halves = nullptr;
    double unit = 1;  ///< of the halves

    [[nodiscard]] HAYATE_INLINE double element(BlockReference block, int row, int column) const {
        if (block.slot < 0) return 0;
        const Index index = block.index(row, column);
        return block.slot < large ? doubles[index] : unit * halves[index].value();
    }
};

/// A block of a factor, by its first page.
struct FactorBlock {
    int bits;

    [[nodiscard]] HAYATE_INLINE static FactorBlock at(int page, bool transposed) {
        return {2 * page + int(transposed)};
    }
    [[nodiscard]] HAYATE_INLINE int page() const { return bits / 2; }
    [[nodiscard]] HAYATE_INLINE bool is_transposed() const { return bits % 2 != 0; }
};

struct alignas(8) BlockTerm {
    FactorBlock a, b;
};

/// A block of the result.
struct BlockTarget {
    BlockPlace place;
    BlockReference x, y;
    Index first_term;
    int in_double, in_half;  ///< the numbers of its terms, which are listed in this order
};

/// All arrays are in the back end's memory.
struct BlockSum {
    struct Scaled {
        double scale;
        BlockValues values;
    };

    int first, end;  ///< of the slots that are to be made
    int large;       ///< the slots under this one are kept in double precision too
    const BlockTarget* targets;
    const BlockTerm* terms;
    const Half* const* pages;
    double alpha, unit_of_terms;  ///< the second is that of a product of halves
    Scaled x, y;
    double shift;
    int functions;   ///< in a row, whose last block has padding
    bool symmetric;  ///< the result, whose blocks on the diagonal are then made exactly so
    double least_norm;
    double* doubles;
    Half* halves;
    double unit;
    double* norms;  ///< 0 for a block that is dropped

    /// Stores an element, given the sum of its half-precision terms. A large block holds that of the others by now.
    /// Returns what it adds to the block's squared norm.
    HAYATE_INLINE double finish(int slot, const BlockTarget& to, int row, int column, float of_halves) const {
        const bool mirrored = symmetric && to.place.is_diagonal();
        if (mirrored && row < column) return 0;
        const Index index = BlockReference{slot}.index(row, column);
        double value = alpha * (unit_of_terms * of_halves + (to.in_double > 0 ? doubles[index] : 0)) +
                       x.scale * x.values.element(to.x, row, column) + y.scale * y.values.element(to.y, row, column);
        if (to.place.is_diagonal() && row == column && to.place.row * block_order + row < functions) value += shift;
        store(slot, index, value);
        if (!mirrored || row == column) return value * value;
        store(slot, BlockReference{slot, true}.index(row, column), value);
        return 2 * value * value;
    }

    HAYATE_INLINE void set_norm(int slot, double square) const {
        const double norm = std::sqrt(square);
        norms[slot] = norm < least_norm ? 0 : norm;
    }

private:
    HAYATE_INLINE void store(int slot, Index index, double value) const {
        if (slot < large) doubles[index] = value;
        halves[index] = Half::of(float(value) * float(1 / unit));
    }
};

}  // namespace hayate
