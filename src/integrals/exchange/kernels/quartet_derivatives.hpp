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

/// How much of a class's code is written out. Only a GPU's registers in single precision repay that in a large class,
/// which takes long to compile.
template <class Shape, class T>
struct Unrolling {
    static constexpr bool in_registers = std::is_same_v<T, float> && Shape::a <= 3;
    static constexpr bool is_unrolled = Shape::size <= 18 || in_registers;
    /// The first derivatives of a larger class fit the registers only axis by axis, each with its own loop over roots.
    static constexpr int axes_at_once = in_registers && Shape::size > 10 ? 1 : 3;

    /// For up_to().
    template <int Last>
    HAYATE_INLINE static auto last() {
        if constexpr (is_unrolled) {
            return Int<Last>{};
        } else {
            return Last;
        }
    }

    /// Calls body(an integral's number, the places of its factors on the axis X, and on the next two).
    template <int X, class Body>
    HAYATE_INLINE static void for_each_integral(Body&& body) {
        if constexpr (is_unrolled) {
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
};

/// Calls body(side, the axis with that side of the ket one power lower, the power before), from `first_side` on.
template <class T, class Body>
HAYATE_INLINE void for_each_lowered(const QuartetAxis<T>& axis, int first_side, Body&& body) {
    HAYATE_KEEP_LOOP
    for (int side = first_side; side < 2; ++side) {
        QuartetAxis<T> lowered = axis;
        const int power = side == 0 ? lowered.c_power-- : lowered.d_power--;
        if (power > 0) body(side, lowered, RealOf<T>(power));
    }
}

/// One axis's factors f, and what each operator makes of them. L = B + c_c ∂_c + c_d ∂_d, where B = g + c_a ∂_a + c_b
/// ∂_b stays within the pass.
template <class Shape, class T>
struct DifferentiatedAxis {
    using Real = RealOf<T>;
    static constexpr int size = Shape::factors;

    T plain[size], first[3][size];

    HAYATE_INLINE void set_plain(const Root<T>& root, int x) {
        axis_factors<Shape>(root.spread, root.axes[x], root.weights[x], plain);
    }

    HAYATE_INLINE void set_first(const QuartetOperators<T>& operators, const Root<T>& root, int x) {
        up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA { apply_to_bra(operators.of[p], x, plain, first[p]); });
        for_each_lowered(root.axes[x], 0, [&](int side, const QuartetAxis<T>& axis, Real power) HAYATE_LAMBDA {
            T lowered[size];
            axis_factors<Shape>(root.spread, axis, power * root.weights[x], lowered);
            up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA {
                const T factor = operators.of[p].of_ket(side);
                up_to(Int<size - 1>{}, [&](int n) HAYATE_LAMBDA { first[p][n] += factor * lowered[n]; });
            });
        });
    }

    /// Adds w · (L_p L_q + ∂g_q / ∂p) f for each two operators, without making those factors. With u = Bᵀ w,
    ///
    ///     w · L_p L_q f = u_p · L_q f + Σ_s c_ps u_q · ∂_s f + Σ_st c_ps c_qt w · ∂_s ∂_t f,    s, t ∈ {c, d}.
    HAYATE_INLINE void add_second(const QuartetOperators<T>& operators, const Root<T>& root, int x, const T* w,
                                  T* sums) const {
        T u[3][size];
        up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA { apply_transposed(operators.of[p], x, w, u[p]); });
        const T undifferentiated = dot(w, plain);
        for_each_pair_of_three([&](int p, int q) HAYATE_LAMBDA {
            sums[pair_place(p, q)] += dot(u[p], first[q]) + operators.curvatures[pair_place(p, q)] * undifferentiated;
        });
        for_each_lowered(root.axes[x], 0, [&](int s, const QuartetAxis<T>& once, Real power) HAYATE_LAMBDA {
            T lowered[size];
            axis_factors<Shape>(root.spread, once, power * root.weights[x], lowered);
            const T with_u[3] = {dot(u[0], lowered), dot(u[1], lowered), dot(u[2], lowered)};
            for_each_pair_of_three(
                [&](int p, int q) HAYATE_LAMBDA { sums[pair_place(p, q)] += operators.of[p].of_ket(s) * with_u[q]; });
            for_each_lowered(once, s, [&](int t, const QuartetAxis<T>& twice, Real next_power) HAYATE_LAMBDA {
                axis_factors<Shape>(root.spread, twice, Real(s == t ? 0.5 : 1) * power * next_power * root.weights[x],
                                    lowered);
                const T with_w = dot(w, lowered);
                for_each_pair_of_three([&](int p, int q) HAYATE_LAMBDA {
                    const AxisOperator<T>&of_p = operators.of[p], &of_q = operators.of[q];
                    sums[pair_place(p, q)] +=
                        (of_p.of_ket(s) * of_q.of_ket(t) + of_p.of_ket(t) * of_q.of_ket(s)) * with_w;
                });
            });
        });
    }

    HAYATE_INLINE static T dot(const T* a, const T* b) { return inner(a, b, std::make_integer_sequence<int, size>{}); }

private:
    /// B
    HAYATE_INLINE static void apply_to_bra(const AxisOperator<T>& of, int x, const T* factors, T* result) {
        up_to(Int<size - 1>{}, [&](auto place) HAYATE_LAMBDA {
            constexpr int n = decltype(place)::value, i = n / (Shape::b + 1), j = n % (Shape::b + 1);
            result[n] = of.constant[x] * factors[n];
            if constexpr (i > 0) result[n] += (Real(i) * of.a) * factors[Shape::place(i - 1, j, 0, 0)];
            if constexpr (j > 0) result[n] += (Real(j) * of.b) * factors[Shape::place(i, j - 1, 0, 0)];
        });
    }

    /// Bᵀ
    HAYATE_INLINE static void apply_transposed(const AxisOperator<T>& of, int x, const T* weights, T* result) {
        up_to(Int<size - 1>{}, [&](auto place) HAYATE_LAMBDA {
            constexpr int n = decltype(place)::value, i = n / (Shape::b + 1), j = n % (Shape::b + 1);
            result[n] = of.constant[x] * weights[n];
            if constexpr (i < Shape::a) result[n] += (Real(i + 1) * of.a) * weights[Shape::place(i + 1, j, 0, 0)];
            if constexpr (j < Shape::b) result[n] += (Real(j + 1) * of.b) * weights[Shape::place(i, j + 1, 0, 0)];
        });
    }
};

/// What each operator makes of a pass's integrals, on some axes from `First` on.
template <class Shape, class T, int First>
struct QuartetFirstDerivatives {
    static constexpr int axes = Unrolling<Shape, T>::axes_at_once;

    T of[axes][3][Shape::size];  ///< by axis and operator

    HAYATE_INLINE void add(const QuartetOperators<T>& operators, const Root<T>& root) {
        DifferentiatedAxis<Shape, T> on[3];
        up_to(Int<2>{}, [&](int x) HAYATE_LAMBDA { on[x].set_plain(root, x); });
        up_to(Int<axes - 1>{}, [&](auto axis) HAYATE_LAMBDA {
            constexpr int x = First + decltype(axis)::value;
            on[x].set_first(operators, root, x);
            Unrolling<Shape, T>::template for_each_integral<x>([&](int n, int i, int j, int k) HAYATE_LAMBDA {
                const T others = on[(x + 1) % 3].plain[j] * on[(x + 2) % 3].plain[k];
                up_to(Int<2>{}, [&](int p) HAYATE_LAMBDA { of[x - First][p][n] += on[x].first[p][i] * others; });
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
    HAYATE_INLINE void add(const QuartetOperators<T>& operators, const Root<T>& root, const T* gamma) {
        using Axis = DifferentiatedAxis<Shape, T>;
        Axis on[3];
        up_to(Int<2>{}, [&](int x) HAYATE_LAMBDA { on[x].set_plain(root, x); });
        on[0].set_first(operators, root, 0);
        up_to(Int<2>{}, [&](auto axis) HAYATE_LAMBDA {
            constexpr int x = decltype(axis)::value;
            if constexpr (x < 2) on[x + 1].set_first(operators, root, x + 1);
            const Axis &own = on[x], &next = on[(x + 1) % 3], &last = on[(x + 2) % 3];
            T cofactors[4][Shape::factors] = {};  // with each operator on the next axis, and with none
            Unrolling<Shape, T>::template for_each_integral<x>([&](int n, int i, int j, int k) HAYATE_LAMBDA {
                const T rest = gamma[n] * last.plain[k];
                up_to(Int<2>{}, [&](int q) HAYATE_LAMBDA { cofactors[q][i] += rest * next.first[q][j]; });
                cofactors[3][i] += rest * next.plain[j];
            });
            up_to(Int<8>{}, [&](int pq) HAYATE_LAMBDA {
                with_next_axis[x][pq / 3][pq % 3] += Axis::dot(own.first[pq / 3], cofactors[pq % 3]);
            });
            own.add_second(operators, root, x, cofactors[3], on_one_axis[x]);
        });
    }
};

}  // namespace hayate
