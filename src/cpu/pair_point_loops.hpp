// Seminumerical exchange's walk over pairs of shells, with a block's points in SIMD lanes. It is compiled once for each
// width and precision.
#pragma once

#include "seminumerical/work.hpp"

namespace hayate {

template <class Real>
using PairPointLoop = void (*)(const PairWork<Real>& work, int block);

template <class Real, int LaneBytes>
PairPointLoop<Real> pair_point_loop();

}  // namespace hayate
