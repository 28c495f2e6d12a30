// One pass of some lanes of a tile over bras. The kets stay in the lanes, and while the bras' first shell stays the
// same, so do its rows of the density and of K. Only the second shell's rows are read and written for each quartet.
#pragma once

#include "kernels/exchange.hpp"
#include "kernels/quartet.hpp"

namespace hayate {

/// `Columns` is the back end's way to the lanes' columns of the matrices. It has
///     void open(shell), before a shell's rows are used;
///     T density(spin, row, side, function), with side 0 for the ket's first shell and 1 for its second;
///     void add(spin, row, side, function, T);
///     T from_c(point, axis), the point less the centre of the ket's first shell.
template <class Shape, class T, class Columns>
class ExchangeWalk {
public:
    using Real = RealOf<T>;
    static constexpr int rows_of_a = Shape::na * Shape::row;
    /// Of the scratch, for each spin.
    static constexpr int scratch_size = 2 * rows_of_a;

    HAYATE_INLINE ExchangeWalk(const ExchangeWork<Real>& work, int tile, int first_lane, int pass, Columns& columns,
                               T* scratch)
        : work_(work),
          columns_(columns),
          scratch_(scratch),
          index_(tile),
          tile_(work.pairs.tiles[tile]),
          layers_(work.ket_layers + Index(tile_.first_layer) * KetTile::layer_size + first_lane),
          pass_(Pass::of<Shape>(PairClass::numbered(tile_.kind), pass)),
          table_(rys_table<Real>((Shape::a + Shape::b + ket_l()) / 2 + 1)) {
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA { quartet_.cd[x] = ket_value(0, x); });
    }

    HAYATE_INLINE void add(const Bra& bra, float weight) {
        if (bra.a != a_) {
            finish();
            start(bra.a);
        }
        T integrals[Shape::size] = {};
        integrate(bra, weight, integrals);
        columns_.open(bra.b);
        HAYATE_KEEP_LOOP
        for (int spin = 0; spin < work_.spins; ++spin) {
            T density[Shape::nb * Shape::row], exchange[Shape::nb * Shape::row] = {};
            for_each_element<Shape::nb>(bra.first_of_b, [&](int i, auto... where) HAYATE_LAMBDA {
                density[i] = columns_.density(spin, where...);
            });
            T* of_a = scratch_ + spin * scratch_size;
            contract<Shape>(integrals, of_a, density, of_a + rows_of_a, exchange,
                            std::make_integer_sequence<int, Shape::size>{});
            for_each_element<Shape::nb>(
                bra.first_of_b, [&](int i, auto... where) HAYATE_LAMBDA { columns_.add(spin, where..., exchange[i]); });
        }
    }

    /// Adds the last first shell's rows to K.
    HAYATE_INLINE void finish() {
        if (a_ >= 0) {
            for_each_of_a([&](T* kept, auto... where) HAYATE_LAMBDA { columns_.add(where..., kept[rows_of_a]); });
        }
    }

    /// Adds to the work's counts what the walk has done for each of so many kets.
    HAYATE_INLINE void count(int kets) const {
        if (pass_.c + pass_.d > 0 || done_ == 0) return;
        const double quartets = double(done_) * kets;
        atomic_add(work_.counts, quartets);
        atomic_add(work_.counts + 1,
                   quartets * work_.operators * quartet_flops({Shape::a, Shape::b}, PairClass::numbered(tile_.kind)));
    }

private:
    [[nodiscard]] HAYATE_INLINE int ket_l() const {
        const PairClass ket = PairClass::numbered(tile_.kind);
        return Shape::c_by_pass ? ket.a + ket.b : Shape::c + Shape::d;
    }

    [[nodiscard]] HAYATE_INLINE T ket_value(int layer, int field) const {
        return *reinterpret_cast<const T*>(layers_ + layer * KetTile::layer_size + field * tile_size);
    }

    /// Calls body(place, row, side, function) for the pass's elements in some rows.
    template <int Rows, class Body>
    HAYATE_INLINE void for_each_element(int first_row, Body&& body) const {
        up_to(Int<Rows * Shape::row - 1>{}, [&](int i) HAYATE_LAMBDA {
            const int k = i % Shape::row, side = k < Shape::nc ? 0 : 1;
            body(i, first_row + i / Shape::row, side, side == 0 ? pass_.c + k : pass_.d + k - Shape::nc);
        });
    }

    /// Calls body(its place in the scratch, spin, row, side, function) for each element of the first shell's rows.
    template <class Body>
    HAYATE_INLINE void for_each_of_a(Body&& body) const {
        const int first = work_.pairs.shells[a_].first;
        HAYATE_KEEP_LOOP
        for (int row = 0; row < work_.spins * Shape::na; ++row) {
            const int spin = row / Shape::na, i = row % Shape::na;
            T* kept = scratch_ + spin * scratch_size + i * Shape::row;
            for_each_element<1>(first + i, [&](int k, auto... where) HAYATE_LAMBDA { body(kept + k, spin, where...); });
        }
    }

    HAYATE_INLINE void start(int a) {
        a_ = a;
        columns_.open(a);
        const Vec3 centre = work_.pairs.shells[a].centre;
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA { quartet_.ac[x] = columns_.from_c(centre, x); });
        for_each_of_a([&](T* kept, auto... where) HAYATE_LAMBDA {
            kept[0] = columns_.density(where...);
            kept[rows_of_a] = T{};
        });
    }

    HAYATE_INLINE void integrate(const Bra& bra, float weight, T* integrals) {
        const Quad<Real>* quads = work_.bra_quads + bra.first_quad;
        const Quad<Real> ab = quads[0];
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA { quartet_.ab[x] = ab.at[x]; });
        const Real share = bra.tile == index_ ? 0.5 : 1;  // within a tile, each two pairs meet twice
        int products = bra.products;
        HAYATE_KEEP_LOOP
        for (int layer = 1; layer <= tile_.products; ++layer) {
            const float of_layer = weight * work_.pairs.layer_shares[tile_.first_layer + layer];
            while (products > 0 && quads[products].at[ProductField::bound] * of_layer < work_.skip) --products;
            if (products == 0) break;
            done_ += products;
            quartet_.toward_d = ket_value(layer, ProductField::toward_b);
            quartet_.inverse_q = ket_value(layer, ProductField::inverse_exponent);
            HAYATE_KEEP_LOOP
            for (int part = 0; part < work_.operators; ++part) {
                const T charge = (share * work_.of[part].factor) * ket_value(layer, ProductField::charge);
                quartet_.inverse_omega_squared = work_.of[part].inverse_omega_squared;
                HAYATE_KEEP_LOOP
                for (int i = 1; i <= products; ++i) {
                    const Quad<Real> product = quads[i];
                    quartet_.toward_b = product.at[ProductField::toward_b];
                    quartet_.inverse_p = product.at[ProductField::inverse_exponent];
                    quartet_.charges = product.at[ProductField::charge] * charge;
                    add_primitives<Shape>(quartet_, pass_, work_.tables, table_, integrals);
                }
            }
        }
    }

    const ExchangeWork<Real>& work_;
    Columns& columns_;
    T* scratch_;
    int index_;
    KetTile tile_;
    const Real* layers_;
    Pass pass_;
    Table<Real> table_;
    PrimitiveQuartet<T> quartet_{};
    int a_ = -1;
    Index done_ = 0;
};

}  // namespace hayate
