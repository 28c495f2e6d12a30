// The CPU's way to the exchange engine's matrices, for the files that are compiled for each precision and width.
#pragma once

#include "cpu/exchange_loops.hpp"
#include "cpu/simd.hpp"

namespace hayate::simd {

/// The columns of `width` kets, as vectors in a thread's scratch. The parameter keeps each width's code apart.
template <class Vector>
class ColumnsInLanes {
public:
    using Value = Vector;

    ColumnsInLanes(const ExchangeWork<Real>& work, const Ket* kets, ExchangeScratch scratch)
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

    /// The density's element, and after it K's.
    [[nodiscard]] T* at(int which, int row, int side, int function) const {
        return values_ + 2 * ((Index(row) * batch_size_ + which) * row_ + side * of_c_ + function);
    }
    /// From an element to that in the next row.
    [[nodiscard]] Index row_stride() const { return Index(2) * batch_size_ * row_; }

private:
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

using GatheredColumns = ColumnsInLanes<T>;

/// Calls body(bra, weight) for the bras of a class that have terms with a tile of the batch.
template <class Body>
HAYATE_INLINE void for_each_bra(const ExchangeWork<Real>& work, int kind, int place, Body&& body) {
    const int index = work.batch.tiles[place], end_bra = work.pairs.first_bra[kind + 1];
    const TileReach& reach = work.pairs.reach;
    for (int entry = reach.first_entry[kind]; entry < reach.first_entry[kind + 1]; ++entry) {
        if (!work.meets_chunk_at(entry, place)) continue;
        const int first = work.pairs.start_of(reach.chunk_at(index, entry), kind);
        for (int i = first; i < first + chunk_size && i < end_bra; ++i) {
            const Bra& bra = work.pairs.bras[i];
            if (const float weight = work.weight(bra, place, index); weight > 0) body(bra, weight);
        }
    }
}

/// Adds the terms of K that the columns' kets have with the bras of a class. It is in exchange_by_tables.cpp.
void walk_by_tables(const ExchangeWork<Real>& work, int kind, int place, int first_lane, GatheredColumns& columns,
                    T* tables);

}  // namespace hayate::simd
