// A step that is unrolled for each class comes in two tiers. One launch then serves several classes, and the common low
// ones do not pay for the registers of the high ones.
#pragma once

#include "kernels/by_class.hpp"

namespace hayate {

template <int First, int Last>
struct Tier {
    /// So many items may share a distribution's terms. A high class has hundreds, and few distributions to fill a card.
    static constexpr int parts = First > 0 ? 16 : 1;

    /// Calls body(Int<l>{}).
    template <class Body>
    HAYATE_INLINE static void with_class(int l, Body&& body) {
        as_constant<Last - First>(l - First, [&](auto above) HAYATE_LAMBDA { body(Int<First>{} + above); });
    }

    template <class Size>
    HAYATE_INLINE static int first(const ByClass<Size>& layout) {
        return layout.first[First];
    }
    template <class Size>
    static Index count(const ByClass<Size>& layout) {
        return layout.first[Last + 1] - layout.first[First];
    }
};

using LowTier = Tier<0, 4>;
using HighTier = Tier<5, max_pair_l>;
/// Only the bras of a gradient reach it.
using TopTier = Tier<max_bra_l, max_bra_l>;

template <class Body>
void for_each_tier(Body&& body) {
    body(LowTier{});
    body(HighTier{});
}

}  // namespace hayate
