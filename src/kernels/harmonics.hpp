// The angular parts of basis functions, as polynomials whose squares integrate to 1 over the unit sphere.
#pragma once

#include "core/units.hpp"
#include "kernels/math.hpp"

namespace hayate {

inline constexpr int max_shell_l = 4;

HAYATE_INLINE constexpr int cartesian_count(int l) { return (l + 1) * (l + 2) / 2; }
HAYATE_INLINE constexpr int function_count(int l, bool spherical) { return spherical ? 2 * l + 1 : cartesian_count(l); }

/// x^x y^y z^z
struct Monomial {
    int x, y, z;
};

/// The monomials of degree l in alphabetical order: xx, xy, xz, yy, yz, zz.
constexpr Monomial monomial(int l, int index) {
    int rest = 0;
    while (cartesian_count(rest) <= index) ++rest;
    const int z = index - rest * (rest + 1) / 2;
    return {l - rest, rest - z, z};
}

namespace detail {

constexpr double factorial(int n) { return double_factorial(n) * double_factorial(n - 1); }
constexpr double binomial(int n, int k) { return factorial(n) / (factorial(k) * factorial(n - k)); }

constexpr double square_root(double x) {
    double root = x + 1;
    for (int i = 0; i < 60; ++i) root = (root + x / root) / 2;
    return root;
}

/// Helgaker, Jørgensen and Olsen, Molecular Electronic-Structure Theory, equations 6.4.47 to 6.4.50, with w = 2v.
constexpr double solid_harmonic_coefficient(int l, int signed_m, Monomial power) {
    const int m = signed_m < 0 ? -signed_m : signed_m;
    double sum = 0;
    double quarter_power = 1;
    for (int t = 0; 2 * t <= l - m; ++t, quarter_power /= 4) {
        for (int u = 0; u <= t; ++u) {
            for (int w = signed_m < 0 ? 1 : 0; w <= m; w += 2) {
                if (power.y != 2 * u + w || power.z != l - 2 * t - m) continue;
                sum += ((t + w / 2) % 2 == 0 ? 1 : -1) * quarter_power * binomial(l, t) * binomial(l - t, m + t) *
                       binomial(t, u) * binomial(m, w);
            }
        }
    }
    const double norm = (m == 0 ? 1 : 2) * factorial(l + m) * factorial(l - m) * (2 * l + 1) / (4 * pi);
    return sum * square_root(norm) / ((1 << m) * factorial(l));
}

}  // namespace detail

/// The coefficient of a monomial in a shell's function. Spherical functions run from m = -l to l, Cartesian ones
/// alphabetically, and p is x, y, z in both forms.
constexpr double angular_coefficient(int l, bool spherical, int function, int monomial_index) {
    const Monomial power = monomial(l, monomial_index);
    if (spherical && l > 1) return detail::solid_harmonic_coefficient(l, function - l, power);
    if (function != monomial_index) return 0;
    const double integral = 4 * pi * double_factorial(2 * power.x - 1) * double_factorial(2 * power.y - 1) *
                            double_factorial(2 * power.z - 1) / double_factorial(2 * l + 1);
    return 1 / detail::square_root(integral);
}

}  // namespace hayate
