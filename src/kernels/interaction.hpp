// The Coulomb potential of one Hermite distribution (the ket) on the Hermite Gaussians of another (the bra):
//
//     potential[tuv] += Σ density[t'u'v'] (d/dR)^(t+t', u+u', v+v') erf(√α R) / R,     1/α = 1/p + 1/q.
//
// R is the bra's centre less the ket's. The density carries the sign (-1)^(t'+u'+v').
#pragma once

#include "kernels/hermite.hpp"
#include "kernels/quad_arithmetic.hpp"
#include "kernels/tables.hpp"

namespace hayate {

/// Two pairs up to f-f have a kernel that is unrolled in both. If either is higher, the kernel is the bra's alone and
/// loops over the ket. That keeps the build short, and the bra's sums in registers.
inline constexpr int most_l_unrolled = 6;

template <class T>
struct Separation {
    T r[3];
    T inverse_alpha;

    [[nodiscard]] HAYATE_INLINE T squared() const { return r[0] * r[0] + r[1] * r[1] + r[2] * r[2]; }

    /// √α, lowered where needed so that αR² stays within a table. That far out the potential does not depend on α.
    [[nodiscard]] HAYATE_INLINE T sqrt_alpha(int last_t) const {
        return Math<T>::inverse_sqrt(Math<T>::max(inverse_alpha, squared() * RealOf<T>(1.0 / last_t)));
    }
};

/// g[n] = (1/R d/dR)^n erf(√α R) / R.
template <int L, class T>
HAYATE_INLINE void radial_derivatives(const Separation<T>& apart, const Quad<RealOf<T>>* tables, T* g) {
    using Real = RealOf<T>;
    constexpr Table<Real> table = boys_table<Real>(L);
    const T r2 = apart.squared();
    if (Math<T>::all_greater(r2, apart.inverse_alpha * Real(table.last_t))) {
        g[0] = Math<T>::inverse_sqrt(r2);
        const T inverse_r2 = g[0] * g[0];
        up_to(Int<L - 1>{}, [&](auto n) HAYATE_LAMBDA { g[n + 1] = g[n] * (inverse_r2 * Real(-2 * n - 1)); });
        return;
    }
    T scale = apart.sqrt_alpha(table.last_t);
    const T alpha = scale * scale;
    const T t = alpha * r2;
    g[L] = TablePlace<T>(t).read(tables, table, 0);
    if constexpr (L > 0) {
        // F_n = (2T F_n+1 + exp(-T)) / (2n + 1), with the tables' 2/√π as a shift of the exponent.
        const T half_exp = Math<T>::exp2(t * Real(-std::numbers::log2e) - Real(0.825748064736159399));
        up_to(Int<L - 1>{}, [&](auto i) HAYATE_LAMBDA {
            constexpr int n = L - 1 - decltype(i)::value;
            g[n] = (t * g[n + 1] + half_exp) * Real(2.0 / (2 * n + 1));
        });
    }
    up_to(Int<L>{}, [&](auto n) HAYATE_LAMBDA {
        g[n] *= scale;
        scale *= alpha * Real(-2);
    });
}

/// Differentiates the radial derivatives g[0..Order] along one axis, and calls body(t, g') for t = 0..Order, where
/// g'[n] = (d/dx)^t g[n].
template <int Order, class T, class Body>
HAYATE_INLINE void differentiate(Int<Order> order, const T* g, T x, Body&& body) {
    T d[Order + 1][Order + 1];
    up_to(order, [&](auto t) HAYATE_LAMBDA {
        up_to(order - t, [&](auto n) HAYATE_LAMBDA {
            constexpr int k = decltype(t)::value;
            if constexpr (k == 0) d[k][n] = g[n];
            if constexpr (k == 1) d[k][n] = x * d[k - 1][n + 1];
            if constexpr (k >= 2) d[k][n] = x * d[k - 1][n + 1] + RealOf<T>(k - 1) * d[k - 2][n + 1];
        });
        body(t, d[t]);
    });
}

/// The ways to split a derivative between a bra's Hermite Gaussian and a ket's.
struct Splits {
    int count = 0;
    int bra[hermite_count(max_boys_order / 2)] = {}, ket[hermite_count(max_boys_order / 2)] = {};
};

constexpr Splits splits_of(int bra, int ket, Monomial derivative) {
    Splits splits;
    for (int t = 0; t <= derivative.x; ++t) {
        for (int u = 0; u <= derivative.y; ++u) {
            for (int v = 0; v <= derivative.z && t + u + v <= bra; ++v) {
                const Monomial rest{derivative.x - t, derivative.y - u, derivative.z - v};
                if (rest.x + rest.y + rest.z > ket) continue;
                splits.bra[splits.count] = hermite_index(bra, t, u, v);
                splits.ket[splits.count++] = hermite_index(ket, rest.x, rest.y, rest.z);
            }
        }
    }
    return splits;
}

/// Adds one derivative of the potential in all its splits. This and add_scaled() are the innermost loops, and as fold
/// expressions they compile faster than as lambdas.
template <int Bra, int Ket, int X, int Y, int Z, class T, class Density, class Potential, int... I>
HAYATE_INLINE void distribute(T derivative, const Density& density, Potential* potential,
                              std::integer_sequence<int, I...> /*splits*/) {
    constexpr Splits splits = splits_of(Bra, Ket, {X, Y, Z});
    ((potential[Int<splits.bra[I]>::value] += derivative * density[Int<splits.ket[I]>::value]), ...);
}

/// McMurchie and Davidson, J. Comput. Phys. 26, 218 (1978). The elements of the density and of the potential are
/// numbers, or quads for four densities.
template <int Bra, int Ket, class T, class Density, class Potential>
HAYATE_INLINE void add_by_boys(const Separation<T>& apart, const Density& density, const Quad<RealOf<T>>* tables,
                               Potential* potential) {
    constexpr int l = Bra + Ket;
    T g[l + 1];
    radial_derivatives<l>(apart, tables, g);
    differentiate(Int<l>{}, g, apart.r[0], [&](auto t, const T* gx) HAYATE_LAMBDA {
        differentiate(Int<l>{} - t, gx, apart.r[1], [&](auto u, const T* gy) HAYATE_LAMBDA {
            differentiate(Int<l>{} - t - u, gy, apart.r[2], [&](auto v, const T* gz) HAYATE_LAMBDA {
                constexpr Monomial m{decltype(t)::value, decltype(u)::value, decltype(v)::value};
                distribute<Bra, Ket, m.x, m.y, m.z>(gz[0], density, potential,
                                                    std::make_integer_sequence<int, splits_of(Bra, Ket, m).count>{});
            });
        });
    });
}

template <class Factor, class T, int... I>
HAYATE_INLINE void add_scaled(std::integer_sequence<int, I...> /*indices*/, Factor factor, const T* x, T* y) {
    ((y[I] += factor * x[I]), ...);
}

/// y[0..last] += factor × x[0..last]
template <int Last, class Factor, class T>
HAYATE_INLINE void add_scaled(Int<Last> /*last*/, Factor factor, const T* x, T* y) {
    add_scaled(std::make_integer_sequence<int, Last + 1>{}, factor, x, y);
}

template <class Body, int... I>
HAYATE_INLINE void unroll_until(int last, Body&& body, std::integer_sequence<int, I...> /*indices*/) {
    void(((body(Int<I>{}), I < last) && ...));
}

/// As up_to() over the orders of a ket, but the body gets constants even if the last is none.
template <class Last, class Body>
HAYATE_INLINE void for_each_order(Last last, Body&& body) {
    if constexpr (std::is_same_v<Last, int>) {
        unroll_until(last, body, std::make_integer_sequence<int, max_pair_l + 1>{});
    } else {
        up_to(last, body);
    }
}

/// Gauss-Rys quadrature (Dupuis, Rys and King, J. Chem. Phys. 65, 111, 1976) makes the potential a sum of Gaussians.
/// Each is a product over x, y and z, so the ket is summed one axis at a time.
template <int Bra, class Ket, class T>
HAYATE_INLINE void add_by_rys(Int<Bra> bra, Ket ket, const Separation<T>& apart, const RealOf<T>* density,
                              const Quad<RealOf<T>>* tables, T* potential) {
    using Real = RealOf<T>;
    constexpr int most_l = Bra + at_most<Ket, max_pair_l>;
    const int roots = (bra + ket) / 2 + 1;
    const Table<Real> table = rys_table<Real>(roots);
    const T sqrt_alpha = apart.sqrt_alpha(table.last_t);
    const T alpha = sqrt_alpha * sqrt_alpha;
    const TablePlace<T> place(alpha * apart.squared());
    const T one = Math<T>::splat(1);

    HAYATE_KEEP_LOOP
    for (int root = 0; root < roots; ++root) {
        const T minus_two_s = alpha * Real(-2) * place.read(tables, table, 2 * root);
        const T weight = sqrt_alpha * place.read(tables, table, 2 * root + 1);
        T hx[most_l + 1], hy[most_l + 1], hz[most_l + 1];
        gaussian_derivatives(bra + ket, minus_two_s, apart.r[0], one, hx);
        gaussian_derivatives(bra + ket, minus_two_s, apart.r[1], one, hy);
        gaussian_derivatives(Int<most_l>{}, minus_two_s, apart.r[2], weight, hz);
        const Real* next_density = density;
        up_to(ket, [&](auto kt) HAYATE_LAMBDA {
            T plane[cartesian_count(Bra)] = {};
            up_to(ket - kt, [&](auto ku) HAYATE_LAMBDA {
                T line[Bra + 1] = {};
                for_each_order(ket - kt - ku,
                               [&](auto kv) HAYATE_LAMBDA { add_scaled(bra, *next_density++, hz + kv, line); });
                up_to(bra, [&](auto u) HAYATE_LAMBDA {
                    add_scaled(bra - u, hy[u + ku], line, plane + plane_index(bra, u, 0));
                });
            });
            up_to(bra, [&](auto t) HAYATE_LAMBDA {
                up_to(bra - t, [&](auto u) HAYATE_LAMBDA {
                    add_scaled(bra - t - u, hx[t + kt], plane + plane_index(bra, u, 0),
                               potential + hermite_index(bra, t, u, 0));
                });
            });
        });
    }
}

template <int Bra, class Ket, class T>
HAYATE_INLINE void add_potential(Int<Bra> bra, Ket ket, const Separation<T>& apart, const RealOf<T>* density,
                                 const Quad<RealOf<T>>* tables, T* potential) {
    if constexpr (!std::is_same_v<Ket, int> && Bra + at_most<Ket, max_pair_l> <= max_boys_order) {
        add_by_boys<Bra, Ket::value>(apart, density, tables, potential);
    } else {
        add_by_rys(bra, ket, apart, density, tables, potential);
    }
}

/// The floating-point operations of one add_potential(), counted from the formulas above.
constexpr double interaction_flops(int bra, int ket) {
    const int l = bra + ket;
    constexpr int distance = 12;
    if (l <= max_boys_order) {
        const int recurrence = hermite_count(l) * (l + 4) / 4 - (l + 1);
        return distance + 2 * l + 2 * recurrence + 2 * hermite_count(bra) * hermite_count(ket);
    }
    const int sums =
        hermite_count(ket) * (bra + 1) + cartesian_count(ket) * cartesian_count(bra) + (ket + 1) * hermite_count(bra);
    const int roots = l / 2 + 1;
    return distance + roots * (14 + 10 * l + 2 * sums);
}

/// Calls body(bra, ket) with Ints, but with an int for the ket unless the class is unrolled in both.
template <int Index = 0, class Body>
void with_class(int bra, int ket, Body&& body) {
    constexpr int side = most_l_unrolled + 1;
    if constexpr (Index == side * side) {
        as_constant<max_bra_l>(bra, [&](auto bra_l) HAYATE_LAMBDA { body(bra_l, ket); });
    } else if (bra == Index / side && ket == Index % side) {
        body(Int<Index / side>{}, Int<Index % side>{});
    } else {
        with_class<Index + 1>(bra, ket, body);
    }
}

}  // namespace hayate
