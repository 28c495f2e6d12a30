// One pass of some lanes of a tile over bras. The kets stay in the lanes, and while the bras' first shell stays the
// same, so do its rows of the density and of K. Only the second shell's rows are read and written for each quartet.
#pragma once

#include "integrals/exchange/kernels/quartet_loop.hpp"

namespace hayate {

/// `Columns` is the back end's way to the lanes' columns of the matrices. It has
///     Value, which is T, or a quad of it where four densities are interleaved and count as one;
///     void open(shell), before a shell's rows are used, and again after those of another;
///     Value density(which, row, side, function), with side 0 for the ket's first shell and 1 for its second;
///     void add(which, row, side, function, Value);
///     T from_c(point, axis), the point less the centre of the ket's first shell.
template <class Shape, class T, class Columns>
class ExchangeWalk {
public:
    using Real = RealOf<T>;
    using Value = typename Columns::Value;
    static constexpr int rows_of_a = Shape::na * Shape::row;
    /// Of the scratch, for each density.
    static constexpr int scratch_size = 2 * rows_of_a;

    HAYATE_INLINE ExchangeWalk(const ExchangeWork<Real>& work, int tile, int first_lane, int pass, Columns& columns,
                               Value* scratch)
        : work_(work), columns_(columns), scratch_(scratch), loop_(work, tile, first_lane, pass, 0) {}

    HAYATE_INLINE void add(const Bra& bra, float weight) {
        if (bra.a != a_) {
            flush();
            start(bra.a);
        }
        constexpr auto all = std::make_integer_sequence<int, Shape::size>{};
        T integrals[Shape::size] = {};
        loop_.for_each(bra, weight, [&](const PrimitiveQuartet<T>&, const Root<T>& root, Index, int) HAYATE_LAMBDA {
            T factors[3][Shape::factors];
            root_factors<Shape>(root, factors);
            add_root<Shape>(factors[0], factors[1], factors[2], integrals, all);
        });
        columns_.open(bra.b);
        HAYATE_KEEP_LOOP
        for (int which = 0; which < work_.batch_size; ++which) {
            Value density[Shape::nb * Shape::row], exchange[Shape::nb * Shape::row] = {};
            loop_.template for_each_element<Shape::nb>(bra.first_of_b, [&](int i, auto... where) HAYATE_LAMBDA {
                density[i] = columns_.density(which, where...);
            });
            Value* of_a = scratch_ + which * scratch_size;
            contract<Shape>(integrals, of_a, density, of_a + rows_of_a, exchange, all);
            loop_.template for_each_element<Shape::nb>(bra.first_of_b, [&](int i, auto... where) HAYATE_LAMBDA {
                columns_.add(which, where..., exchange[i]);
            });
        }
    }

    /// Counts the work as that of so many kets, unless they are none.
    HAYATE_INLINE void finish(int kets) {
        flush();
        if (kets > 0) loop_.count(kets);
    }

private:
    HAYATE_INLINE void start(int a) {
        a_ = a;
        loop_.set_first_shell(a, columns_);
        loop_.for_each_of_first(a, [&](int i, int which, auto... where) HAYATE_LAMBDA {
            scratch_[which * scratch_size + i] = columns_.density(which, where...);
            scratch_[which * scratch_size + rows_of_a + i] = Value{};
        });
    }

    /// Adds the last first shell's rows to K.
    HAYATE_INLINE void flush() {
        if (a_ < 0) return;
        columns_.open(a_);
        loop_.for_each_of_first(a_, [&](int i, int which, auto... where) HAYATE_LAMBDA {
            columns_.add(which, where..., scratch_[which * scratch_size + rows_of_a + i]);
        });
    }

    const ExchangeWork<Real>& work_;
    Columns& columns_;
    Value* scratch_;
    QuartetLoop<Shape, T> loop_;
    int a_ = -1;
};

}  // namespace hayate
