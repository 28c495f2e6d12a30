// For the files that are compiled once for each precision and instruction set. Nothing in them may call a function
// that is shared with other files and not inlined: the linker could keep their copy, whose instructions the processor
// may lack.
#pragma once

#include "cpu/lanes.hpp"

namespace hayate::simd {

using Real = HAYATE_REAL;
using T = Lanes<Real>;
constexpr int width = Math<T>::width;

[[gnu::noinline, maybe_unused]] static void add_lanes(T values, double* sums) {
    for (int lane = 0; lane < width; ++lane) sums[lane] += values[lane];
}

}  // namespace hayate::simd
