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

/// A number for each pair of atoms, found by their keys. A small molecule has one square of them. A large one has
/// compact groups of 32 atoms, and a page for each two groups that are near one another. All others share page 0.
///
/// The groups are coloured so that those before a group and near it all differ, and a group has a slot for each colour.
/// An atom's key is then (group × colours + colour) × 32 + its place in the group.
struct PairTable {
    static constexpr int group_bits = 5, group = 1 << group_bits;

    struct alignas(8) Slot {
        int partner, page;  ///< the first is group × colours + colour, of the one group that the page is for
    };

    int side;  ///< of the square, or with pages the number of colours, which is a power of two
    const int* entries;
    const Slot* page_of = nullptr;

    [[nodiscard]] HAYATE_INLINE Index place(int key, int other) const {
        const int high = key > other ? key : other, low = key > other ? other : key;
        if (page_of == nullptr) return high * side + low;
        const int partner = low >> group_bits;
        const Slot slot = page_of[((high >> group_bits) & -side) | (partner & (side - 1))];
        const Index page = slot.partner == partner ? slot.page : 0;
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
