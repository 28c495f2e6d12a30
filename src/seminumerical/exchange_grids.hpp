// The two grids of seminumerical exchange.
#pragma once

#include "grid/grid.hpp"

namespace hayate {

struct ExchangeGrids {
    /// Only the changes of a density are summed on it.
    [[nodiscard]] static GridChoice small_choice();

    /// Those with a function that is live on either grid, ascending.
    [[nodiscard]] std::vector<int> live_atoms() const;

    /// Collective. Their weights must not be negative.
    ExchangeGrids(const Division& division, const Communicator& ranks, const Basis& basis, const GridChoice& of_fine,
                  const GridChoice& of_small)
        : fine(division, ranks, basis, of_fine), small(division, ranks, basis, of_small) {}

    Grid fine, small;
};

}  // namespace hayate
