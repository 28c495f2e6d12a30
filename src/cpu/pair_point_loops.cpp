#include "cpu/pair_point_loops.hpp"

#include "cpu/simd.hpp"
#include "seminumerical/kernels/pair_potential.hpp"

namespace hayate {
namespace {

using namespace simd;

constexpr int lane_sets = block_points / width, pitch = row_pitch / width;

/// A block's points, and its parts of the tables' first rows.
struct BlockLanes {
    T offsets[lane_sets][3];
    const T* f;
    T* sums;
};

template <int La, int Lb>
void add_potentials(const PairWork<Real>& work, const PairVisit<Real>& visit, const BlockLanes& lanes) {
    const Index a = Index(visit.row_a) * pitch, b = Index(visit.row_b) * pitch;
    for (int set = 0; set < lane_sets; ++set) {
        constexpr Int<cartesian_count(La) - 1> last;
        T f_a[last + 1], g_a[last + 1];
        start_sums<last + 1>(g_a);
        up_to(last, [&](int m) HAYATE_LAMBDA { f_a[m] = lanes.f[a + m * pitch + set]; });
        PairAtPoint<La, Lb, T>(work, visit, lanes.offsets[set])
            .template add_potentials<pitch>(f_a, lanes.f + b + set, g_a, lanes.sums + b + set);
        up_to(last, [&](int m) HAYATE_LAMBDA { lanes.sums[a + m * pitch + set] += g_a[m]; });
    }
}

template <int La, int Lb>
void add_forces(const PairWork<Real>& work, const PairVisit<Real>& visit, const BlockLanes& lanes) {
    for (int set = 0; set < lane_sets; ++set) {
        T by_a[3] = {}, by_b[3] = {};
        PairAtPoint<La, Lb, T>(work, visit, lanes.offsets[set])
            .template add_forces<pitch>(lanes.f + Index(visit.row_a) * pitch + set,
                                        lanes.f + Index(visit.row_b) * pitch + set, by_a, by_b);
        for (int axis = 0; axis < 3; ++axis) {
            lanes.sums[Index(3 * visit.slot_a + axis) * pitch + set] += by_a[axis];
            lanes.sums[Index(3 * visit.slot_b + axis) * pitch + set] += by_b[axis];
        }
    }
}

void walk_tile(const PairWork<Real>& work, int block, const BlockLanes& lanes, const PairTile& tile, int la, int lb) {
    void (*add)(const PairWork<Real>&, const PairVisit<Real>&, const BlockLanes&) = nullptr;
    with_pair_class(la, lb, [&]<int La, int Lb>(Int<La> /*la*/, Int<Lb> /*lb*/) {
        add = work.result == PairResult::forces ? add_forces<La, Lb> : add_potentials<La, Lb>;
    });
    int visits = 0, products = 0;
    for (int pair = tile.first_pair[la]; pair < tile.first_pair[la + 1]; ++pair) {
        PairVisit<Real> visit{};
        if (!work.plan_visit(block, work.pairs[pair], visit)) continue;
        add(work, visit, lanes);
        ++visits;
        products += visit.products;
    }
    work.flops[block] += pair_flops(la, lb, visits, products);
}

void walk_block(const PairWork<Real>& work, int block) {
    BlockLanes lanes{{}, reinterpret_cast<const T*>(work.f.at(block, 0)), reinterpret_cast<T*>(work.sums.at(block, 0))};
    for (int p = 0; p < block_points; ++p) {
        const Vec3 point = work.grid.offset(Index(block) * block_points + p);
        for (int axis = 0; axis < 3; ++axis) lanes.offsets[p / width][axis][p % width] = Real(point[axis]);
    }
    for (int lb = 0; lb <= max_shell_l; ++lb) {
        for (int i = work.first_tile[lb]; i < work.first_tile[lb + 1]; ++i) {
            for (int la = lb; la <= max_shell_l; ++la)
                walk_tile(work, block, lanes, work.tiles[work.tiles_in_reach[i]], la, lb);
        }
    }
}

}  // namespace

template <>
PairPointLoop<Real> pair_point_loop<Real, lane_bytes>() {
    return walk_block;
}

}  // namespace hayate
