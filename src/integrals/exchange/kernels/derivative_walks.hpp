// The twins of ExchangeWalk that differentiate K once, and the exchange energy twice.
#pragma once

#include "integrals/exchange/derivatives.hpp"
#include "integrals/exchange/kernels/quartet_derivatives.hpp"
#include "integrals/exchange/kernels/quartet_loop.hpp"

namespace hayate {

/// `Columns` has open(), density() and from_c() as for ExchangeWalk, and for all its lanes:
///     bool moves(), whether any of the kets' atoms is displaced;
///     slopes(the rows' atom, the bra's other atom, axis, spin), which has void add(Mover, row, side, function, T);
///     void add_curvature(atom, x, side, y, T), between an atom and that of one of the ket's shells;
///     void add_curvature_of_kets(x, y, T), between the atoms of both;
///     void add_curvature_of_bra(atom, x, other, y, T).
template <class Shape, class T, class Columns>
class DerivativeWalk {
protected:
    using Real = RealOf<T>;

    /// The elements between a shell's functions and the pass's two.
    template <int Count>
    struct Rows {
        T at[2 * Count];
    };

    HAYATE_INLINE DerivativeWalk(const ExchangeWork<Real>& work, int tile, int first_lane, int pass, Columns& columns,
                                 int order)
        : work_(work), columns_(columns), loop_(work, tile, first_lane, pass, order), first_lane_(first_lane) {}

    HAYATE_INLINE void start(const Bra& bra) {
        if (bra.a != a_) loop_.set_first_shell(a_ = bra.a, columns_);
    }

    template <int Count>
    [[nodiscard]] HAYATE_INLINE Rows<Count> density(int spin, int shell) {
        Rows<Count> rows;
        columns_.open(shell);
        loop_.template for_each_element<Count>(work_.pairs.shells[shell].first,
                                               [&](int i, auto... where)
                                                   HAYATE_LAMBDA { rows.at[i] = columns_.density(spin, where...); });
        return rows;
    }

    /// Calls body(operators, root) with the derivatives by the centres, or else with the electrons' moments.
    template <class Body>
    HAYATE_INLINE void for_each_root(const Bra& bra, float weight, bool by_centres, Body&& body) {
        loop_.for_each(
            bra, weight,
            [&](const PrimitiveQuartet<T>& quartet, const Root<T>& root, Index product, int layer) HAYATE_LAMBDA {
                QuartetOperators<T> operators;
                if (by_centres) {
                    const T of_kets =
                        *reinterpret_cast<const T*>(work_.ket_reduced + Index(layer) * tile_size + first_lane_);
                    operators.set_derivatives(quartet, work_.bra_reduced[product], of_kets, root);
                } else {
                    operators.set_moments(root);
                }
                body(operators, root);
            });
    }

    const ExchangeWork<Real>& work_;
    Columns& columns_;
    QuartetLoop<Shape, T> loop_;

private:
    int first_lane_, a_ = -1;
};

template <class Shape, class T, class Columns>
class ExchangeSlopeWalk : DerivativeWalk<Shape, T, Columns> {
    using Base = DerivativeWalk<Shape, T, Columns>;
    using Base::columns_, Base::loop_, Base::work_;
    using Operators = QuartetOperators<T>;
    using RowsOfA = typename Base::template Rows<Shape::na>;
    using RowsOfB = typename Base::template Rows<Shape::nb>;

public:
    HAYATE_INLINE ExchangeSlopeWalk(const ExchangeWork<RealOf<T>>& work, const ExchangeDerivatives& target, int tile,
                                    int first_lane, int pass, Columns& columns)
        : Base(work, tile, first_lane, pass, columns, 1), target_(target) {}

    HAYATE_INLINE void add(const Bra& bra, float weight) {
        const int a = work_.pairs.shells[bra.a].atom, b = work_.pairs.shells[bra.b].atom;
        if (!columns_.moves() && !target_.slopes.moves(a) && !target_.slopes.moves(b)) return;
        this->start(bra);
        up_to(Int<3 / Loops::axes_at_once - 1>{},
              [&](auto first) HAYATE_LAMBDA { add_axes<decltype(first)::value>(bra, weight); });
    }

    HAYATE_INLINE void finish() {}

private:
    using Loops = Unrolling<Shape, T>;
    using ByOperator = T[3][Shape::size];

    template <int First>
    HAYATE_INLINE void add_axes(const Bra& bra, float weight) {
        const bool is_magnetic = target_.kind == ExchangeDerivatives::Kind::magnetic;
        QuartetFirstDerivatives<Shape, T, First> integrals{};
        this->for_each_root(bra, weight, !is_magnetic,
                            [&](const Operators& operators, const Root<T>& root)
                                HAYATE_LAMBDA { integrals.add(operators, root); });
        HAYATE_KEEP_LOOP
        for (int spin = 0; spin < work_.batch_size; ++spin) {
            const RowsOfA of_a = this->template density<Shape::na>(spin, bra.a);
            const RowsOfB of_b = this->template density<Shape::nb>(spin, bra.b);
            up_to(Loops::template last<Loops::axes_at_once - 1>(), [&](int axis) HAYATE_LAMBDA {
                add_rows<true>(bra.a, bra.b, First + axis, spin, integrals.of[axis], of_b.at);
                add_rows<false>(bra.b, bra.a, First + axis, spin, integrals.of[axis], of_a.at);
            });
        }
    }

    /// Calls use(row, side, the sum for each operator) for one of the bra's shells, with the density's rows of the
    /// other: K_ac += (ab|cd) D_bd and K_ad += (ab|cd) D_bc, or the same with a and b swapped.
    template <bool OfA, class Use>
    HAYATE_INLINE static void contract(const ByOperator& integrals, const T* density, Use&& use) {
        constexpr int own = OfA ? Shape::na : Shape::nb, others = Shape::size / own;
        up_to(Loops::template last<2 * own - 1>(), [&](int place) HAYATE_LAMBDA {
            const int i = place / 2, side = place % 2;
            T sums[3] = {};
            up_to(Int<others - 1>{}, [&](int j) HAYATE_LAMBDA {
                const int n = OfA ? i * Shape::nb + j : j * Shape::nb + i;
                up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA { sums[p] += integrals[p][n] * density[2 * j + 1 - side]; });
            });
            use(i, side, sums);
        });
    }

    template <bool OfA>
    HAYATE_INLINE void add_rows(int shell, int other, int x, int spin, const ByOperator& integrals, const T* density) {
        const int atom = work_.pairs.shells[shell].atom, other_atom = work_.pairs.shells[other].atom;
        const int first = work_.pairs.shells[shell].first;
        if (target_.kind == ExchangeDerivatives::Kind::magnetic)
            return add_to_fields<OfA>(first, x, spin, integrals, density);
        // The four centres' derivatives add up to nothing.
        const auto slopes = columns_.slopes(atom, other_atom, x, spin);
        contract<OfA>(integrals, density, [&](int i, int side, const T* by) HAYATE_LAMBDA {
            const T by_bra = by[Operators::by_bra], by_b = by[Operators::by_b], by_d = by[Operators::by_d];
            const T by_other = atom == other_atom ? T{} : OfA ? by_b : by_bra - by_b;
            const int function = loop_.function_of(side);
            slopes.add(Mover::row, first + i, side, function, by_bra - by_other);
            slopes.add(Mover::c, first + i, side, function, -by_bra - by_d);
            slopes.add(Mover::d, first + i, side, function, by_d);
            if (atom != other_atom) slopes.add(Mover::other, first + i, side, function, by_other);
        });
    }

    /// Without the phases that depend on the origin, a field gives the integrals of K_ac the factor
    ///
    ///     ½ [(A - B) × (r₁ - A) + (D - C) × (r₂ - A) + (B - A) × (D - A)].
    ///
    /// For K_ad, C and D change places, and for the rows of b, A and B do. So the moments on one axis serve the fields
    /// along the other two.
    template <bool OfA>
    HAYATE_INLINE void add_to_fields(int first, int x, int spin, const ByOperator& integrals, const T* density) {
        const PrimitiveQuartet<T>& quartet = loop_.quartet();
        const int y = (x + 1) % 3, z = (x + 2) % 3;
        const auto along_y = columns_.slopes(0, 0, y, spin), along_z = columns_.slopes(0, 0, z, spin);
        contract<OfA>(integrals, density, [&](int i, int side, const T* moments) HAYATE_LAMBDA {
            const T plain = moments[Operators::plain];
            const bool swaps_ket = OfA == (side == 1);
            // r₁ - C and r₂ - A where the ket's shells have changed places, and else r₁ - D and A - r₂
            T of_bra = moments[Operators::first_moment] + quartet.ac[x] * plain;
            T of_ket = moments[Operators::second_moment] - quartet.ac[x] * plain;
            if (!swaps_ket) {
                of_bra += quartet.cd[x] * plain;
                of_ket = -of_ket;
            }
            constexpr RealOf<T> half = OfA ? 0.5 : -0.5;
            const int function = loop_.function_of(side);
            along_y.add(Mover::row, first + i, side, function,
                        half * (quartet.ab[z] * of_bra + quartet.cd[z] * of_ket));
            along_z.add(Mover::row, first + i, side, function,
                        -half * (quartet.ab[y] * of_bra + quartet.cd[y] * of_ket));
        });
    }

    const ExchangeDerivatives& target_;
};

template <class Shape, class T, class Columns>
class ExchangeCurvatureWalk : DerivativeWalk<Shape, T, Columns> {
    using Base = DerivativeWalk<Shape, T, Columns>;
    using Base::columns_, Base::work_;
    using Operators = QuartetOperators<T>;

public:
    HAYATE_INLINE ExchangeCurvatureWalk(const ExchangeWork<RealOf<T>>& work, const ExchangeDerivatives& /*target*/,
                                        int tile, int first_lane, int pass, Columns& columns)
        : Base(work, tile, first_lane, pass, columns, 2) {}

    HAYATE_INLINE void add(const Bra& bra, float weight) {
        const int a = work_.pairs.shells[bra.a].atom, b = work_.pairs.shells[bra.b].atom;
        if (a != a_ || b != b_) flush();
        a_ = a;
        b_ = b;
        this->start(bra);
        T gamma[Shape::size] = {};
        HAYATE_KEEP_LOOP
        for (int spin = 0; spin < work_.batch_size; ++spin) {
            const auto of_a = this->template density<Shape::na>(spin, bra.a);
            const auto of_b = this->template density<Shape::nb>(spin, bra.b);
            add_pair_density<Shape>(of_a.at, of_b.at, gamma, std::make_integer_sequence<int, Shape::size>{});
        }
        this->for_each_root(bra, weight, true, [&](const Operators& operators, const Root<T>& root) HAYATE_LAMBDA {
            sums_.template add<Shape>(operators, root, gamma);
        });
    }

    HAYATE_INLINE void finish() {
        if (a_ < 0) return;
        flush();
        up_to(Int<8>{}, [&](int xy) HAYATE_LAMBDA { columns_.add_curvature_of_kets(xy / 3, xy % 3, of_kets_[xy]); });
    }

private:
    /// Hands on what the last two atoms of the bras have collected.
    HAYATE_INLINE void flush() {
        if (a_ < 0) return;
        up_to(Int<8>{}, [&](int xy) HAYATE_LAMBDA {
            constexpr int bra = Operators::by_bra, b = Operators::by_b, d = Operators::by_d;
            const int x = xy / 3, y = xy % 3;
            const auto sum = [&](int p, int q) HAYATE_LAMBDA { return sums_(p, x, q, y); };
            T ac = -sum(bra, bra) - sum(bra, d), ad = sum(bra, d);
            of_kets_[xy] -= sum(bra, d) + sum(d, d);
            if (a_ != b_) {
                const T bc = -sum(b, bra) - sum(b, d), bd = sum(b, d);
                columns_.add_curvature(b_, x, 0, y, bc);
                columns_.add_curvature(b_, x, 1, y, bd);
                columns_.add_curvature_of_bra(a_, x, b_, y, sum(bra, b) - sum(b, b));
                ac -= bc;
                ad -= bd;
            }
            columns_.add_curvature(a_, x, 0, y, ac);
            columns_.add_curvature(a_, x, 1, y, ad);
        });
        sums_ = {};
    }

    int a_ = -1, b_ = -1;  ///< atoms
    QuartetCurvatures<T> sums_{};
    T of_kets_[9] = {};
};

}  // namespace hayate
