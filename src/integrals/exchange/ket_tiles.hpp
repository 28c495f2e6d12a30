// Groups the exchange engine's pairs into tiles. A tile is screened as a whole, so its kets should be alike.
#pragma once

#include <climits>

#include "integrals/exchange/exchange_plan.hpp"

namespace hayate {

/// A bra's turn until there are tiles. Only a rank's own pairs become kets. Another rank's pair meets the tiles of all
/// lower classes, and of its own class either none or all.
struct FirstTurn {
    static constexpr int own = 0, before_its_class = -1, last = INT_MAX;
};

/// Completes a plan that has its shells and bras.
void make_ket_tiles(ExchangePlan& plan);

}  // namespace hayate
