// How a step finds the blocks of a sparse matrix, and how far apart a block's two ends lie.
#pragma once

#include <cstdint>

#include "backend/block_sum.hpp"
#include "core/vec3.hpp"
#include "kernels/search.hpp"

namespace hayate {

/// Lists of places go square by square, so that the blocks that are made together share their factors.
struct SquareOrder {
    static constexpr unsigned side = 16;

    [[nodiscard]] HAYATE_INLINE static std::uint64_t key_of(BlockPlace place) {
        const std::uint64_t row = unsigned(place.row), column = unsigned(place.column);
        return ((((row / side) << 32U) + column / side) * side + row % side) * side + column % side;
    }
    /// Its number in a part of such a list, or -1.
    [[nodiscard]] HAYATE_INLINE static int find(BlockPlace place, const BlockPlace* list, int first, int end) {
        const std::uint64_t key = key_of(place);
        const int found = first_not(first, end, [&](int i) { return key_of(list[i]) < key; });
        return found < end && key_of(list[found]) == key ? found : -1;
    }
};

/// This rank's part of a sparse matrix or its transpose. The large blocks and the small ones are each in SquareOrder.
struct BlockView : BlockValues {
    bool symmetric = false, transposed = false;
    int slots = 0;
    const BlockPlace* places = nullptr;
    const double* norms = nullptr;  ///< 0 for a block that has been dropped

    [[nodiscard]] HAYATE_INLINE BlockReference in_slot(int slot) const { return {norms[slot] == 0 ? -1 : slot}; }
    [[nodiscard]] HAYATE_INLINE BlockReference at(BlockPlace place) const {
        const bool turned = symmetric ? place.row < place.column : transposed;
        if (turned) place = place.mirrored();
        int slot = SquareOrder::find(place, places, 0, large);
        if (slot < 0) slot = SquareOrder::find(place, places, large, slots);
        return {slot < 0 ? -1 : in_slot(slot).slot, turned};
    }
    [[nodiscard]] HAYATE_INLINE double norm(BlockReference block) const {
        return block.slot < 0 ? 0 : norms[block.slot];
    }
};

/// A block's length is the distance from the centre of its row's functions to that of its column's. The shells of
/// lengths widen outwards: the first takes 2 bohr, and the last all beyond 5,000.
struct LengthShells {
    static constexpr int count = 64;
    static constexpr double scale = 24, growth = 0.085;

    [[nodiscard]] HAYATE_INLINE static int of(double length) {
        return int(std::fmin(std::log1p(length / scale) / growth, count - 1));
    }
    /// With a margin for rounding.
    [[nodiscard]] static double end_of(int shell) {
        return shell == count - 1 ? HUGE_VAL : 1.000001 * scale * std::expm1(growth * (shell + 1));
    }
};

}  // namespace hayate
