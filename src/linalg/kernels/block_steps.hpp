// Steps that read or fill block-sparse matrices. Unless stated, an item is an element of a listed block.
#pragma once

#include "kernels/math.hpp"
#include "linalg/kernels/block_view.hpp"

namespace hayate {

/// Where the elements of some blocks lie.
struct BlockElements {
    const BlockPlace* places;
    const int* function_at;  ///< by row of the blocked matrix; negative in the last block's padding

    struct Element {
        int number;  ///< of its block in the list
        BlockPlace place;
        int row, column;  ///< within the block
        int mu, nu;

        [[nodiscard]] HAYATE_INLINE bool is_padding() const { return mu < 0 || nu < 0; }
        [[nodiscard]] HAYATE_INLINE bool is_in_diagonal_block() const { return place.is_diagonal(); }
        [[nodiscard]] HAYATE_INLINE double of(const BlockView& matrix) const {
            return matrix.element(matrix.at(place), row, column);
        }
        [[nodiscard]] HAYATE_INLINE double mirror_of(const BlockView& matrix) const {
            return matrix.element(matrix.at(place.mirrored()), column, row);  // NOLINT(*-call-argument)
        }
        /// The same as of(), if the listed blocks are the matrix's own, slot by slot.
        [[nodiscard]] HAYATE_INLINE double in(const BlockView& matrix) const {
            return matrix.element(matrix.in_slot(number), row, column);
        }
    };

    [[nodiscard]] HAYATE_INLINE Element operator[](Index i) const {
        const int number = int(i / block_elements), row = int(i % block_order),
                  column = int(i % block_elements / block_order);
        const BlockPlace place = places[number];
        return {number,
                place,
                row,
                column,
                function_at[place.row * block_order + row],
                function_at[place.column * block_order + column]};
    }
};

namespace step {

/// An item is a row of the matrix.
struct ReadDiagonal {
    BlockView matrix;
    double* values;

    HAYATE_HD void operator()(Index i) const {
        const int block = int(i / block_order), row = int(i % block_order);
        values[i] = matrix.element(matrix.at({block, block}), row, row);
    }
};

struct ReadBlocks {
    BlockElements elements;
    BlockView matrix;
    double* values;

    HAYATE_HD void operator()(Index i) const { values[i] = elements[i].of(matrix); }
};

/// A - Aᵀ. A block on the diagonal holds each element twice, so there they are divided by √2.
struct ReadAntisymmetricPart {
    BlockElements elements;
    BlockView matrix;
    double* values;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        values[i] = (at.of(matrix) - at.mirror_of(matrix)) * (at.is_in_diagonal_block() ? std::sqrt(0.5) : 1);
    }
};

/// Sums the pieces of a long vector of blocks, each with a sign.
struct FoldBlocks {
    const double* blocks;
    const int* numbers;  ///< of those in the vector
    Index piece_size;
    const double* signs;
    double* folded;

    HAYATE_HD void operator()(Index i) const {
        const Index at = Index(numbers[i / block_elements]) * block_elements + i % block_elements;
        atomic_add(folded + at % piece_size, signs[at / piece_size] * blocks[i]);
    }
};

struct ReadTimesTranspose {
    BlockElements elements;
    BlockView matrix;
    double* values;

    HAYATE_HD void operator()(Index i) const { values[i] = elements[i].of(matrix) * elements[i].mirror_of(matrix); }
};

/// y += A x. An item is a row of a block, or of its mirror image in a symmetric matrix.
struct MultiplyBlocks {
    BlockView matrix;
    const int* in_vectors;  ///< where they have each row of blocks; null if they have all
    const double* x;
    double* y;

    HAYATE_HD void operator()(Index i) const {
        const Index image = i / block_order;
        const int row = int(i % block_order), slot = int(matrix.symmetric ? image / 2 : image);
        const BlockReference block{slot, matrix.symmetric ? image % 2 != 0 : matrix.transposed};
        const BlockPlace place = block.transposed ? matrix.places[slot].mirrored() : matrix.places[slot];
        if (matrix.norms[slot] == 0 || (matrix.symmetric && block.transposed && place.is_diagonal())) return;
        const double* part = x + start_of(place.column);
        atomic_add(y + start_of(place.row) + row, slot < matrix.large
                                                      ? row_times(matrix.doubles, block, row, part)
                                                      : matrix.unit * row_times(matrix.halves, block, row, part));
    }

    [[nodiscard]] HAYATE_INLINE Index start_of(int block) const {
        return Index(in_vectors != nullptr ? in_vectors[block] : block) * block_order;
    }
    template <class Number>
    HAYATE_INLINE static double row_times(const Number* blocks, BlockReference block, int row, const double* x) {
        // A transposed block's row is contiguous, and is read 16 bytes at a time.
        constexpr int width = 16 / sizeof(Number);
        struct alignas(16) Piece {
            Number at[width];
        };
        const Number* first = blocks + block.index(row, 0);
        double sum = 0;
        for (int k = 0; k < block_order; k += width) {
            Piece piece{};
            if (block.transposed) {
                piece = *reinterpret_cast<const Piece*>(first + k);
            } else {
                for (int j = 0; j < width; ++j) piece.at[j] = first[Index(k + j) * block_order];
            }
            for (int j = 0; j < width; ++j) sum += value_of(piece.at[j]) * x[k + j];
        }
        return sum;
    }
    HAYATE_INLINE static double value_of(double number) { return number; }
    HAYATE_INLINE static double value_of(Half number) { return number.value(); }
};

struct BlocksFromPacked {
    BlockElements elements;
    PackedIndex packed;
    const double* values;
    double* blocks;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        const Index place = at.is_padding() ? -1 : packed(at.mu, at.nu);
        blocks[i] = place < 0 ? 0 : values[place];
    }
};

struct BlocksFromDense {
    BlockElements elements;
    const double* dense;
    Index size;
    double* blocks;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        blocks[i] = at.is_padding() ? 0 : dense[at.mu + at.nu * size];
    }
};

/// Puts some blocks of a symmetric matrix that has another order of the functions into those of this order, where this
/// rank has them. An item is an element of the first.
struct BlocksFromOtherOrder {
    BlockElements others;
    const float* values;
    const int* row_of;  ///< by function
    const BlockPlace* places;
    int slots;
    double* blocks;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = others[i];
        if (at.is_padding() || (at.is_in_diagonal_block() && at.row < at.column)) return;
        const int first = row_of[at.mu], second = row_of[at.nu], row = first > second ? first : second,
                  column = first + second - row;
        const BlockPlace place{row / block_order, column / block_order};
        const int slot = SquareOrder::find(place, places, 0, slots);
        if (slot < 0) return;
        blocks[BlockReference{slot}.index(row % block_order, column % block_order)] = values[i];
        if (place.is_diagonal())
            blocks[BlockReference{slot, true}.index(row % block_order, column % block_order)] = values[i];
    }
};

/// From the blocks of a symmetric matrix.
struct BlocksToDensity {
    BlockElements elements;
    PackedIndex packed;
    BlockView matrix;
    double factor;
    double* values;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        if (at.is_padding() || (at.mu < at.nu && at.is_in_diagonal_block())) return;
        if (const Index place = packed(at.mu, at.nu); place >= 0)
            values[place] = (at.mu == at.nu ? factor : 2 * factor) * at.in(matrix);
    }
};

/// The norms of a symmetric matrix's elements for which a packed one has no place. An item is a row of a
/// block.
struct WeighUnpacked {
    BlockElements elements;
    PackedIndex packed;
    BlockView matrix;
    double* norms;

    HAYATE_HD void operator()(Index i) const {
        double sum = 0;
        for (Index column = 0; column < block_order; ++column) {
            const BlockElements::Element at =
                elements[i / block_order * block_elements + column * block_order + i % block_order];
            if (at.is_padding() || packed(at.mu, at.nu) >= 0) continue;
            const double value = at.in(matrix);
            sum += (at.is_in_diagonal_block() ? 1 : 2) * value * value;
        }
        norms[i] = std::sqrt(sum);
    }
};

/// From the blocks of a symmetric matrix, to some columns of its dense one.
struct BlocksToDense {
    BlockElements elements;
    const double* blocks;
    Index size;
    int first_column, end_column;
    double* dense;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        if (at.is_padding()) return;
        const double value = blocks[i];
        if (at.nu >= first_column && at.nu < end_column) dense[at.mu + (at.nu - first_column) * size] = value;
        if (at.mu >= first_column && at.mu < end_column && !at.is_in_diagonal_block())
            dense[at.nu + (at.mu - first_column) * size] = value;
    }
};

}  // namespace step
}  // namespace hayate
