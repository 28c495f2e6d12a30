// The loop that walks a tile of shell pairs over its bras in SIMD lanes, compiled once for each width and precision.
#pragma once

#include "integrals/exchange/derivatives.hpp"

namespace hayate {

/// The most that a SIMD vector takes.
struct alignas(64) AnyLanes {
    std::byte bytes[64];
};

/// A thread's own. The lanes' columns of the density and of K are gathered here, a shell's rows when first used.
struct ExchangeScratch {
    AnyLanes* columns;  ///< 2 × spins × functions × the functions of a ket's two shells
    char* opened;       ///< by shell, and all 0 between calls
    int* open_shells;   ///< room for the list of those that are not
    AnyLanes* factors;  ///< room_for_factors() of the highest l, or room for the sums of derivatives
};

/// The quartets of primitives of a long contraction fill so many vectors before their sum meets the density. That is
/// within a core's second cache.
inline constexpr int least_for_factors = 4096;

/// In vectors: at least what the three axes' factors take at all roots of a quartet of shells up to l.
HAYATE_INLINE constexpr int room_for_factors(int l) {
    const int of_quartet = (2 * l + 1) * 3 * (l + 1) * (l + 1) * (l + 1) * (l + 1);
    return of_quartet < least_for_factors ? least_for_factors : of_quartet;
}

/// `place` is the tile's in the batch.
template <class Real>
using ExchangeLoop = void (*)(const ExchangeWork<Real>& work, int place, ExchangeScratch scratch);

template <class Real, int LaneBytes>
ExchangeLoop<Real> exchange_loop();

template <class Real>
using ExchangeDerivativeLoop = void (*)(const ExchangeWork<Real>& work, const ExchangeDerivatives& target, int place,
                                        ExchangeScratch scratch);

template <class Real, int LaneBytes>
ExchangeDerivativeLoop<Real> exchange_derivative_loop();

}  // namespace hayate
