// A shell's functions at a point with all their derivatives up to an order, in double precision. A function is a
// polynomial times a radial part, and Leibniz's rule joins the derivatives of the two.
#pragma once

#include "grid/kernels/basis_values.hpp"
#include "kernels/interaction.hpp"

namespace hayate {

template <int Order>
struct Derivatives {
    double at[hermite_count(Order)] = {};

    /// Along some axes. A negative one is none.
    [[nodiscard]] HAYATE_INLINE double along(int first, int second = -1, int third = -1) const {
        const auto order = [&](int axis) { return int(first == axis) + int(second == axis) + int(third == axis); };
        return at[hermite_index(Order, order(0), order(1), order(2))];
    }
};

template <int Order>
HAYATE_INLINE Derivatives<Order> radial_part(const GridShell& shell, const RadialTerm<double>* terms, Vec3 r) {
    double g[Order + 1] = {};  // (1/r d/dr)^n
    for (int t = shell.first_term; t < shell.end_term; ++t) {
        double value = terms[t].coefficient.times(exact_exp2(terms[t].exponent.times(squared_norm(r))));
        for (double& sum : g) {
            sum += value;
            value = terms[t].exponent.times(2 * std::numbers::ln2 * value);
        }
    }
    Derivatives<Order> radial;
    constexpr Int<Order> order;
    differentiate(order, g, r.x, [&](auto t, const double* by_x) HAYATE_LAMBDA {
        differentiate(order - t, by_x, r.y, [&](auto u, const double* by_y) HAYATE_LAMBDA {
            differentiate(order - t - u, by_y, r.z, [&](auto v, const double* by_z) HAYATE_LAMBDA {
                radial.at[hermite_index(Order, t, u, v)] = by_z[0];
            });
        });
    });
    return radial;
}

/// The constant in a derivative of one of a function's monomials, and the powers that are left.
struct MonomialSlope {
    double factor;
    Monomial power;

    constexpr MonomialSlope(int l, bool spherical, int function, int index, Monomial by)
        : factor(angular_coefficient(l, spherical, function, index) / leading_angular_coefficient(l, spherical)),
          power(monomial(l, index)) {
        for (; by.x > 0; --by.x) factor *= power.x--;
        for (; by.y > 0; --by.y) factor *= power.y--;
        for (; by.z > 0; --by.z) factor *= power.z--;
    }
};

/// The derivatives, up to an order, of the angular part of a shell's function.
template <int Order, int L, bool Spherical, int Function>
HAYATE_INLINE Derivatives<Order> angular_part(const double (&powers)[3][L + 1]) {
    Derivatives<Order> angular;
    for_each_hermite(Int<Order>{}, [&](auto t, auto u, auto v) HAYATE_LAMBDA {
        up_to(Int<cartesian_count(L) - 1>{}, [&](auto index) HAYATE_LAMBDA {
            constexpr MonomialSlope term(L, Spherical, Function, decltype(index)::value,
                                         {decltype(t)::value, decltype(u)::value, decltype(v)::value});
            if constexpr (term.factor != 0) {
                angular.at[hermite_index(Order, t, u, v)] +=
                    term.factor * powers[0][term.power.x] * powers[1][term.power.y] * powers[2][term.power.z];
            }
        });
    });
    return angular;
}

/// The first factor has no derivatives past `First`.
template <int First, int Order>
HAYATE_INLINE Derivatives<Order> leibniz_product(const Derivatives<First>& a, const Derivatives<Order>& b) {
    Derivatives<Order> product;
    for_each_hermite(Int<First>{}, [&](auto i, auto j, auto k) HAYATE_LAMBDA {
        for_each_hermite(Int<Order>{} - i - j - k, [&](auto t, auto u, auto v) HAYATE_LAMBDA {
            using detail::binomial;
            constexpr double ways = binomial(decltype(i + t)::value, decltype(i)::value) *
                                    binomial(decltype(j + u)::value, decltype(j)::value) *
                                    binomial(decltype(k + v)::value, decltype(k)::value);
            product.at[hermite_index(Order, i + t, j + u, k + v)] +=
                ways * a.at[hermite_index(First, i, j, k)] * b.at[hermite_index(Order, t, u, v)];
        });
    });
    return product;
}

/// Calls use(function, its Derivatives<Order>) at `r` from the shell's centre.
template <int Order, class Use>
HAYATE_INLINE void differentiate_shell(const GridShell& shell, const RadialTerm<double>* terms, Vec3 r, Use&& use) {
    const Derivatives<Order> radial = radial_part<Order>(shell, terms, r);
    as_constant<max_shell_l>(shell.l, [&](auto degree) HAYATE_LAMBDA {
        constexpr int l = decltype(degree)::value, first = l < Order ? l : Order;
        double powers[3][l + 1] = {{1}, {1}, {1}};
        up_to(Int<3 * l - 1>{},
              [&](int i) HAYATE_LAMBDA { powers[i % 3][i / 3 + 1] = powers[i % 3][i / 3] * r[i % 3]; });
        const int functions = function_count(l, shell.spherical);
        HAYATE_KEEP_LOOP
        for (int function = 0; function < functions; ++function) {
            Derivatives<first> angular;
            as_constant<cartesian_count(l) - 1>(function, [&](auto number) HAYATE_LAMBDA {
                constexpr int f = decltype(number)::value;
                if constexpr (l > 1 && f <= 2 * l) {
                    if (shell.spherical) return void(angular = angular_part<first, l, true, f>(powers));
                }
                angular = angular_part<first, l, false, f>(powers);
            });
            use(function, leibniz_product(angular, radial));
        }
    });
}

}  // namespace hayate
