// Seminumerical exchange's walk over pairs of shells. A thread block takes a block of points and a tile, with a thread
// for each point, and all its threads meet the same pairs. Neighbouring thread blocks have the same points, whose rows
// of F and G so stay in the L2 cache.
#pragma once

#include <algorithm>

#include "gpu/launches.cuh"
#include "seminumerical/kernels/pair_potential.hpp"

namespace hayate::gpu {

/// A thread's point and its tile.
template <int La, int Lb, class Real>
struct TileWalk {
    const PairWork<Real>& work;
    const PairTile& tile;
    int block = int(blockIdx.y), thread = int(threadIdx.x);
    Real offset[3];

    __device__ explicit TileWalk(const PairWork<Real>& all)
        : work(all), tile(all.tiles[all.tiles_in_reach[all.first_tile[Lb] + blockIdx.x]]) {
        const Vec3 at = work.grid.offset(Index(block) * block_points + thread);
        up_to(Int<2>{}, [&](int axis) HAYATE_LAMBDA { offset[axis] = Real(at[axis]); });
    }

    /// This thread's element of a table's first row.
    [[nodiscard]] __device__ Real* column(PatchTable<Real> table) const { return table.at(block, 0) + thread; }

    /// Calls use(visit) for the pairs that matter. The threads screen a pair each, and list those in shared memory.
    /// With `InTile`, a visit's `row_b` counts from the tile's first member.
    template <bool InTile, class Use>
    __device__ __forceinline__ void for_each_visit(Use&& use) const {
        constexpr int warps = block_points / warp_size;
        constexpr int at_once = is_single<Real> ? block_points : block_points / 2;  // within 48 KB, with F and G
        __shared__ PairVisit<Real> visits[at_once];
        __shared__ int counts[warps];
        const int warp = thread / warp_size, lane = thread % warp_size, end = tile.first_pair[La + 1];
        for (int first = tile.first_pair[La]; first < end; first += at_once) {
            PairVisit<Real> own{};
            bool matters = false;
            if (thread < at_once && first + thread < end) {
                const TilePair pair = work.pairs[first + thread];
                matters = work.plan_visit(block, pair, own);
                if constexpr (InTile) own.row_b = pair.member * cartesian_count(Lb);
            }
            const unsigned mask = __ballot_sync(0xffffffffU, matters);
            if (lane == 0) counts[warp] = __popc(mask);
            __syncthreads();
            int place = __popc(mask & ((1U << lane) - 1)), total = 0;
            up_to(Int<warps - 1>{}, [&](int other) HAYATE_LAMBDA {
                if (other < warp) place += counts[other];
                total += counts[other];
            });
            if (matters) visits[place] = own;
            __syncthreads();
            HAYATE_KEEP_LOOP
            for (int i = 0; i < total; ++i) use(visits[i]);
        }
    }

    /// The row in reach of one of the tile's, or a negative number.
    [[nodiscard]] __device__ int row_in_reach(int own) const {
        constexpr int size = cartesian_count(Lb);
        const int slot =
            own < tile.members * size ? work.reach.slot_of[work.members[tile.first_member + own / size]] : -1;
        return slot < 0 ? -1 : work.reach.first_row[slot] + own % size;
    }
};

/// The thread blocks for which a multiprocessor keeps registers.
template <class Real>
constexpr int blocks_at_once(int la, int lb) {
    const int registers =
        (32 + hermite_count(la + lb) + 2 * cartesian_count(la) + 2 * hermite_count(lb)) * sizeof(Real) / 4;
    return std::clamp(512 / registers, 2, 8);
}

/// The members' F and G stay in shared memory, and the other shell's in registers while that shell lasts. Only then are
/// they added to the table, with atomic additions that nothing waits for. F passes the L1 cache by, which so keeps the
/// Boys tables and the products.
template <int La, int Lb, class Real>
__global__ void __launch_bounds__(block_points, blocks_at_once<Real>(La, Lb))
    potentials_of_tile(const __grid_constant__ PairWork<Real> work) {
    using Pair = PairAtPoint<La, Lb, Real>;
    constexpr int rows = tile_rows / Pair::size_b * Pair::size_b;
    __shared__ Real f_b[rows][block_points], g_b[rows][block_points];
    const TileWalk<La, Lb, Real> walk(work);
    const int thread = walk.thread;
    const Real* f = walk.column(work.f);
    Real* g = walk.column(work.sums);
    __shared__ int rows_in_reach[rows];  // the walk synchronises before its first visit
    if (thread < rows) rows_in_reach[thread] = walk.row_in_reach(thread);

    Real f_a[Pair::size_a] = {}, g_a[Pair::size_a] = {};
    int row_a = -1, visits = 0, products = 0;
    const auto for_a = [&](auto&& body) HAYATE_LAMBDA {
        up_to(Int<Pair::size_a - 1>{}, [&](int m) HAYATE_LAMBDA { body(m, Index(row_a) * row_pitch + m * row_pitch); });
    };
    const auto flush_a = [&]() HAYATE_LAMBDA {
        for_a([&](int m, Index place) HAYATE_LAMBDA { atomicAdd(g + place, g_a[m]); });
    };
    walk.template for_each_visit<true>([&](const PairVisit<Real>& visit) HAYATE_LAMBDA {
        if (visit.row_a != row_a) {
            if (row_a >= 0) {
                flush_a();
            } else {
                up_to(Int<rows - 1>{}, [&](int own) HAYATE_LAMBDA {
                    f_b[own][thread] = __ldcg(f + Index(max(rows_in_reach[own], 0)) * row_pitch);
                    g_b[own][thread] = 0;
                });
            }
            row_a = visit.row_a;
            for_a([&](int m, Index place) HAYATE_LAMBDA {
                f_a[m] = __ldcg(f + place);
                g_a[m] = 0;
            });
        }
        Pair(work, visit, walk.offset)
            .template add_potentials<block_points>(f_a, &f_b[visit.row_b][thread], g_a, &g_b[visit.row_b][thread]);
        ++visits;
        products += visit.products;
    });
    if (row_a < 0) return;
    flush_a();
    up_to(Int<rows - 1>{}, [&](int own) HAYATE_LAMBDA {
        if (g_b[own][thread] != 0) atomicAdd(g + Index(rows_in_reach[own]) * row_pitch, g_b[own][thread]);
    });
    if (thread == 0) atomicAdd(work.flops + walk.block, pair_flops(La, Lb, visits, products));
}

/// A visit has three times the arithmetic here, and only six sums. So it reads the table of F itself, and only the
/// other shell's sums wait in registers.
template <int La, int Lb, class Real>
__global__ void __launch_bounds__(block_points, blocks_at_once<Real>(La, Lb + 1))
    forces_of_tile(const __grid_constant__ PairWork<Real> work) {
    const TileWalk<La, Lb, Real> walk(work);
    const Real* f = walk.column(work.f);
    Real* forces = walk.column(work.sums);
    const auto flush = [&](int slot, Real* sums) HAYATE_LAMBDA {
        up_to(Int<2>{}, [&](int axis) HAYATE_LAMBDA {
            atomicAdd(forces + Index(3 * slot + axis) * row_pitch, sums[axis]);
            sums[axis] = 0;
        });
    };
    Real by_a[3] = {};
    int slot_a = -1;
    walk.template for_each_visit<false>([&](const PairVisit<Real>& visit) HAYATE_LAMBDA {
        if (visit.slot_a != slot_a && slot_a >= 0) flush(slot_a, by_a);
        slot_a = visit.slot_a;
        Real by_b[3] = {};
        PairAtPoint<La, Lb, Real>(work, visit, walk.offset)
            .template add_forces<row_pitch>(f + Index(visit.row_a) * row_pitch, f + Index(visit.row_b) * row_pitch,
                                            by_a, by_b);
        flush(visit.slot_b, by_b);
    });
    if (slot_a >= 0) flush(slot_a, by_a);
}

// On the side streams. The dearest classes go first, and the cheap ones fill the gaps that they leave.
template <class Real>
void launch_pairs_at_points(Streams& streams, const PairWork<Real>& work) {
    const auto tiles_of = [&](int l) { return work.first_tile[l + 1] - work.first_tile[l]; };
    streams.fork();
    for (int la = max_shell_l; la >= 0; --la) {
        for (int lb = la; lb >= 0; --lb) {
            if (tiles_of(la) == 0 || tiles_of(lb) == 0) continue;
            with_pair_class(la, lb, [&]<int La, int Lb>(Int<La> /*la*/, Int<Lb> /*lb*/) {
                const auto kernel =
                    work.result == PairResult::forces ? forces_of_tile<La, Lb, Real> : potentials_of_tile<La, Lb, Real>;
                kernel<<<dim3(tiles_of(Lb), work.blocks()), block_points, 0, streams.side()>>>(work);
            });
            check_launch("a kernel of seminumerical exchange");
        }
    }
    streams.join();
}

}  // namespace hayate::gpu
