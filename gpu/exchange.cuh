// The exchange engine's kernel. A warp, which is a whole thread block, takes one tile with a ket in each thread. It
// screens its stretches of the bras 32 at a time, then the bras of each stretch that is left, and walks the rest
// together.
#pragma once

#include <algorithm>

#include "gpu/exchange_launch.cuh"
#include "integrals/exchange/kernels/gradient_walk.hpp"
#include "integrals/exchange/kernels/walk.hpp"

namespace hayate::gpu {

static_assert(tile_size == warp_size);

/// Reads an element of the densities through the read-only cache.
template <class Real>
__device__ Real load_element(const double* density) {
    return Real(__ldg(density));
}
template <class Real>
__device__ Quad<Real> load_element(const Quad<float>* densities) {
    const float4 four = __ldg(reinterpret_cast<const float4*>(densities));
    return {{four.x, four.y, four.z, four.w}};
}

/// Atomic additions are the dearest part of a small class, and many lanes have only what could have been skipped.
template <class Real>
__device__ void add_unless_under(float least, double* sum, Real value) {
    if (!(std::abs(value) <= least)) atomicAdd(sum, double(value));
}
__device__ inline void add_unless_under(float least, Quad<float>* sums, Quad<float> values) {
    const auto [x, y, z, w] = values.at;
    if (std::abs(x) + std::abs(y) + std::abs(z) + std::abs(w) <= least) return;
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    atomicAdd(reinterpret_cast<float4*>(sums), {x, y, z, w});
#else
    for (int i = 0; i < 4; ++i) atomicAdd(sums->at + i, values.at[i]);
#endif
}

/// One ket's columns, in the matrices themselves.
template <class Real, class Element>
class DirectColumns {
public:
    using Value = std::conditional_t<std::is_same_v<Element, double>, Real, Element>;

    __device__ DirectColumns(const ExchangeWork<Real>& work, const ExchangeMatrices<Element>& matrices, int tile)
        : work_(work),
          matrices_(matrices),
          tile_(tile),
          first_c_(work.pairs.shells[ket().c].first),
          first_d_(work.pairs.shells[ket().d].first) {}

    __device__ void open(int shell) {
        const CartesianIndex& index = work_.pairs.index;
        if (index.is_full()) return;
        const Ket own = ket();
        first_c_ = index.place_of(cluster_of(shell), own.c, work_.pairs.shells[own.c].first);
        first_d_ = index.place_of(cluster_of(shell), own.d, work_.pairs.shells[own.d].first);
    }

    [[nodiscard]] __device__ Value density(int which, int row, int side, int function) const {
        return load_element<Real>(matrices_.densities + element(which, row, side, function));
    }

    __device__ void add(int which, int row, int side, int function, Value value) const {
        constexpr float negligible = 1e-3F;
        add_unless_under(negligible * work_.skip, matrices_.sums + element(which, row, side, function), value);
    }

    [[nodiscard]] __device__ Real from_c(Vec3 point, int axis) const {
        return Real((point - work_.pairs.shells[ket().c].centre)[axis]);
    }

    [[nodiscard]] __device__ Index item() const { return threadIdx.x; }
    __device__ void add_to_kets(const Real* by_bra, const Real* by_d) const {
        work_.add_to_ket(ket(), item(), over_lanes(by_bra), over_lanes(by_d));
    }

private:
    /// It is read anew each time, since registers are dearer.
    [[nodiscard]] __device__ Ket ket() const { return work_.pairs.kets[Index(tile_) * tile_size + threadIdx.x]; }

    [[nodiscard]] __device__ Index element(int which, int row, int side, int function) const {
        const CartesianIndex& index = work_.pairs.index;
        return Index(which * index.functions + row) * index.pitch + (side == 0 ? first_c_ : first_d_) + function;
    }

    const ExchangeWork<Real>& work_;
    const ExchangeMatrices<Element>& matrices_;
    int tile_;
    int first_c_, first_d_;  ///< in the open shell's rows
};

template <bool ForGradient, class Shape, class Real, class Element>
using WalkOf = std::conditional_t<ForGradient, ExchangeGradientWalk<Shape, Real, DirectColumns<Real, Element>>,
                                  ExchangeWalk<Shape, Real, DirectColumns<Real, Element>>>;

/// Of a thread's scratch in shared memory. It is odd, so that the threads use different banks.
template <class Walk>
__host__ __device__ constexpr int scratch_pitch(int batch_size) {
    return batch_size * Walk::scratch_size | 1;
}

/// Moves `entry` on to the warp's next chunk of a class that may have terms with its tile. It returns the chunk's first
/// bra, or the end of the class if there is none.
template <class Real>
__device__ int next_met_chunk(const ExchangeWork<Real>& work, int kind, int place, int tile, int& entry) {
    const int stride = int(gridDim.y), end = work.pairs.reach.first_entry[kind + 1];
    for (; entry < end; entry += warp_size * stride) {
        const int own = entry + int(threadIdx.x) * stride;
        const unsigned met = __ballot_sync(0xffffffffU, own < end && work.meets_chunk_at(own, place));
        if (met == 0) continue;
        entry += (__ffs(int(met)) - 1) * stride;
        return work.pairs.start_of(work.pairs.reach.chunk_at(tile, entry), kind);
    }
    return work.pairs.first_bra[kind + 1];
}

/// The grid has the tiles in x and the passes in z. In y, the warps take the stretches in turn. Those are
/// chunks, unless the molecule is so small that shorter ones are needed to fill the GPU, and each warp has one.
template <class Shape, class Real, class Walk>
__device__ __forceinline__ void walk_stretches(const ExchangeWork<Real>& work, int place, int tile, int stretch,
                                               Walk& walk) {
    constexpr int kind = PairClass{Shape::a, Shape::b}.number();
    const int lane = int(threadIdx.x);
    const int first_bra = work.pairs.first_bra[kind], end_bra = work.pairs.first_bra[kind + 1];
    const bool by_chunks = stretch == chunk_size;
    int entry = work.pairs.reach.first_entry[kind] + int(blockIdx.y);
    int first = by_chunks ? next_met_chunk(work, kind, place, tile, entry) : first_bra + int(blockIdx.y) * stretch;
    for (int end = min(first + stretch, end_bra); first < end;) {
        const float weight = first + lane < end ? work.weight(work.pairs.bras[first + lane], place, tile) : 0;
        for (unsigned left = __ballot_sync(0xffffffffU, weight > 0); left != 0; left &= left - 1) {
            const int next = __ffs(int(left)) - 1;
            const Bra bra = work.pairs.bras[first + next];
            walk.add(bra, __shfl_sync(0xffffffffU, weight, next));
        }
        first += warp_size;
        if (first >= end && by_chunks) {
            entry += int(gridDim.y);
            first = next_met_chunk(work, kind, place, tile, entry);
            end = min(first + chunk_size, end_bra);
        }
    }
}

template <class Shape, bool ForGradient, class Real, class Element>
__global__ void __launch_bounds__(warp_size)
    walk_bras(const __grid_constant__ ExchangeWork<Real> work,
              const __grid_constant__ ExchangeMatrices<Element> matrices, int ket_class, int stretch) {
    using Walk = WalkOf<ForGradient, Shape, Real, Element>;
    using Columns = DirectColumns<Real, Element>;
    extern __shared__ double2 scratches[];
    const int lane = int(threadIdx.x), place = work.batch.first[ket_class] + int(blockIdx.x);
    const int tile = work.batch.tiles[place];

    Columns columns(work, matrices, tile);
    Walk walk(work, tile, lane, int(blockIdx.z), columns,
              reinterpret_cast<typename Columns::Value*>(scratches) + lane * scratch_pitch<Walk>(work.batch_size));
    walk_stretches<Shape>(work, place, tile, stretch, walk);
    walk.finish(lane == 0 ? work.pairs.tiles[tile].count : 0);
}

struct Stretches {
    int length, warps;  ///< the latter for each tile and pass

    /// Enough warps to fill a card several times over, unless that leaves them too few bras to be worth their start. In
    /// a large molecule they share a tile's stretches, of which most are far away.
    static Stretches of(const ShellPairsView& pairs, int kind, Index walks) {
        constexpr int enough_warps = 16384, shortest = 16, sharing_warps = 128;
        const int bras = pairs.first_bra[kind + 1] - pairs.first_bra[kind];
        const auto length = int(std::clamp<Index>(bras * walks / enough_warps, shortest, chunk_size));
        if (length < chunk_size) return {length, pieces(bras, length)};
        const int chunks = std::max(1, pairs.reach.first_entry[kind + 1] - pairs.reach.first_entry[kind]);
        return {chunk_size, std::min(chunks, std::max(sharing_warps, int(enough_warps / walks)))};
    }
};

template <class Shape, bool ForGradient, class Real, class Element>
void launch_shape(cudaStream_t stream, ExchangeWork<Real> work, ExchangeMatrices<Element> matrices, int bra, int ket) {
    using Walk = WalkOf<ForGradient, Shape, Real, Element>;
    const auto kernel = walk_bras<Shape, ForGradient, Real, Element>;
    const int tiles = work.batch.first[ket + 1] - work.batch.first[ket];
    const int passes = Shape::passes(PairClass::numbered(ket));
    const auto [stretch, warps] = Stretches::of(work.pairs, bra, Index(tiles) * passes);
    // Two spins always share a walk. More densities do while their scratch fits the shared memory that any kernel may
    // have.
    constexpr int lanes_bytes = warp_size * sizeof(typename DirectColumns<Real, Element>::Value);
    constexpr int shared_unasked = 48 * 1024;
    const int most =
        std::max(std::is_same_v<Element, double> ? 2 : 1, shared_unasked / (lanes_bytes * Walk::scratch_size));
    for (int walks = std::max(1, pieces(matrices.count, most)); walks > 0; --walks) {
        work.batch_size = pieces(matrices.count, walks);
        const int shared = lanes_bytes * scratch_pitch<Walk>(work.batch_size);
        if (shared > shared_unasked)
            check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared),
                  "the exchange kernel");
        kernel<<<dim3(tiles, warps, passes), warp_size, shared, stream>>>(work, matrices, ket, stretch);
        if (walks > 1) matrices = matrices.after(work.batch_size, work.pairs.index.size());
    }
    check_launch("the exchange kernel");
}

template <bool ForGradient, class Real, class Element>
void launch_quartets(cudaStream_t stream, const ExchangeWork<Real>& work, ExchangeMatrices<Element> matrices, int bra,
                     int ket) {
    with_shape<Real>(bra, ket,
                     [&]<class Shape>(Shape) { launch_shape<Shape, ForGradient>(stream, work, matrices, bra, ket); });
}

}  // namespace hayate::gpu
