// The two matrix products of a block of grid points. They differ from a library's in that one gathers from a packed
// matrix and the other scatters into one, by the block's list of live functions.
//
// Each thread keeps 8 by 8 sums in registers, while the next slices of both factors are copied into shared memory.
#pragma once

#include <cuda_pipeline.h>

#include "gpu/runtime.cuh"
#include "grid/blocks.hpp"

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

/// All that is needed of a function to find its elements in a packed matrix.
struct alignas(16) PackedRow {
    Index start;
    int function, key;

    /// Fills one in shared memory. It is ready with the other copies of its stage.
    __device__ void fetch(const PackedIndex& packed, int of_function) {
        function = of_function;
        copy_async(start, packed.row_start + of_function);
        copy_async(key, packed.key_of + of_function);
    }
};

/// PackedIndex's look-up in two halves, so that other work can hide the wait for the first.
template <bool Paged>
__device__ int load_shift(const PackedIndex& packed, int key, int other) {
    PairTable shifts = packed.shifts;
    if constexpr (Paged) {
        __builtin_assume(shifts.page_of != nullptr);
    } else {
        shifts.page_of = nullptr;
    }
    return __ldg(shifts.entries + shifts.place(key, other));
}

__device__ inline Index place_of(PackedRow a, PackedRow b, int shift) {
    return (a.function > b.function ? a.start : b.start) + (shift + min(a.function, b.function));
}

inline constexpr int density_threads = 128, potential_threads = 64;

/// Table 1 = D × table 0. A thread block makes 64 rows, and each warp 16 of them.
///
/// A warp gathers its own rows of D, 8 rows by 4 columns at a time, which touches few cache lines on either side of the
/// diagonal. The look-ups run ahead: while one slice is multiplied, the next is copied, the shifts of that after it are
/// loaded, and so are the columns of the third.
template <bool Paged, class Real>
__global__ void __launch_bounds__(density_threads, is_single<Real> ? 4 : 2)
    multiply_density(const __grid_constant__ GridView grid, const __grid_constant__ PackedIndex packed,
                     Batch<Real> batch, const Real* __restrict__ matrix) {
    using P = Packet<Real>;
    constexpr int depth = 4 * P::size, row_packets = block_points / P::size, packets = 8 / P::size;
    constexpr int ring = 4;
    static_assert(function_padding % depth == 0);
    __shared__ P density[2][depth][(product_rows + 8) / P::size];  // 8 more put a warp's 4 columns in different banks
    __shared__ P values[2][depth][row_packets];
    __shared__ PackedRow own_rows[product_rows], columns[ring * depth];

    const GridBlock& block = grid.blocks[batch.first_block + blockIdx.y];
    const int rows = round_up(block.functions, function_padding), first_row = int(blockIdx.x) * product_rows;
    if (first_row >= rows) return;
    const int* functions = grid.live_functions + block.first_function;
    const auto function_at = [&](int row) { return __ldg(functions + min(row, rows - 1)); };
    const int thread = int(threadIdx.x), x = thread % 16, y = thread / 16;
    const int gathered_row = thread / warp_size * 16 + thread % 8, gathered_column = thread / 8 % 4;
    const P* table = reinterpret_cast<const P*>(batch.table(blockIdx.y, 0));
    const bool active = first_row + 8 * y < rows;

    if (thread < product_rows) {
        own_rows[thread].fetch(packed, function_at(first_row + thread));
    } else if (thread < product_rows + 2 * depth) {
        columns[thread - product_rows].fetch(packed, function_at(thread - product_rows));
    }
    __pipeline_commit();
    int coming_function = function_at(2 * depth + thread);
    __pipeline_wait_prior(0);
    __syncthreads();

    int shifts[2][depth / 4];
    const auto load_shifts = [&](int slice) {
#pragma unroll
        for (int k = 0; k < depth / 4; ++k) {
            const int key = columns[slice % ring * depth + gathered_column + 4 * k].key;
#pragma unroll
            for (int i = 0; i < 2; ++i)
                shifts[i][k] = load_shift<Paged>(packed, own_rows[gathered_row + 8 * i].key, key);
        }
    };
    load_shifts(0);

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
            if (thread < depth) {
                columns[(slice + 2) % ring * depth + thread].fetch(packed, coming_function);
                coming_function = function_at((slice + 3) * depth + thread);
            }
            if (!active) return;
            const PackedRow mu[2] = {own_rows[gathered_row], own_rows[gathered_row + 8]};
#pragma unroll
            for (int k = 0; k < depth / 4; ++k) {
                const PackedRow nu = columns[slice % ring * depth + gathered_column + 4 * k];
                Real* line = reinterpret_cast<Real*>(density[stage][gathered_column + 4 * k]) + gathered_row;
#pragma unroll
                for (int i = 0; i < 2; ++i) {
                    if (shifts[i][k] == PackedIndex::absent) {
                        line[8 * i] = 0;
                    } else {
                        copy_async(line[8 * i], matrix + place_of(mu[i], nu, shifts[i][k]));
                    }
                }
            }
            load_shifts(slice + 1);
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

/// Adds φ Zᵀ + Z φᵀ, from tables 0 and 1, to a packed matrix. A thread block makes a square of 64 on or under the
/// diagonal, and each warp 32 rows of it. On the diagonal it makes only φ Zᵀ, whose two triangles add to one place.
template <bool Paged, class Real>
__global__ void __launch_bounds__(potential_threads, is_single<Real> ? 6 : 4)
    multiply_potential(const __grid_constant__ GridView grid, const __grid_constant__ PackedIndex packed,
                       Batch<Real> batch, double* __restrict__ matrix) {
    using P = Packet<Real>;
    constexpr int packets = 4, depth = packets * P::size, slices = block_points / depth;
    __shared__ P factors[2][2][product_rows][packets + 1];  // one more keeps neighbouring rows in different banks
    __shared__ PackedRow sides[2][product_rows];
    static_assert(potential_threads == product_rows);

    const GridBlock& block = grid.blocks[batch.first_block + blockIdx.y];
    int square_row = 0, square_column = int(blockIdx.x);
    while (square_column > square_row) square_column -= ++square_row;
    const int first[2] = {square_row * product_rows, square_column * product_rows};
    const int n = block.functions;
    if (first[0] >= n) return;
    const bool diagonal = square_row == square_column;
    const int thread = int(threadIdx.x), x = thread % 8, y = thread / 32 * 32 + thread / 8 % 4;
    const bool active = first[0] + thread / 32 * 32 < n;
    const int* functions = grid.live_functions + block.first_function;
#pragma unroll
    for (int side = 0; side < 2; ++side)
        sides[side][thread].fetch(packed, __ldg(functions + min(first[side] + thread, n - 1)));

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
    if (!active) return;

    // Each row's shifts are loaded while the row before it is added.
    PackedRow nu[8];
    int shifts[2][8];
#pragma unroll
    for (int j = 0; j < 8; ++j) {
        nu[j] = sides[1][x + 8 * j];
        shifts[0][j] = load_shift<Paged>(packed, sides[0][y].key, nu[j].key);
    }
#pragma unroll
    for (int i = 0; i < 8; ++i) {
        if (first[0] + y + 4 * i >= n) break;
        if (i + 1 < 8) {
#pragma unroll
            for (int j = 0; j < 8; ++j)
                shifts[(i + 1) % 2][j] = load_shift<Paged>(packed, sides[0][y + 4 * (i + 1)].key, nu[j].key);
        }
        const PackedRow mu = sides[0][y + 4 * i];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
            const int shift = shifts[i % 2][j];
            if (shift == PackedIndex::absent || first[1] + x + 8 * j >= n) continue;
            const Real sum = mu.function == nu[j].function ? 2 * sums[i][j] : sums[i][j];
            atomicAdd(matrix + place_of(mu, nu[j], shift), double(sum));
        }
    }
}

}  // namespace hayate::gpu
