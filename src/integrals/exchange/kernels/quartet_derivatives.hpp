// The first and second derivatives of a quartet's factors, for a ket that goes by passes.
//
// As in quartet_gradient.hpp, no power is ever raised. At a root, moving a centre multiplies an axis's factor by a
// constant and shifts the means of the four coordinates. So it acts as an operator
//
//     L = g + Σ_s c_s ∂_s,    ∂_a f(i, j, k, l) = i f(i - 1, j, k, l),
//
// and two of them act as L_p L_q + ∂g_q / ∂p. Multiplying by an electron's coordinate has the same form.
#pragma once

#include "integrals/exchange/kernels/quartet_gradient.hpp"

namespace hayate {

template <class T>
struct AxisOperator {
    T constant[3];  ///< g, on each axis
    T a, b, c, d;

    [[nodiscard]] HAYATE_INLINE T of_ket(int side) const { return side == 0 ? c : d; }
};

/// The place of two of the three operators, or of two axes, in a symmetric matrix.
HAYATE_INLINE constexpr int pair_place(int p, int q) { return p < q ? q * (q + 1) / 2 + p : p * (p + 1) / 2 + q; }

template <class Body>
HAYATE_INLINE void for_each_pair_of_three(Body&& body) {
    up_to(Int<2>{}, [&](auto p) HAYATE_LAMBDA { up_to(p, [&](auto q) HAYATE_LAMBDA { body(p, q); }); });
}

template <class T>
struct QuartetOperators {
    /// The derivatives by A and B together, by B, and by D.
    static constexpr int by_bra = 0, by_b = 1, by_d = 2;
    /// The factors x₁ - A, x₂ - C and 1.
    static constexpr int first_moment = 0, second_moment = 1, plain = 2;

    AxisOperator<T> of[3];
    T curvatures[6];  ///< ∂g_q / ∂p

    /// `reduced_ab` and `reduced_cd` are the products' αβ / (α + β).
    HAYATE_INLINE void set_derivatives(const PrimitiveQuartet<T>& quartet, RealOf<T> reduced_ab, T reduced_cd,
                                       const Root<T>& root) {
        using Real = RealOf<T>;
        const T toward_b = Math<T>::splat(quartet.toward_b), toward_d = quartet.toward_d, one = Math<T>::splat(1);
        const T of_bra = toward_b * (one - root.bra_pull), of_ket = toward_d * (one - root.ket_pull);
        of[by_bra] = {{}, -root.bra_pull, -root.bra_pull, root.ket_pull, root.ket_pull};
        of[by_b] = {{}, of_bra, of_bra - one, toward_b * root.ket_pull, toward_b * root.ket_pull};
        of[by_d] = {{}, toward_d * root.bra_pull, toward_d * root.bra_pull, of_ket, of_ket - one};
        const T stiffness = Real(-2) * root.u, shifts_of_r[3] = {one, toward_b, -toward_d};
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA {
            const T pull = stiffness * root.r[x];
            of[by_bra].constant[x] = pull;
            of[by_b].constant[x] = toward_b * pull + 2 * reduced_ab * quartet.ab[x];
            of[by_d].constant[x] = Real(2) * reduced_cd * quartet.cd[x] - toward_d * pull;
        });
        for_each_pair_of_three([&](int p, int q) HAYATE_LAMBDA {
            curvatures[pair_place(p, q)] = stiffness * shifts_of_r[p] * shifts_of_r[q];
        });
        curvatures[pair_place(by_b, by_b)] -= 2 * reduced_ab;
        curvatures[pair_place(by_d, by_d)] -= Real(2) * reduced_cd;
    }

    /// For a Gaussian distribution, ⟨x f⟩ = ⟨x⟩ ⟨f⟩ + Σ cov(x, y) ⟨∂f / ∂y⟩.
    HAYATE_INLINE void set_moments(const Root<T>& root) {
        const RysCoefficients<T>& spread = root.spread;
        of[first_moment] = {{}, spread.bra, spread.bra, spread.both, spread.both};
        of[second_moment] = {{}, spread.both, spread.both, spread.ket, spread.ket};
        of[plain] = {{}, T{}, T{}, T{}, T{}};
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA {
            of[first_moment].constant[x] = root.axes[x].from_a;
            of[second_moment].constant[x] = root.axes[x].from_c;
            of[plain].constant[x] = Math<T>::splat(1);
        });
    }
};

/// One axis's factors, and what each operator makes of them, and with `Order` 2 each two operators.
template <class Shape, int Order, class T>
struct DifferentiatedAxis {
    static constexpr int size = Shape::factors;

    T plain[size], first[3][size], second[Order == 2 ? 6 : 1][size];

    HAYATE_INLINE void set(const QuartetOperators<T>& operators, const Root<T>& root, int x) {
        axis_factors<Shape>(root.spread, root.axes[x], root.weights[x], plain);
        up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA { apply_to_bra(operators.of[p], x, plain, first[p]); });
        if constexpr (Order == 2) {
            for_each_pair_of_three([&](int p, int q) HAYATE_LAMBDA {
                apply_to_bra(operators.of[p], x, first[q], second[pair_place(p, q)]);
                add(operators.curvatures[pair_place(p, q)], plain, second[pair_place(p, q)]);
            });
        }
        HAYATE_KEEP_LOOP
        for (int side = 0; side < 2; ++side) {
            QuartetAxis<T> axis = root.axes[x];
            const int power = lower(axis, side);
            if (power == 0) continue;
            T lowered[size];
            axis_factors<Shape>(root.spread, axis, RealOf<T>(power) * root.weights[x], lowered);
            up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA { add(operators.of[p].of_ket(side), lowered, first[p]); });
            if constexpr (Order == 2) {
                add_mixed(operators, x, side, lowered);
                add_twice_lowered(operators, root.spread, axis, RealOf<T>(power) * root.weights[x], side);
            }
        }
    }

private:
    /// Returns the power before.
    HAYATE_INLINE static int lower(QuartetAxis<T>& axis, int side) {
        return side == 0 ? axis.c_power-- : axis.d_power--;
    }

    HAYATE_INLINE static void add(T factor, const T* factors, T* sums) {
        up_to(Int<size - 1>{}, [&](int n) HAYATE_LAMBDA { sums[n] += factor * factors[n]; });
    }

    /// g + c_a ∂_a + c_b ∂_b
    HAYATE_INLINE static void apply_to_bra(const AxisOperator<T>& of, int x, const T* factors, T* result) {
        up_to(Int<size - 1>{}, [&](auto place) HAYATE_LAMBDA {
            constexpr int n = decltype(place)::value, i = n / (Shape::b + 1), j = n % (Shape::b + 1);
            result[n] = of.constant[x] * factors[n];
            if constexpr (i > 0) result[n] += (RealOf<T>(i) * of.a) * factors[Shape::place(i - 1, j, 0, 0)];
            if constexpr (j > 0) result[n] += (RealOf<T>(j) * of.b) * factors[Shape::place(i, j - 1, 0, 0)];
        });
    }

    /// One operator acts on the bra, and the other has lowered a side of the ket.
    HAYATE_INLINE void add_mixed(const QuartetOperators<T>& operators, int x, int side, const T* lowered) {
        up_to(Int<2>{}, [&](int q) HAYATE_LAMBDA {
            T moved[size];
            apply_to_bra(operators.of[q], x, lowered, moved);
            up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA {
                add(RealOf<T>(p == q ? 2 : 1) * operators.of[p].of_ket(side), moved, second[pair_place(p, q)]);
            });
        });
    }

    HAYATE_INLINE void add_twice_lowered(const QuartetOperators<T>& operators, const RysCoefficients<T>& spread,
                                         const QuartetAxis<T>& once, T weight, int side) {
        HAYATE_KEEP_LOOP
        for (int other = side; other < 2; ++other) {
            QuartetAxis<T> axis = once;
            const int power = lower(axis, other);
            if (power == 0) continue;
            T lowered[size];
            axis_factors<Shape>(spread, axis, RealOf<T>(other == side ? 0.5 : 1) * RealOf<T>(power) * weight, lowered);
            for_each_pair_of_three([&](int p, int q) HAYATE_LAMBDA {
                const AxisOperator<T>&of_p = operators.of[p], &of_q = operators.of[q];
                add(of_p.of_ket(side) * of_q.of_ket(other) + of_p.of_ket(other) * of_q.of_ket(side), lowered,
                    second[pair_place(p, q)]);
            });
        }
    }
};

template <class Shape, int Order, class T>
struct DifferentiatedRoot {
    using Axis = DifferentiatedAxis<Shape, Order, T>;

    Axis axes[3];

    HAYATE_INLINE DifferentiatedRoot(const QuartetOperators<T>& operators, const Root<T>& root) {
        up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA { axes[x].set(operators, root, x); });
    }

    /// Calls body(an integral's number, the places of its factors on the axis X, and on the next two).
    template <int X, class Body>
    HAYATE_INLINE static void for_each_integral(Body&& body) {
        if constexpr (Shape::size <= most_unrolled) {
            up_to(Int<Shape::size - 1>{}, [&](auto number) HAYATE_LAMBDA {
                constexpr int n = decltype(number)::value;
                body(n, Int<place_on<Shape>(X, n)>::value, Int<place_on<Shape>(X + 1, n)>::value,
                     Int<place_on<Shape>(X + 2, n)>::value);
            });
        } else {
            HAYATE_KEEP_LOOP
            for (int i = 0; i < Shape::na; ++i) {
                const Monomial of_a = monomial(Shape::a, i);
                const int rows[3] = {of_a.x * (Shape::b + 1), of_a.y * (Shape::b + 1), of_a.z * (Shape::b + 1)};
                up_to(Int<Shape::nb - 1>{}, [&](auto j) HAYATE_LAMBDA {
                    constexpr Monomial of_b = monomial(Shape::b, decltype(j)::value);
                    constexpr int columns[3] = {of_b.x, of_b.y, of_b.z};
                    body(i * Shape::nb + j, rows[X] + columns[X], rows[(X + 1) % 3] + columns[(X + 1) % 3],
                         rows[(X + 2) % 3] + columns[(X + 2) % 3]);
                });
            }
        }
    }

    /// Larger classes do not fit the registers anyway, and would take long to compile.
    static constexpr int most_unrolled = 18;
};

/// What each operator on each axis makes of a pass's integrals.
template <class Shape, class T>
struct QuartetFirstDerivatives {
    T of[3][3][Shape::size];  ///< by axis and operator

    HAYATE_INLINE void add(const DifferentiatedRoot<Shape, 1, T>& root) {
        up_to(Int<2>{}, [&](auto axis) HAYATE_LAMBDA {
            constexpr int x = decltype(axis)::value;
            root.template for_each_integral<x>([&](int n, int i, int j, int k) HAYATE_LAMBDA {
                const T others = root.axes[(x + 1) % 3].plain[j] * root.axes[(x + 2) % 3].plain[k];
                up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA { of[x][p][n] += root.axes[x].first[p][i] * others; });
            });
        });
    }
};

/// The second derivatives of Σ Γ (ab|cd).
template <class T>
struct QuartetCurvatures {
    T on_one_axis[3][6];
    T with_next_axis[3][3][3];

    /// For the operator p on the axis x, and q on y.
    [[nodiscard]] HAYATE_INLINE T operator()(int p, int x, int q, int y) const {
        if (x == y) return on_one_axis[x][pair_place(p, q)];
        return y == (x + 1) % 3 ? with_next_axis[x][p][q] : with_next_axis[y][q][p];
    }

    template <class Shape>
    HAYATE_INLINE void add(const DifferentiatedRoot<Shape, 2, T>& root, const T* gamma) {
        up_to(Int<2>{}, [&](auto axis) HAYATE_LAMBDA {
            constexpr int x = decltype(axis)::value;
            const auto &own = root.axes[x], &next = root.axes[(x + 1) % 3], &last = root.axes[(x + 2) % 3];
            T cofactors[4][Shape::factors] = {};  // with each operator on the next axis, and with none
            root.template for_each_integral<x>([&](int n, int i, int j, int k) HAYATE_LAMBDA {
                const T rest = gamma[n] * last.plain[k];
                up_to(Int<2>{}, [&](int q) HAYATE_LAMBDA { cofactors[q][i] += rest * next.first[q][j]; });
                cofactors[3][i] += rest * next.plain[j];
            });
            constexpr auto places = std::make_integer_sequence<int, Shape::factors>{};
            up_to(Int<5>{},
                  [&](int pq) HAYATE_LAMBDA { on_one_axis[x][pq] += inner(cofactors[3], own.second[pq], places); });
            up_to(Int<8>{}, [&](int pq) HAYATE_LAMBDA {
                with_next_axis[x][pq / 3][pq % 3] += inner(own.first[pq / 3], cofactors[pq % 3], places);
            });
        });
    }
};

}  // namespace hayate
