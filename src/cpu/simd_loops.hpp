// The loops that run the kernels over SIMD lanes. simd_loops.cpp is compiled once for each width and precision.
#pragma once

#include "kernels/coulomb.hpp"
#include "kernels/grid.hpp"

namespace hayate {

/// Tables are aligned to 64 bytes, and fields start at the block's first point.
template <class Real>
struct SimdLoops {
    void (*walk_tile)(const CoulombWork<Real>& work, int tile);
    void (*tabulate_values)(const GridWork<Real>& work, int block, Real* values);
    void (*contract_density)(const GridWork<Real>& work, int block, Real* density_times_values, double* field);
    void (*tabulate_potential)(const GridWork<Real>& work, int block, const double* field, Real* values, Real* z);
};

template <class Real, int LaneBytes>
SimdLoops<Real> simd_loops();

}  // namespace hayate
