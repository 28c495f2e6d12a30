// Nothing here may call a function that is shared with other files and not inlined: the linker could keep this
// file's copy, whose instructions the processor may lack.
#include "cpu/simd_loops.hpp"

#include "cpu/lanes.hpp"
#include "kernels/basis_values.hpp"

namespace hayate {
namespace {

using Real = HAYATE_REAL;
using T = Lanes<Real>;
constexpr int width = Math<T>::width;

[[gnu::noinline]] void add_lanes(T values, double* sums) {
    for (int lane = 0; lane < width; ++lane) sums[lane] += values[lane];
}

template <class Bra, class Ket>
[[gnu::noinline]] void walk_class(Bra bra_l, Ket ket_l, const CoulombWork<Real>& work, const Tile& tile, int begin,
                                  int end) {
    const Quad<Real>* records = work.kets + work.layout.first_quad[ket_l];
    for (; begin < end; begin += kets_per_sum) {
        const int count = end - begin < kets_per_sum ? end - begin : kets_per_sum;
        const Quad<Real>* record = records + Index(begin) * ket_quads(ket_l);
        Quad<Real> kets[kets_per_sum];
        for (int k = 0; k < count; ++k) kets[k] = local_ket(record + Index(k) * ket_quads(ket_l), tile);

        for (int first = 0; first < tile.count; first += width) {
            T bra[4] = {};
            for (int lane = 0; lane < width; ++lane) {
                const Quad<Real> one = local_bra<Real>(work.distributions, tile, first + lane);
                for (int i = 0; i < 4; ++i) bra[i][lane] = one.at[i];
            }
            T potential[hermite_count(at_most<Bra, max_pair_l>)] = {};
            for (int k = 0; k < count; ++k) {
                const auto* density =
                    reinterpret_cast<const Real*>(record + Index(k) * ket_quads(ket_l) + ket_header_quads);
                add_potential(bra_l, ket_l, separation(bra, kets[k]), density, work.tables, potential);
            }
            for_each_hermite(bra_l, [&](int t, int u, int v) HAYATE_LAMBDA {
                const int h = hermite_index(bra_l, t, u, v);
                add_lanes(potential[h], work.potentials + tile.potentials + Index(h) * tile_size + first);
            });
        }
    }
}

void walk_tile(const CoulombWork<Real>& work, int index) {
    const Tile& tile = work.tiles[index];
    for (int l = 0; l < pair_classes; ++l) {
        const Walk walk = work.walks[Index(index) * pair_classes + l];
        if (walk.begin<Real>() == walk.end<Real>()) continue;
        with_class(tile.l, l,
                   [&](auto bra, auto ket) { walk_class(bra, ket, work, tile, walk.begin<Real>(), walk.end<Real>()); });
    }
}

/// Calls body(first point, offsets) for each set of lanes of a block.
template <class Body>
void for_each_lane_set(const GridView& grid, int block, Body&& body) {
    for (int first = 0; first < block_points; first += width) {
        T offset[3] = {};
        for (int lane = 0; lane < width; ++lane) {
            const Vec3 point = grid.offset(Index(block) * block_points + first + lane);
            for (int axis = 0; axis < 3; ++axis) offset[axis][lane] = Real(point[axis]);
        }
        body(first, offset);
    }
}

Column<T> column(Real* table, int first) { return {reinterpret_cast<T*>(table + first)}; }

void values_of_block(const GridWork<Real>& work, int block, Real* values) {
    for_each_lane_set(work.grid, block, [&](int first, const T* offset) {
        tabulate_values(work, work.grid.blocks[block], offset, column(values, first));
    });
}

void density_of_block(const GridWork<Real>& work, int block, Real* density_times_values, double* field) {
    for_each_lane_set(work.grid, block, [&](int first, const T* offset) {
        T density[4];
        contract_density(work, work.grid.blocks[block], offset, column(density_times_values, first), density);
        for (int c = 0; c < 4; ++c) add_lanes(density[c], field + c * work.grid.points + first);
    });
}

void potential_of_block(const GridWork<Real>& work, int block, const double* field, Real* values, Real* z) {
    for_each_lane_set(work.grid, block, [&](int first, const T* offset) {
        T u[4] = {};
        for (int c = 0; c < 4; ++c) {
            for (int lane = 0; lane < width; ++lane) u[c][lane] = Real(field[c * work.grid.points + first + lane]);
        }
        tabulate_potential(work, work.grid.blocks[block], offset, u, column(values, first), column(z, first));
    });
}

}  // namespace

template <>
SimdLoops<Real> simd_loops<Real, lane_bytes>() {
    return {walk_tile, values_of_block, density_of_block, potential_of_block};
}

}  // namespace hayate
