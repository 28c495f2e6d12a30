// The loop that walks a tile of shell pairs over its bras in SIMD lanes, compiled once for each width and precision.
#pragma once

#include "integrals/exchange/work.hpp"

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
};

/// `place` is the tile's in the batch.
template <class Real>
using ExchangeLoop = void (*)(const ExchangeWork<Real>& work, int place, ExchangeScratch scratch);

template <class Real, int LaneBytes>
ExchangeLoop<Real> exchange_loop();

}  // namespace hayate
