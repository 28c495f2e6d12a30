// What a walk over bras needs, for K and for its gradient alike: some lanes of a tile in one pass, and the loops over
// their primitives and a bra's.
#pragma once

#include "integrals/exchange/kernels/quartet.hpp"
#include "integrals/exchange/work.hpp"

namespace hayate {

template <class Shape, class T>
class QuartetLoop {
public:
    using Real = RealOf<T>;

    /// `order` is that of the derivatives, which need more roots.
    HAYATE_INLINE QuartetLoop(const ExchangeWork<Real>& work, int tile, int first_lane, int pass, int order)
        : work_(work),
          turn_(turn_of(tile)),
          tile_(work.pairs.tiles[tile]),
          layers_(work.ket_layers + Index(tile_.first_layer) * KetTile::layer_size + first_lane),
          pass_(Pass::of<Shape>(PairClass::numbered(tile_.kind), pass)),
          table_(rys_table<Real>((Shape::a + Shape::b + ket_l() + order) / 2 + 1)) {
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA { quartet_.cd[x] = ket_value(0, x); });
        if constexpr (sizeof(T) > sizeof(Real)) {  // a vector has only some of the lanes, and its first the most layers
            while (tile_.products > 0 && ket_value(tile_.products, ProductField::charge)[0] == 0) --tile_.products;
        }
    }

    /// For the bras from now on.
    template <class Columns>
    HAYATE_INLINE void set_first_shell(int a, Columns& columns) {
        columns.open(a);
        const Vec3 centre = work_.pairs.shells[a].centre;
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA { quartet_.ac[x] = columns.from_c(centre, x); });
    }

    /// Calls body(quartet, root, the bra's product, the kets' layer) for the significant quartets of primitives.
    template <class Body>
    HAYATE_INLINE void for_each(const Bra& bra, float weight, Body&& body) {
        const Quad<Real>* quads = work_.bra_quads + bra.first_quad;
        const Quad<Real> ab = quads[0];
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA { quartet_.ab[x] = ab.at[x]; });
        const Real share = bra.turn == turn_ ? 0.5 : 1;  // within a tile, each two pairs meet twice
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
                    for_each_root(quartet_, pass_, work_.tables, table_, [&](const Root<T>& root) HAYATE_LAMBDA {
                        body(quartet_, root, bra.first_quad + i, tile_.first_layer + layer);
                    });
                }
            }
        }
    }

    /// Calls body(place, row, side, function) for the pass's elements in some rows.
    template <int Rows, class Body>
    HAYATE_INLINE void for_each_element(int first_row, Body&& body) const {
        up_to(Int<Rows * Shape::row - 1>{}, [&](int i) HAYATE_LAMBDA {
            const int k = i % Shape::row, side = k < Shape::nc ? 0 : 1;
            body(i, first_row + i / Shape::row, side, side == 0 ? pass_.c + k : pass_.d + k - Shape::nc);
        });
    }

    /// Calls body(place, which, row, side, function) for each density's elements in the rows of a first shell.
    template <class Body>
    HAYATE_INLINE void for_each_of_first(int a, Body&& body) const {
        const int first = work_.pairs.shells[a].first;
        HAYATE_KEEP_LOOP
        for (int row = 0; row < work_.batch_size * Shape::na; ++row) {
            const int which = row / Shape::na, i = row % Shape::na;
            for_each_element<1>(first + i,
                                [&](int k, auto... where) HAYATE_LAMBDA { body(i * Shape::row + k, which, where...); });
        }
    }

    /// With the distances of the last bra.
    [[nodiscard]] HAYATE_INLINE const PrimitiveQuartet<T>& quartet() const { return quartet_; }
    /// The pass's first on a side of the ket.
    [[nodiscard]] HAYATE_INLINE int function_of(int side) const { return side == 0 ? pass_.c : pass_.d; }

    /// Adds to the work's counts what the loops have done for each of so many kets.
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

    const ExchangeWork<Real>& work_;
    int turn_;
    KetTile tile_;
    const Real* layers_;
    Pass pass_;
    Table<Real> table_;
    PrimitiveQuartet<T> quartet_{};
    Index done_ = 0;
};

}  // namespace hayate
