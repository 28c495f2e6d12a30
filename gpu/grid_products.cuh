// The two matrix products of a block of grid points. They differ from a library's in that one gathers its matrix and
// the other scatters its result, by the block's list of live functions.
//
// Each thread keeps 8 by 8 sums in registers, while the next slices of both factors are copied into shared memory.
#pragma once

#include <cuda_pipeline.h>

#include "gpu/runtime.cuh"
#include "kernels/grid.hpp"

namespace hayate::gpu {

/// Consecutive blocks of the grid, each with two tables of `rows` by `block_points`.
template <class Real>
struct Batch {
    int first_block, blocks, rows;
    Real* tables;

    [[nodiscard]] __device__ Real* table(int block, int which) const {
        return tables + (Index(block) * 2 + which) * rows * block_points;
    }
};

/// What one instruction loads.
template <class Real>
struct alignas(16) Packet {
    static constexpr int size = 16 / sizeof(Real);
    Real at[size];
};

template <class T>
__device__ void copy_async(T& shared, const void* global) {
    __pipeline_memcpy_async(&shared, global, sizeof(T));
}

/// Calls load(slice, stage) ahead of use(stage), for two stages in turn.
template <class Load, class Use>
__device__ void pipeline(int slices, Load&& load, Use&& use) {
    load(0, 0);
    __pipeline_commit();
    for (int slice = 0; slice < slices; ++slice) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (slice + 1 < slices) load(slice + 1, (slice + 1) % 2);
        __pipeline_commit();
        use(slice % 2);
    }
}

inline constexpr int product_rows = 64;
inline constexpr int density_threads = 128, potential_threads = 64;

/// Table 1 = D × table 0. A thread block makes 64 rows, and each warp 16 of them.
template <class Real>
__global__ void __launch_bounds__(density_threads, is_single<Real> ? 4 : 2)
    multiply_density(const __grid_constant__ GridView grid, Batch<Real> batch, const Real* __restrict__ matrix) {
    using P = Packet<Real>;
    constexpr int depth = function_padding, row_packets = block_points / P::size, packets = 8 / P::size;
    __shared__ P density[2][depth][product_rows / P::size], values[2][depth][row_packets];

    const GridBlock& block = grid.blocks[batch.first_block + blockIdx.y];
    const int rows = round_up(block.functions, function_padding), first_row = int(blockIdx.x) * product_rows;
    if (first_row >= rows) return;
    const int* functions = grid.live_functions + block.first_function;
    const int thread = int(threadIdx.x), x = thread % 16, y = thread / 16;
    const int gathered_row = thread % product_rows;
    const Real* source = matrix + functions[min(first_row + gathered_row, rows - 1)];
    const P* table = reinterpret_cast<const P*>(batch.table(blockIdx.y, 0));
    const bool active = first_row + 8 * y < rows;

    Real sums[8][8] = {};
    pipeline(
        rows / depth,
        [&](int slice, int stage) {
#pragma unroll
            for (int i = 0; i < depth * row_packets / density_threads; ++i) {
                const int place = i * density_threads + thread;
                copy_async(values[stage][place / row_packets][place % row_packets],
                           table + slice * depth * row_packets + place);
            }
            const int first_k = thread / product_rows * 8;
            const int4* columns = reinterpret_cast<const int4*>(functions + slice * depth + first_k);
            const int4 front = columns[0], back = columns[1];
            const int column[8] = {front.x, front.y, front.z, front.w, back.x, back.y, back.z, back.w};
#pragma unroll
            for (int k = 0; k < 8; ++k) {
                copy_async(density[stage][first_k + k][gathered_row / P::size].at[gathered_row % P::size],
                           source + Index(column[k]) * grid.functions);
            }
        },
        [&](int stage) {
            if (!active) return;
#pragma unroll
            for (int k = 0; k < depth; ++k) {
                P a[packets], b[packets];
#pragma unroll
                for (int p = 0; p < packets; ++p) {
                    a[p] = density[stage][k][y * packets + p];
                    b[p] = values[stage][k][x + 16 * p];
                }
#pragma unroll
                for (int i = 0; i < 8; ++i) {
#pragma unroll
                    for (int j = 0; j < 8; ++j)
                        sums[i][j] += a[i / P::size].at[i % P::size] * b[j / P::size].at[j % P::size];
                }
            }
        });
    if (!active) return;

    P* product = reinterpret_cast<P*>(batch.table(blockIdx.y, 1)) + (first_row + 8 * y) * row_packets + x;
#pragma unroll
    for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int p = 0; p < packets; ++p) {
            P packet;
#pragma unroll
            for (int e = 0; e < P::size; ++e) packet.at[e] = sums[i][p * P::size + e];
            product[i * row_packets + 16 * p] = packet;
        }
    }
}

/// Adds half of φ Zᵀ + Z φᵀ, from tables 0 and 1, to a dense matrix: the squares of 64 under the diagonal, and on it
/// only φ Zᵀ. A thread block makes one square, and each warp 32 rows of it.
template <class Real>
__global__ void __launch_bounds__(potential_threads, is_single<Real> ? 6 : 4)
    multiply_potential(const __grid_constant__ GridView grid, Batch<Real> batch, double* __restrict__ matrix) {
    using P = Packet<Real>;
    constexpr int packets = 4, depth = packets * P::size, slices = block_points / depth;
    __shared__ P factors[2][2][product_rows][packets + 1];  // one more keeps neighbouring rows in different banks

    const GridBlock& block = grid.blocks[batch.first_block + blockIdx.y];
    int square_row = 0, square_column = int(blockIdx.x);
    while (square_column > square_row) square_column -= ++square_row;
    const int first[2] = {square_row * product_rows, square_column * product_rows};
    const int n = block.functions;
    if (first[0] >= n) return;
    const bool diagonal = square_row == square_column;
    const int thread = int(threadIdx.x), x = thread % 8, y = thread / 32 * 32 + thread / 8 % 4;
    const bool active = first[0] + thread / 32 * 32 < n;

    Real sums[8][8] = {};
    pipeline(
        diagonal ? slices : 2 * slices,
        [&](int slice, int stage) {
#pragma unroll
            for (int side = 0; side < 2; ++side) {
                const Real* table = batch.table(blockIdx.y, side ^ (slice / slices)) + slice % slices * depth +
                                    thread % packets * P::size;
#pragma unroll
                for (int i = 0; i < packets; ++i) {
                    const int row = i * (potential_threads / packets) + thread / packets;
                    copy_async(factors[stage][side][row][thread % packets],
                               table + min(first[side] + row, n - 1) * block_points);
                }
            }
        },
        [&](int stage) {
            if (!active) return;
#pragma unroll
            for (int p = 0; p < packets; ++p) {
                P a[8];
#pragma unroll
                for (int i = 0; i < 8; ++i) a[i] = factors[stage][0][y + 4 * i][p];
#pragma unroll
                for (int j = 0; j < 8; ++j) {
                    const P b = factors[stage][1][x + 8 * j][p];
#pragma unroll
                    for (int e = 0; e < P::size; ++e) {
#pragma unroll
                        for (int i = 0; i < 8; ++i) sums[i][j] += a[i].at[e] * b.at[e];
                    }
                }
            }
        });

    const int* functions = grid.live_functions + block.first_function;
    int nu[8];
#pragma unroll
    for (int j = 0; j < 8; ++j) nu[j] = first[1] + x + 8 * j < n ? functions[first[1] + x + 8 * j] : -1;
#pragma unroll
    for (int i = 0; i < 8; ++i) {
        if (first[0] + y + 4 * i >= n) break;
        const int mu = functions[first[0] + y + 4 * i];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
            if (nu[j] >= 0) atomicAdd(matrix + Index(mu) * grid.functions + nu[j], double(sums[i][j]));
        }
    }
}

}  // namespace hayate::gpu
