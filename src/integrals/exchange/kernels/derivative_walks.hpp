// The twins of ExchangeWalk that differentiate K once, and the exchange energy twice.
#pragma once

#include "integrals/exchange/derivatives.hpp"
#include "integrals/exchange/kernels/quartet_derivatives.hpp"
#include "integrals/exchange/kernels/quartet_loop.hpp"

namespace hayate {

/// `Columns` has open(), density() and from_c() as for ExchangeWalk, and for all its lanes:
///     bool moves(), whether any of the kets' atoms is displaced;
///     void add_slope(Mover, the row's atom, axis, spin, row, side, function, T);
///     void add_slope_by(atom, axis, spin, row, side, function, T);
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

    /// Calls body(root) with the derivatives by the centres, or else with the electrons' moments.
    template <int Order, class Body>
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
                body(DifferentiatedRoot<Shape, Order, T>(operators, root));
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
        const CartesianShell &a = work_.pairs.shells[bra.a], &b = work_.pairs.shells[bra.b];
        if (!columns_.moves() && !target_.slopes.moves(a.atom) && !target_.slopes.moves(b.atom)) return;
        const bool is_magnetic = target_.kind == ExchangeDerivatives::Kind::magnetic;
        this->start(bra);
        QuartetFirstDerivatives<Shape, T> integrals{};
        this->template for_each_root<1>(bra, weight, !is_magnetic,
                                        [&](const auto& root) HAYATE_LAMBDA { integrals.add(root); });
        if (is_magnetic) take_london_factors(integrals);
        HAYATE_KEEP_LOOP
        for (int spin = 0; spin < work_.batch_size; ++spin) {
            const Block density{this->template density<Shape::na>(spin, bra.a),
                                this->template density<Shape::nb>(spin, bra.b)};
            up_to(last_axis(), [&](int x) HAYATE_LAMBDA {
                if (is_magnetic) {
                    const Block field = contracted(integrals.of[x][0], integrals.of[x][1], -1, density);
                    add_to_rows<Shape::na>(a, x, spin, field.of_a);
                    add_to_rows<Shape::nb>(b, x, spin, field.of_b);
                    return;
                }
                Block slopes[3];
                up_to(last_axis(), [&](int p) HAYATE_LAMBDA {
                    slopes[p] = contracted(integrals.of[x][p], integrals.of[x][p], 1, density);
                });
                add_to_atoms<true>(a, b.atom, x, spin, slopes);
                add_to_atoms<false>(b, a.atom, x, spin, slopes);
            });
        }
    }

    HAYATE_INLINE void finish() {}

private:
    struct Block {
        RowsOfA of_a;
        RowsOfB of_b;
    };

    /// A loop keeps a large class's code short.
    HAYATE_INLINE static auto last_axis() {
        if constexpr (Shape::size <= DifferentiatedRoot<Shape, 1, T>::most_unrolled) {
            return Int<2>{};
        } else {
            return 2;
        }
    }

    /// K_ac += f D_bd, K_ad += g D_bc, K_bc += sign g D_ad and K_bd += sign f D_ac.
    [[nodiscard]] HAYATE_INLINE static Block contracted(const T* f, const T* g, RealOf<T> sign, const Block& density) {
        Block exchange{};
        for (int i = 0; i < Shape::na; ++i) {
            const T ac = sign * density.of_a.at[2 * i], ad = sign * density.of_a.at[2 * i + 1];
            for (int j = 0; j < Shape::nb; ++j) {
                const int n = i * Shape::nb + j;
                exchange.of_a.at[2 * i] += f[n] * density.of_b.at[2 * j + 1];
                exchange.of_a.at[2 * i + 1] += g[n] * density.of_b.at[2 * j];
                exchange.of_b.at[2 * j] += g[n] * ad;
                exchange.of_b.at[2 * j + 1] += f[n] * ac;
            }
        }
        return exchange;
    }

    /// Replaces the moments by what a field along each axis gives the integrals of K_ac and of K_ad. Those are, without
    /// the phases that depend on the origin,
    ///
    ///     ½ [(A - B) × (r₁ - A) + (D - C) × (r₂ - A) + (B - A) × (D - A)],
    ///
    /// and the same with C and D swapped.
    HAYATE_INLINE void take_london_factors(QuartetFirstDerivatives<Shape, T>& integrals) const {
        const PrimitiveQuartet<T>& quartet = loop_.quartet();
        const auto cross = [](const auto* u, const T* v, int x) HAYATE_LAMBDA {
            return RealOf<T>(0.5) * (u[(x + 1) % 3] * v[(x + 2) % 3] - u[(x + 2) % 3] * v[(x + 1) % 3]);
        };
        for (int n = 0; n < Shape::size; ++n) {
            const T plain = integrals.of[0][Operators::plain][n];
            T first[3], second[3];  // r₁ - C, and r₂ - A
            up_to(Int<2>{}, [&](int x) HAYATE_LAMBDA {
                first[x] = integrals.of[x][Operators::first_moment][n] + quartet.ac[x] * plain;
                second[x] = integrals.of[x][Operators::second_moment][n] - quartet.ac[x] * plain;
            });
            up_to(Int<2>{}, [&](int x) HAYATE_LAMBDA {
                const T of_bra = cross(quartet.ab, first, x), of_ket = cross(quartet.cd, second, x);
                integrals.of[x][0][n] = of_bra - of_ket + cross(quartet.ab, quartet.cd, x) * plain;
                integrals.of[x][1][n] = of_bra + of_ket;
            });
        }
    }

    template <int Count, class Rows>
    HAYATE_INLINE void add_to_rows(const CartesianShell& shell, int x, int spin, const Rows& rows) {
        loop_.template for_each_element<Count>(shell.first, [&](int i, auto... where) HAYATE_LAMBDA {
            columns_.add_slope(Mover::row, shell.atom, x, spin, where..., rows.at[i]);
        });
    }

    /// The four centres' derivatives add up to nothing.
    template <bool OfA>
    HAYATE_INLINE void add_to_atoms(const CartesianShell& shell, int other_atom, int x, int spin, const Block* slopes) {
        constexpr int sides = 2;
        const bool is_one_centre = shell.atom == other_atom;
        for (int i = 0; i < sides * (OfA ? Shape::na : Shape::nb); ++i) {
            const auto by = [&](int p) HAYATE_LAMBDA { return OfA ? slopes[p].of_a.at[i] : slopes[p].of_b.at[i]; };
            const T by_bra = by(Operators::by_bra), by_b = by(Operators::by_b), by_d = by(Operators::by_d);
            const T by_other = is_one_centre ? T{} : OfA ? by_b : by_bra - by_b;
            const int row = shell.first + i / sides, side = i % sides, function = loop_.function_of(side);
            columns_.add_slope(Mover::row, shell.atom, x, spin, row, side, function, by_bra - by_other);
            columns_.add_slope(Mover::c, shell.atom, x, spin, row, side, function, -by_bra - by_d);
            columns_.add_slope(Mover::d, shell.atom, x, spin, row, side, function, by_d);
            if (!is_one_centre) columns_.add_slope_by(other_atom, x, spin, row, side, function, by_other);
        }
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
        this->template for_each_root<2>(bra, weight, true,
                                        [&](const auto& root) HAYATE_LAMBDA { sums_.add(root, gamma); });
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
