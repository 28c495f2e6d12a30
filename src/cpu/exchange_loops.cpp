#include "cpu/exchange_loops.hpp"

#include "cpu/gathered_columns.hpp"
#include "integrals/exchange/kernels/gradient_walk.hpp"
#include "integrals/exchange/kernels/walk.hpp"

namespace hayate {
namespace {

using namespace simd;

template <class Shape, class Walk>
[[gnu::noinline]] void walk_class(const ExchangeWork<Real>& work, int place, int first_lane, GatheredColumns& columns) {
    constexpr int kind = PairClass{Shape::a, Shape::b}.number();
    const int index = work.batch.tiles[place];
    const KetTile& tile = work.pairs.tiles[index];
    T scratch[most_densities * Walk::scratch_size];
    for (int pass = 0; pass < Shape::passes(PairClass::numbered(tile.kind)); ++pass) {
        Walk walk(work, index, first_lane, pass, columns, scratch);
        for_each_bra(work, kind, place, [&](const Bra& bra, float weight) HAYATE_LAMBDA { walk.add(bra, weight); });
        walk.finish(tile.count - first_lane < width ? tile.count - first_lane : width);
    }
}

void walk_bras(const ExchangeWork<Real>& work, int place, ExchangeScratch scratch) {
    const int index = work.batch.tiles[place];
    const KetTile& tile = work.pairs.tiles[index];
    for (int first = 0; first < tile.count; first += width) {
        GatheredColumns columns(work, work.pairs.kets + Index(index) * tile_size + first, scratch);
        for (int kind = tile.kind; kind < PairClass::count; ++kind) {
            if (work.pairs.first_bra[kind] == work.pairs.first_bra[kind + 1]) continue;
            with_shape<Real>(kind, tile.kind, [&]<class Shape>(Shape) {
                if (work.for_gradient()) {
                    walk_class<Shape, ExchangeGradientWalk<Shape, T, GatheredColumns>>(work, place, first, columns);
                } else if constexpr (Shape::c_by_pass) {
                    walk_by_tables(work, kind, place, first, columns, reinterpret_cast<T*>(scratch.factors));
                } else {
                    walk_class<Shape, ExchangeWalk<Shape, T, GatheredColumns>>(work, place, first, columns);
                }
            });
        }
        columns.scatter();
    }
}

}  // namespace

template <>
ExchangeLoop<Real> exchange_loop<Real, lane_bytes>() {
    return walk_bras;
}

}  // namespace hayate
