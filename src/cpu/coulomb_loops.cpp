#include "cpu/coulomb_loops.hpp"

#include "cpu/simd.hpp"

namespace hayate {
namespace {

using namespace simd;

/// Up to `kets_per_sum` kets of one class, from the boxes near a tile.
struct Run {
    int count = 0;
    Quad<Real> centres[kets_per_sum];
    const Real* densities[kets_per_sum];
};

template <class Bra, class Ket>
[[gnu::noinline]] void walk_run(Bra bra_l, Ket ket_l, const CoulombWork<Real>& work, const Tile& tile, const Run& run,
                                double* sums) {
    for (int first = 0; first < tile.count; first += width) {
        T bra[4] = {};
        for (int lane = 0; lane < width; ++lane) {
            const Quad<Real> one = local_bra<Real>(work.distributions, tile, first + lane);
            for (int i = 0; i < 4; ++i) bra[i][lane] = one.at[i];
        }
        T potential[hermite_count(at_most<Bra, max_bra_l>)] = {};
        for (int k = 0; k < run.count; ++k) {
            add_potential(bra_l, ket_l, separation(bra, run.centres[k]), run.densities[k], work.tables, potential);
        }
        for_each_hermite(bra_l, [&](int t, int u, int v) HAYATE_LAMBDA {
            const int h = hermite_index(bra_l, t, u, v);
            add_lanes(potential[h], sums + Index(h) * tile_size + first);
        });
    }
}

void walk_tile(const CoulombWork<Real>& work, int index) {
    const Tile& tile = work.tiles.list[index];
    double* sums = work.potentials + work.tiles.layout.start(tile.l, index);
    Run run;
    for (int l = 0; l < work.ket_classes; ++l) {
        const Walk walk = work.walk(index, l);
        int left = walk.kets;
        for (Index place = work.near.first[tile.box]; left > 0; ++place) {
            const KetRange range = work.range(walk, l, place);
            for (int ket = range.begin; ket < range.end; ++ket) {
                const Quad<Real>* record = work.kets + work.layout.start(l, ket);
                run.centres[run.count] = local_ket(record, tile);
                run.densities[run.count++] = reinterpret_cast<const Real*>(record + ket_header_quads);
                if (--left > 0 && run.count < kets_per_sum) continue;
                with_class(tile.l, l, [&](auto bra_l, auto ket_l) { walk_run(bra_l, ket_l, work, tile, run, sums); });
                run.count = 0;
            }
        }
    }
}

}  // namespace

template <>
CoulombLoop<Real> coulomb_loop<Real, lane_bytes>() {
    return walk_tile;
}

}  // namespace hayate
