// The kernels' launches, each compiled in a file of its own.
#pragma once

#include "backend/backend.hpp"
#include "gpu/runtime.cuh"

namespace hayate::gpu {

/// On the side streams.
void launch_coulomb(Streams& streams, const CoulombWalks& walks);

void launch_exchange(Memory& memory, Streams& streams, const ExchangeWalks& walks);

/// Of one of a subject's steps, from steps.cu.in.
template <class AnyStep>
void launch_step(cudaStream_t stream, Index count, const AnyStep& step);

Buffer<int> sort_keys(Memory& memory, cudaStream_t stream, Buffer<std::uint32_t>& keys, std::uint32_t limit);

template <class Real>
void launch_grid_density(Memory& memory, Streams& streams, const GridWork<Real>& work,
                         std::span<const GridBlock> blocks, const Real* matrix, double* field);

template <class Real>
void launch_grid_matrix(Memory& memory, Streams& streams, const GridWork<Real>& work, std::span<const GridBlock> blocks,
                        const double* field, double* matrix);

template <class Real>
void launch_grid_gradient(Memory& memory, Streams& streams, const GridWork<Real>& work,
                          std::span<const GridBlock> blocks, const Real* matrix, const double* field,
                          const GradientSums& gradient);

template <class Real>
void launch_pairs_at_points(Streams& streams, const PairWork<Real>& work);

}  // namespace hayate::gpu
