// A symmetric matrix that keeps only the lower triangle's blocks between atoms whose functions overlap.
//
// An operator stores its elements. A density stores them folded, with each off-diagonal element doubled, so that
// tr(DF) is a plain dot product.
#pragma once

#include <climits>
#include <cstdint>

#include "core/host_device.hpp"

namespace hayate {

using Index = std::int64_t;

struct PackedIndex {
    static constexpr int absent = INT_MIN;

    int functions, atoms;
    const int* atom_of;       ///< by function
    const Index* row_start;   ///< by function
    const int* column_shift;  ///< by pair of atoms: from a column to its place in the row, or `absent`

    /// The place of (mu, nu) or (nu, mu); -1 if it is not kept.
    HAYATE_INLINE Index operator()(int mu, int nu) const {
        const int row = mu > nu ? mu : nu, column = mu > nu ? nu : mu;
        const int shift = column_shift[Index(atom_of[row]) * atoms + atom_of[column]];
        return shift == absent ? -1 : row_start[row] + shift + column;
    }
};

}  // namespace hayate
