// Sums and products of block-sparse matrices on tensor cores. A thread block makes one block of the result, and each of
// its four warps keeps a quarter of that in registers while the terms pass through shared memory. One kernel sums the
// double-precision terms of the large blocks. The next adds the half-precision terms and the rest of the formula.
#include <cuda_pipeline.h>
#include <mma.h>

#include <algorithm>

#include "gpu/block_sum.cuh"
#include "kernels/unroll.hpp"

namespace hayate::gpu {
namespace {

namespace wmma = nvcuda::wmma;

constexpr int sum_threads = 128, quarter = block_order / 2;
constexpr unsigned all_lanes = 0xffffffffU;

/// The address of a factor's block, with the lowest bit set if it is transposed.
struct Operand {
    std::uintptr_t bits = 0;

    [[nodiscard]] __device__ bool is_transposed() const { return bits % 2 != 0; }
    template <class Number>
    [[nodiscard]] __device__ const Number* as() const {
        return reinterpret_cast<const Number*>(bits - bits % 2);  // NOLINT(performance-no-int-to-ptr)
    }
};
struct Operands {
    Operand a, b;
};

/// Some of a block's terms. Each warp looks their pages up for itself, 32 terms at a time.
class TermStream {
public:
    __device__ TermStream(const BlockSum& sum, Index first, int count)
        : sum_(sum), terms_(sum.terms + first), count_(count) {}

    /// False if none is left.
    __device__ bool next(Operands& term) {
        if (done_ == count_) return false;
        const int own = done_ + int(threadIdx.x) % warp_size, lane = done_++ % warp_size;
        if (lane == 0 && own < count_) own_ = {operand_of(terms_[own].a), operand_of(terms_[own].b)};
        term = {{__shfl_sync(all_lanes, own_.a.bits, lane)}, {__shfl_sync(all_lanes, own_.b.bits, lane)}};
        return true;
    }

private:
    [[nodiscard]] __device__ Operand operand_of(FactorBlock block) const {
        return {reinterpret_cast<std::uintptr_t>(sum_.pages[block.page()]) + std::uintptr_t(block.is_transposed())};
    }

    const BlockSum& sum_;
    const BlockTerm* terms_;
    int count_, done_ = 0;
    Operands own_;
};

/// The corner of this warp's quarter.
__device__ BlockPlace own_corner() {
    const int warp = int(threadIdx.x) / warp_size;
    return {warp % 2 * quarter, warp / 2 * quarter};
}

namespace in_double {

/// The tensor cores multiply an 8 × 4 tile by a 4 × 8 one.
constexpr int tile = 8, tile_depth = 4, tiles = quarter / tile;
/// Of the summed index, so many values are in shared memory at once. The padding spreads a tile over all its banks.
constexpr int panel_depth = 32, pitch = block_order + 4;

/// panel[k][i] is a block's element at the outer index i and the summed index first + k.
__device__ void load_panel(const double* block, bool outer_runs_fastest, int first, double* panel) {
#pragma unroll 8
    for (int item = int(threadIdx.x); item < panel_depth * block_order; item += sum_threads) {
        const int i = outer_runs_fastest ? item % block_order : item / panel_depth;
        const int k = outer_runs_fastest ? item / block_order : item % panel_depth;
        panel[k * pitch + i] =
            __ldg(block + (outer_runs_fastest ? i + (first + k) * block_order : first + k + i * block_order));
    }
}

/// A block on the diagonal has a hundred terms or more, for which a card with few blocks would wait. So there the
/// terms are dealt to several thread blocks, at least so many to each, and those add their sums to zeros.
constexpr int few_blocks = 8192, most_slices = 12, least_in_slice = 8;

__global__ void __launch_bounds__(sum_threads, 4) sum_terms(const __grid_constant__ BlockSum sum, int slices) {
    __shared__ __align__(32) double panels[2 * panel_depth * pitch];
    double *const a_panel = panels, *const b_panel = panels + panel_depth * pitch;
    const auto [row, column] = own_corner();
    const int slot = sum.first + int(blockIdx.x) / slices, slice = int(blockIdx.x) % slices;
    const BlockTarget& target = sum.targets[slot];
    const int in_slice = max(least_in_slice, pieces(target.in_double, slices)), skipped = slice * in_slice;
    if (skipped >= target.in_double) return;

    wmma::fragment<wmma::accumulator, tile, tile, tile_depth, double> sums[tiles][tiles];
#pragma unroll
    for (int i = 0; i < tiles * tiles; ++i) wmma::fill_fragment(sums[i / tiles][i % tiles], 0.0);

    TermStream terms(sum, target.first_term + skipped, min(in_slice, target.in_double - skipped));
    for (Operands term; terms.next(term);) {
        for (int first = 0; first < block_order; first += panel_depth) {
            __syncthreads();
            load_panel(term.a.as<double>(), !term.a.is_transposed(), first, a_panel);
            load_panel(term.b.as<double>(), term.b.is_transposed(), first, b_panel);
            __syncthreads();
#pragma unroll
            for (int k = 0; k < panel_depth; k += tile_depth) {
                wmma::fragment<wmma::matrix_a, tile, tile, tile_depth, double, wmma::col_major> a[tiles];
                wmma::fragment<wmma::matrix_b, tile, tile, tile_depth, double, wmma::row_major> b[tiles];
#pragma unroll
                for (int i = 0; i < tiles; ++i) {
                    wmma::load_matrix_sync(a[i], a_panel + k * pitch + row + i * tile, pitch);
                    wmma::load_matrix_sync(b[i], b_panel + k * pitch + column + i * tile, pitch);
                }
#pragma unroll
                for (int i = 0; i < tiles * tiles; ++i)
                    wmma::mma_sync(sums[i / tiles][i % tiles], a[i / tiles], b[i % tiles], sums[i / tiles][i % tiles]);
            }
        }
    }

    double* const block = sum.doubles + BlockReference{slot}.start();
    const bool is_alone = in_slice >= target.in_double;
    double* const corner = (is_alone ? block : panels) + row + column * block_order;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < tiles * tiles; ++i) {
        wmma::store_matrix_sync(corner + i / tiles * tile + i % tiles * tile * block_order, sums[i / tiles][i % tiles],
                                block_order, wmma::mem_col_major);
    }
    if (is_alone) return;
    __syncthreads();
    for (int item = int(threadIdx.x); item < block_elements; item += sum_threads) atomicAdd(block + item, panels[item]);
}

void launch(cudaStream_t stream, const BlockSum& sum, int blocks) {
    const int slices = blocks < few_blocks ? most_slices : 1;
    if (slices > 1) {
        check(cudaMemsetAsync(sum.doubles + BlockReference{sum.first}.start(), 0,
                              sizeof(double) * block_elements * blocks, stream),
              "clearing");
    }
    sum_terms<<<unsigned(blocks * slices), sum_threads, 0, stream>>>(sum, slices);
}

}  // namespace in_double

namespace in_half {

constexpr int tile = 16, tiles = quarter / tile, pitch = block_order + 8;
using Sums = wmma::fragment<wmma::accumulator, tile, tile, tile, float>[tiles][tiles];

/// A term's two blocks, as they are stored.
struct __align__(32) Stage {
    __half a[block_order * pitch], b[block_order * pitch];
};

__device__ void start_copy(const Half* block, __half* to) {
    constexpr int piece = 16 / sizeof(Half), pieces = block_order / piece;
#pragma unroll
    for (int pass = 0; pass < block_order * pieces / sum_threads; ++pass) {
        const int item = pass * sum_threads + int(threadIdx.x);
        __pipeline_memcpy_async(to + item / pieces * pitch + item % pieces * piece, block + item * piece, 16);
    }
}

template <bool ATransposed, bool BTransposed>
__device__ void multiply(const Stage& stage, Sums& sums) {
    using ALayout = std::conditional_t<ATransposed, wmma::row_major, wmma::col_major>;
    using BLayout = std::conditional_t<BTransposed, wmma::row_major, wmma::col_major>;
    const auto [row, column] = own_corner();
#pragma unroll
    for (int k = 0; k < block_order; k += tile) {
        wmma::fragment<wmma::matrix_a, tile, tile, tile, __half, ALayout> a[tiles];
        wmma::fragment<wmma::matrix_b, tile, tile, tile, __half, BLayout> b[tiles];
#pragma unroll
        for (int t = 0; t < tiles; ++t) {
            const int i = row + t * tile, j = column + t * tile;
            wmma::load_matrix_sync(a[t], stage.a + (ATransposed ? k + i * pitch : i + k * pitch), pitch);
            wmma::load_matrix_sync(b[t], stage.b + (BTransposed ? j + k * pitch : k + j * pitch), pitch);
        }
#pragma unroll
        for (int t = 0; t < tiles * tiles; ++t)
            wmma::mma_sync(sums[t / tiles][t % tiles], a[t / tiles], b[t % tiles], sums[t / tiles][t % tiles]);
    }
}

/// The next term is on its way to one stage while the tensor cores read the other.
__device__ void add_terms(const BlockSum& sum, const BlockTarget& target, Stage* stages, Sums& sums) {
    TermStream terms(sum, target.first_term + target.in_double, target.in_half);
    Operands coming;
    const auto fetch = [&](Stage& stage) {
        if (!terms.next(coming)) return false;
        start_copy(coming.a.as<Half>(), stage.a);
        start_copy(coming.b.as<Half>(), stage.b);
        __pipeline_commit();
        return true;
    };
    bool more = fetch(stages[0]);
    for (int turn = 0; more; turn ^= 1) {
        const bool a_transposed = coming.a.is_transposed(), b_transposed = coming.b.is_transposed();
        __pipeline_wait_prior(0);
        __syncthreads();
        more = fetch(stages[turn ^ 1]);
        if (a_transposed) {
            b_transposed ? multiply<true, true>(stages[turn], sums) : multiply<true, false>(stages[turn], sums);
        } else {
            b_transposed ? multiply<false, true>(stages[turn], sums) : multiply<false, false>(stages[turn], sums);
        }
    }
}

__global__ void __launch_bounds__(sum_threads, 5) finish_blocks(const __grid_constant__ BlockSum sum) {
    __shared__ Stage stages[2];
    __shared__ double squares[sum_threads / warp_size];
    const int slot = sum.first + int(blockIdx.x);
    Sums sums;
#pragma unroll
    for (int t = 0; t < tiles * tiles; ++t) wmma::fill_fragment(sums[t / tiles][t % tiles], 0.0F);
    add_terms(sum, sum.targets[slot], stages, sums);

    __syncthreads();
    auto* const block = reinterpret_cast<float*>(stages);
    const auto [row, column] = own_corner();
#pragma unroll
    for (int t = 0; t < tiles * tiles; ++t) {
        wmma::store_matrix_sync(block + row + t / tiles * tile + (column + t % tiles * tile) * pitch,
                                sums[t / tiles][t % tiles], pitch, wmma::mem_col_major);
    }
    __syncthreads();
    const BlockTarget target = sum.targets[slot];
    double square = 0;
#pragma unroll 4
    for (int item = int(threadIdx.x); item < block_elements; item += sum_threads) {
        const int i = item % block_order, j = item / block_order;
        square += sum.finish(slot, target, i, j, block[i + j * pitch]);
    }
    for (int apart = warp_size / 2; apart > 0; apart /= 2) square += __shfl_xor_sync(all_lanes, square, apart);
    if (threadIdx.x % warp_size == 0) squares[threadIdx.x / warp_size] = square;
    __syncthreads();
    if (threadIdx.x == 0) sum.set_norm(slot, squares[0] + squares[1] + squares[2] + squares[3]);
}

}  // namespace in_half
}  // namespace

void launch_block_sum(cudaStream_t stream, const BlockSum& sum) {
    const int large = std::min(sum.end, sum.large) - sum.first, all = sum.end - sum.first;
    if (large > 0 && sum.terms != nullptr) in_double::launch(stream, sum, large);
    if (all > 0) in_half::finish_blocks<<<unsigned(all), sum_threads, 0, stream>>>(sum);
    check_launch("a sum of sparse matrices");
}

}  // namespace hayate::gpu
