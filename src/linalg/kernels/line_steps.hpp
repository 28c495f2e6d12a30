// The index through which a product finds its terms. A line is a row of A or a column of B. Its blocks are sorted by
// the summed index k, and each 32 values of k are a strip with a bit for each block. The terms of a block of the result
// are the bits that two lines share.
#pragma once

#include <bit>

#include "linalg/kernels/block_view.hpp"

namespace hayate {

[[nodiscard]] HAYATE_INLINE int bit_count(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return std::popcount(bits);
#endif
}

/// A block in a line, which is taken to be a row.
struct alignas(16) LineEntry {
    std::uint32_t key;  ///< line × pitch + k
    float norm;
    FactorBlock in_half;
    int double_page;  ///< negative if the block is small

    [[nodiscard]] HAYATE_INLINE bool is_large() const { return double_page >= 0; }
    [[nodiscard]] HAYATE_INLINE FactorBlock block(bool in_double, bool in_column) const {
        return FactorBlock::at(in_double ? double_page : in_half.page(), in_half.is_transposed() != in_column);
    }
};

struct alignas(16) Strip {
    static constexpr unsigned width = 32;

    std::uint32_t number, bits;
    float largest_norm;
    int entries;
};

struct LinesView {
    const int* first;          ///< the entry at which each line starts, and the end
    const LineEntry* entries;  ///< by key
    const Strip* strips;       ///< each is at its first entry
    int first_column;          ///< among the lines; 0 if B is the transpose of A

    /// Calls body(a, b, bound), with rising k, for the terms whose product of norms is over `least`. The body may raise
    /// that.
    template <class Body>
    HAYATE_INLINE void for_each_term(BlockPlace place, const double& least, Body&& body) const {
        const int column = first_column + place.column, end_of_a = first[place.row + 1], end_of_b = first[column + 1];
        for (int in_a = first[place.row], in_b = first[column]; in_a < end_of_a && in_b < end_of_b;) {
            const Strip of_a = strips[in_a], of_b = strips[in_b];
            if (of_a.number == of_b.number && double(of_a.largest_norm) * of_b.largest_norm > least) {
                for (std::uint32_t left = of_a.bits & of_b.bits; left != 0; left &= left - 1) {
                    const std::uint32_t lower = ~left & (left - 1);
                    const LineEntry a = entries[in_a + bit_count(of_a.bits & lower)],
                                    b = entries[in_b + bit_count(of_b.bits & lower)];
                    if (const double bound = double(a.norm) * b.norm; bound > least) body(a, b, bound);
                }
            }
            if (of_a.number <= of_b.number) in_a += of_a.entries;
            if (of_b.number <= of_a.number) in_b += of_b.entries;
        }
    }
};

namespace step {

/// For each slot of a matrix, and for its mirror image if that is symmetric. The pages are this rank's.
struct ListEntries {
    BlockView matrix;
    std::uint32_t first_key, pitch, no_key;
    int first_page;
    LineEntry* entries;

    HAYATE_HD void operator()(Index i) const {
        const int slot = int(matrix.symmetric ? i / 2 : i);
        const bool turned = matrix.symmetric ? i % 2 != 0 : matrix.transposed;
        const BlockPlace place = turned ? matrix.places[slot].mirrored() : matrix.places[slot];
        const bool counts = matrix.norms[slot] != 0 && !(matrix.symmetric && turned && place.is_diagonal());
        entries[i] = {counts ? first_key + place.row * pitch + place.column : no_key, float(matrix.norms[slot]),
                      FactorBlock::at(first_page + slot, turned),
                      slot < matrix.large ? first_page + matrix.slots + pages_in_double * slot : -1};
    }
};

/// For each entry of all the ranks'. Each rank's pages come to follow those of the last.
struct KeyEntries {
    const int *first_entry, *first_page;  ///< by rank
    int ranks;
    LineEntry* entries;
    std::uint32_t* keys;

    HAYATE_HD void operator()(Index i) const {
        LineEntry& entry = entries[i];
        const int pages = first_page[run_of(first_entry, ranks, i)];
        entry.in_half = FactorBlock::at(pages + entry.in_half.page(), entry.in_half.is_transposed());
        if (entry.is_large()) entry.double_page += pages;
        keys[i] = entry.key;
    }
};

/// For each of the sorted keys.
struct MakeStrips {
    const std::uint32_t* keys;
    Index count;
    const int* order;
    const LineEntry* unsorted;
    LineEntry* entries;
    Strip* strips;
    std::uint32_t pitch, no_key;

    HAYATE_HD void operator()(Index i) const {
        const std::uint32_t own = keys[i] / Strip::width;
        if (keys[i] == no_key) return;
        entries[i] = unsorted[order[i]];
        if (i > 0 && keys[i - 1] / Strip::width == own) return;
        Strip strip{keys[i] % pitch / Strip::width, 0, 0, 0};
        for (Index next = i; next < count && keys[next] / Strip::width == own; ++next, ++strip.entries) {
            const float norm = unsorted[order[next]].norm;
            strip.bits |= 1U << keys[next] % Strip::width;
            if (norm > strip.largest_norm) strip.largest_norm = norm;
        }
        strips[i] = strip;
    }
};

/// For each multiple of `spacing`, how many of the sorted keys are under it.
struct FindFirstOfKeys {
    const std::uint32_t* sorted;
    int size;
    Index spacing;
    int* first;

    HAYATE_HD void operator()(Index i) const { first[i] = count_under(sorted, size, i * spacing); }
};

}  // namespace step
}  // namespace hayate
