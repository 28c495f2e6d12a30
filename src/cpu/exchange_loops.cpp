#include "cpu/exchange_loops.hpp"

#include "cpu/simd.hpp"
#include "integrals/exchange/kernels/gradient_walk.hpp"
#include "integrals/exchange/kernels/walk.hpp"

namespace hayate {
namespace {

using namespace simd;

/// The columns of `width` kets, as vectors in a thread's scratch.
class GatheredColumns {
public:
    using Value = T;

    GatheredColumns(const ExchangeWork<Real>& work, const Ket* kets, ExchangeScratch scratch)
        : work_(work),
          shells_(work.pairs.shells),
          kets_(kets),
          values_(reinterpret_cast<T*>(scratch.columns)),
          opened_(scratch.opened),
          open_shells_(scratch.open_shells),
          of_c_(cartesian_count(shells_[kets->c].l)),
          row_(of_c_ + cartesian_count(shells_[kets->d].l)),
          batch_size_(work.batch_size) {}

    void open(int shell) {
        if (opened_[shell] == 0) gather(shell);
    }

    [[nodiscard]] T density(int which, int row, int side, int function) const {
        return *at(which, row, side, function);
    }
    void add(int which, int row, int side, int function, T value) { at(which, row, side, function)[1] += value; }

    [[nodiscard]] T from_c(Vec3 point, int axis) const {
        T distances{};
        for (int lane = 0; lane < width; ++lane) distances[lane] = Real((point - shells_[kets_[lane].c].centre)[axis]);
        return distances;
    }

    [[nodiscard]] Index item() const { return (kets_ - work_.pairs.kets) / tile_size; }

    [[gnu::noinline]] void add_to_kets(const T* by_bra, const T* by_d) const {
        for (int lane = 0; lane < width; ++lane) {
            work_.add_to_ket(kets_[lane], item(), {by_bra[0][lane], by_bra[1][lane], by_bra[2][lane]},
                             {by_d[0][lane], by_d[1][lane], by_d[2][lane]});
        }
    }

    /// Adds what has been collected to the work's matrices.
    void scatter() {
        while (open_count_ > 0) {
            const int shell = open_shells_[--open_count_];
            opened_[shell] = 0;
            if (work_.for_gradient()) continue;
            for_each_element(shell, [&](const T* both, int lane, Index element) {
                if (both[1][lane] != 0) atomic_add(work_.matrices + element, both[1][lane]);
            });
        }
    }

private:
    /// The density's element, and after it K's.
    [[nodiscard]] T* at(int which, int row, int side, int function) const {
        return values_ + 2 * ((Index(row) * batch_size_ + which) * row_ + side * of_c_ + function);
    }

    template <class Body>
    void for_each_element(int shell, Body&& body) const {
        const CartesianIndex& index = work_.pairs.index;
        int places_of_c[width], places_of_d[width];
        for (int lane = 0; lane < width; ++lane) {
            const Ket& ket = kets_[lane];
            places_of_c[lane] = index.place_of(cluster_of(shell), ket.c, shells_[ket.c].first);
            places_of_d[lane] = index.place_of(cluster_of(shell), ket.d, shells_[ket.d].first);
        }
        for (int which = 0; which < batch_size_; ++which) {
            for (int row = shells_[shell].first; row < shells_[shell].first + cartesian_count(shells_[shell].l);
                 ++row) {
                for (int lane = 0; lane < width; ++lane) {
                    const int c = places_of_c[lane], d = places_of_d[lane] - of_c_;
                    for (int k = 0; k < row_; ++k)
                        body(at(which, row, 0, k), lane,
                             which * index.size() + Index(row) * index.pitch + (k < of_c_ ? c : d) + k);
                }
            }
        }
    }

    [[gnu::noinline]] void gather(int shell) {
        opened_[shell] = 1;
        open_shells_[open_count_++] = shell;
        for_each_element(shell, [&](T* both, int lane, Index element) {
            both[0][lane] = Real(work_.densities[element]);
            both[1][lane] = 0;
        });
    }

    const ExchangeWork<Real>& work_;
    const CartesianShell* shells_;
    const Ket* kets_;
    T* values_;
    char* opened_;
    int* open_shells_;
    int of_c_, row_, batch_size_, open_count_ = 0;
};

template <class Shape, class Walk>
[[gnu::noinline]] void walk_class(const ExchangeWork<Real>& work, int place, int first_lane, GatheredColumns& columns) {
    constexpr int kind = PairClass{Shape::a, Shape::b}.number();
    const int index = work.batch.tiles[place];
    const KetTile& tile = work.pairs.tiles[index];
    const TileReach& reach = work.pairs.reach;
    const int end_bra = work.pairs.first_bra[kind + 1];
    T scratch[most_densities * Walk::scratch_size];
    for (int pass = 0; pass < Shape::passes(PairClass::numbered(tile.kind)); ++pass) {
        Walk walk(work, index, first_lane, pass, columns, scratch);
        for (int entry = reach.first_entry[kind]; entry < reach.first_entry[kind + 1]; ++entry) {
            if (!work.meets_chunk_at(entry, place)) continue;
            const int first = work.pairs.start_of(reach.chunk_at(index, entry), kind);
            for (int i = first; i < first + chunk_size && i < end_bra; ++i) {
                const Bra& bra = work.pairs.bras[i];
                if (const float weight = work.weight(bra, place, index); weight > 0) walk.add(bra, weight);
            }
        }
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
