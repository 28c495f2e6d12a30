// What every rank knows of a whole sparse matrix.
#pragma once

#include <array>
#include <vector>

#include "linalg/blocking.hpp"

namespace hayate {

struct BlockSummary {
    struct Slots {
        int large, all;
    };

    /// Collective. Throws MachineError if an element is not a number, since truncation would drop its block.
    [[nodiscard]] static BlockSummary of(const Blocking& blocking, const BlockView& matrix);

    /// In bohr. No block is longer.
    [[nodiscard]] double reach() const;

    double blocks = 0, squared_norm = 0, trace = 0;     ///< with both triangles
    std::array<double, LengthShells::count> largest{};  ///< of the blocks' norms, by shell
    std::vector<Slots> slots;                           ///< by rank
};

/// No longer block of a product has a term whose bound is over `least`.
[[nodiscard]] double reach_of_product(const BlockSummary& a, const BlockSummary& b, double least);

}  // namespace hayate
