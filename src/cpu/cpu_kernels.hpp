// Shares the kernels' work among OpenMP threads.
#pragma once

#include "backend/backend.hpp"
#include "cpu/coulomb_loops.hpp"
#include "cpu/grid_loops.hpp"
#include "cpu/pair_point_loops.hpp"

namespace hayate {

template <class Real>
class CpuKernels final : public Kernels<Real> {
public:
    CpuKernels(Memory& memory, GridLoops<Real> loops, PairPointLoop<Real> pairs)
        : memory_(memory), loops_(loops), pairs_at_points_(pairs) {}

    void add_grid_density(const GridWork<Real>& work, std::span<const GridBlock> blocks, const Real* matrix,
                          double* field) override;
    void add_grid_matrix(const GridWork<Real>& work, std::span<const GridBlock> blocks, const double* field,
                         double* matrix) override;
    void add_grid_gradient(const GridWork<Real>& work, std::span<const GridBlock> blocks, const Real* matrix,
                           const double* field, const GradientSums& gradient) override;
    void add_pairs_at_points(const PairWork<Real>& work) override;

private:
    /// Calls body(block, table, table, square) with a thread's own scratch.
    template <class Body>
    void for_each_block(std::span<const GridBlock> blocks, Body&& body);

    Memory& memory_;
    GridLoops<Real> loops_;
    PairPointLoop<Real> pairs_at_points_;
};

class CpuCoulomb {
public:
    CpuCoulomb(CoulombLoop<double> in_double, CoulombLoop<float> in_single)
        : in_double_(in_double), in_single_(in_single) {}

    void add(const CoulombWalks& walks) const;

private:
    CoulombLoop<double> in_double_;
    CoulombLoop<float> in_single_;
};

}  // namespace hayate
