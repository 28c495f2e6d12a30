// A symmetric matrix that keeps only the lower triangle's blocks between atoms that are near one another.
//
// An operator stores its elements. A density stores them folded, with each off-diagonal element doubled, so that
// tr(DF) is a plain dot product.
#pragma once

#include <climits>
#include <cstdint>

#include "core/host_device.hpp"

namespace hayate {

using Index = std::int64_t;

/// A number for each pair of atoms, found by their keys. A small molecule has one square of them. In a large one the
/// keys follow space, and each two groups of 32 have a page. All groups that are far apart share one page.
struct PairTable {
    static constexpr int group_bits = 5, group = 1 << group_bits;

    int side;  ///< of the square: in keys, or with pages in groups
    const int* entries;
    const int* page_of = nullptr;

    [[nodiscard]] HAYATE_INLINE Index place(int key, int other) const {
        const int high = key > other ? key : other, low = key > other ? other : key;
        if (page_of == nullptr) return high * side + low;
        const Index page = page_of[(high >> group_bits) * side + (low >> group_bits)];
        return page * group * group + ((high & (group - 1)) * group + (low & (group - 1)));
    }
    HAYATE_INLINE int operator()(int key, int other) const { return entries[place(key, other)]; }
};

struct PackedIndex {
    static constexpr int absent = INT_MIN;

    int functions;
    const int *atom_of, *key_of;  ///< by function: its atom, and that atom's key
    const Index* row_start;       ///< by function
    PairTable shifts;             ///< from a column to its place in the row, or `absent`

    /// The place of (mu, nu) or (nu, mu); -1 if it is not kept.
    HAYATE_INLINE Index operator()(int mu, int nu) const {
        const int row = mu > nu ? mu : nu, column = mu > nu ? nu : mu;
        const int shift = shifts(key_of[row], key_of[column]);
        return shift == absent ? -1 : row_start[row] + shift + column;
    }
};

}  // namespace hayate
