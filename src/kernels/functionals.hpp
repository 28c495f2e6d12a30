// Closed-shell LDA and GGA functionals. Each formula gives the energy per electron, and dual numbers differentiate it.
// Where a paper's constants are rounded or were corrected later, the digits are those of Libxc.
#pragma once

#include <cmath>

#include "core/host_device.hpp"
#include "core/units.hpp"
#include "kernels/dual.hpp"

namespace hayate {

/// Electrons per bohr³ under which a point adds nothing. Exchange there is under 1e-16 hartree per bohr³.
inline constexpr double density_floor = 1e-12;

struct XcValue {
    double energy;   ///< per volume
    double v_rho;    ///< its derivative by the total density
    double v_sigma;  ///< and by sigma = |grad rho|²
};

/// The weight of each part in a functional. As in Libxc, a GGA part includes the LDA that it corrects.
struct FunctionalMix {
    double slater = 0, b88 = 0, pbe_x = 0, pw91_x = 0;
    double vwn5 = 0, vwn_rpa = 0, pz81 = 0, pw92 = 0, pw92_precise = 0;
    double lyp = 0, p86 = 0, pbe_c = 0, pw91_c = 0;
};

namespace functionals {

inline constexpr double cbrt_2 = 1.2599210498948732;
inline constexpr double k_fermi_per_cbrt_rho = 3.0936677262801355;  // (3 pi²)^(1/3)
inline constexpr double k_fermi_times_rs = 1.9191582926775128;      // (9 pi / 4)^(1/3)

/// The density at a point, in the variables that the papers use.
template <class T>
struct Density {
    T k_fermi;  ///< (3 pi² rho)^(1/3)
    T rs;       ///< the Wigner-Seitz radius
    T sqrt_rs;
    T s2;  ///< the square of the reduced gradient s = |grad rho| / (2 k_fermi rho)

    /// The square of the gradient on the scale of the screening length, t = |grad rho| / (2 k_s rho).
    [[nodiscard]] HAYATE_INLINE T t2() const { return pi / 4 * k_fermi * s2; }
};

/// Dirac, Proc. Cambridge Philos. Soc. 26, 376 (1930).
template <class T>
HAYATE_INLINE T slater(const Density<T>& n) {
    return -3 / (4 * pi) * n.k_fermi;
}

/// Becke, Phys. Rev. A 38, 3098 (1988). His x and density are those of one spin.
template <class T>
HAYATE_INLINE T b88(const Density<T>& n) {
    constexpr double beta = 0.0042;
    const T x = 2 * cbrt_2 * k_fermi_per_cbrt_rho * sqrt(n.s2);
    const T cbrt_spin_density = n.k_fermi / (cbrt_2 * k_fermi_per_cbrt_rho);
    return slater(n) - beta * cbrt_spin_density * x * x / (1 + 6 * beta * x * asinh(x));
}

/// Perdew and others, Phys. Rev. B 46, 6671 (1992).
template <class T>
HAYATE_INLINE T pw91_x(const Density<T>& n) {
    const T s = sqrt(n.s2);
    const T becke = 1 + 0.19645 * s * asinh(7.7956 * s);
    return slater(n) * (becke + (0.2743 - 0.1508 * exp(-100 * n.s2)) * n.s2) / (becke + 0.004 * n.s2 * n.s2);
}

inline constexpr double pbe_beta = 0.06672455060314922;

/// Perdew, Burke and Ernzerhof, Phys. Rev. Lett. 77, 3865 (1996).
template <class T>
HAYATE_INLINE T pbe_x(const Density<T>& n) {
    constexpr double kappa = 0.804, mu = pbe_beta * pi * pi / 3;
    return slater(n) * (1 + kappa - kappa / (1 + mu / kappa * n.s2));
}

/// The interpolation of Vosko, Wilk and Nusair, Can. J. Phys. 58, 1200 (1980).
template <class T>
HAYATE_INLINE T vwn_fit(const Density<T>& n, double x0, double b, double c) {
    constexpr double a = 0.0310907;
    const double q = std::sqrt(4 * c - b * b);
    const double k = b * x0 / (x0 * x0 + b * x0 + c);
    const T x = n.sqrt_rs;
    const T inverse = 1 / (n.rs + b * x + c);
    const T angle = atan(q / (2 * x + b));
    return a * (log(n.rs * inverse) - k * log((x - x0) * (x - x0) * inverse) + 2 * (b - k * (b + 2 * x0)) / q * angle);
}

/// Their fit to Ceperley and Alder's Monte Carlo energies.
template <class T>
HAYATE_INLINE T vwn5(const Density<T>& n) {
    return vwn_fit(n, -0.10498, 3.72744, 12.9352);
}

/// Their fit to the random-phase approximation, which Gaussian calls VWN.
template <class T>
HAYATE_INLINE T vwn_rpa(const Density<T>& n) {
    return vwn_fit(n, -0.409286, 13.0720, 42.7198);
}

/// Perdew and Zunger, Phys. Rev. B 23, 5048 (1981).
template <class T>
HAYATE_INLINE T pz81(const Density<T>& n) {
    if (n.rs < 1) return (0.0311 + 0.0020 * n.rs) * log(n.rs) - 0.048 - 0.0116 * n.rs;
    return -0.1423 / (1 + 1.0529 * n.sqrt_rs + 0.3334 * n.rs);
}

/// The interpolation of Perdew and Wang, Phys. Rev. B 45, 13244 (1992).
template <class T>
HAYATE_INLINE T pw92_fit(const Density<T>& n, double a) {
    const T series = n.sqrt_rs * (7.5957 + 1.6382 * n.rs) + n.rs * (3.5876 + 0.49294 * n.rs);
    return -2 * a * (1 + 0.21370 * n.rs) * log1p(1 / (2 * a) / series);
}

template <class T>
HAYATE_INLINE T pw92(const Density<T>& n) {
    return pw92_fit(n, 0.031091);
}

/// With the extra digit of PBE's reference code.
template <class T>
HAYATE_INLINE T pw92_precise(const Density<T>& n) {
    return pw92_fit(n, 0.0310907);
}

/// The sum e + H that PBE and PW91 share, where e is the local correlation energy and
///     H = gamma ln(1 + beta/gamma t² (1 + y) / (1 + y + y²)),   y = t² beta/gamma / (exp(-e/gamma) - 1).
/// H cancels e at large t. Under one logarithm, as here, that loses no digits.
template <class T>
HAYATE_INLINE T damped_by_gradient(const T& e, const T& t2, double beta, double gamma) {
    const T m = expm1(e / gamma);
    const T y = -beta / gamma * t2 * (1 + m) / m;
    return gamma * log1p(m / (1 + y + y * y));
}

/// Perdew, Burke and Ernzerhof, Phys. Rev. Lett. 77, 3865 (1996).
template <class T>
HAYATE_INLINE T pbe_c(const Density<T>& n) {
    constexpr double gamma = 0.031090690869654895;  // (1 - ln 2) / pi²
    return damped_by_gradient(pw92_precise(n), n.t2(), pbe_beta, gamma);
}

/// The gradient coefficients of exchange, and of correlation at infinite density.
inline constexpr double c_x = -0.001667, c_c0 = 0.004235;

/// That of correlation at any density: Rasolt and Geldart, Phys. Rev. B 34, 1325 (1986).
template <class T>
HAYATE_INLINE T rasolt_geldart(const T& rs, double cubic) {
    return (0.002568 + rs * (0.023266 + rs * 7.389e-6)) / (1 + rs * (8.723 + rs * (0.472 + rs * cubic))) - c_x;
}

/// Perdew and others, Phys. Rev. B 46, 6671 (1992). Like Libxc, this has no cubic term in the gradient coefficient.
template <class T>
HAYATE_INLINE T pw91_c(const Density<T>& n) {
    constexpr double alpha = 0.09, nu = 16 / pi * k_fermi_per_cbrt_rho, beta = nu * c_c0;
    const T t2 = n.t2();
    const T h1 = nu * (rasolt_geldart(n.rs, 0) - c_c0 - 3 * c_x / 7) * t2 * exp(-100 * n.s2);
    return damped_by_gradient(pw92(n), t2, beta, beta * beta / (2 * alpha)) + h1;
}

/// Perdew, Phys. Rev. B 33, 8822 (1986).
template <class T>
HAYATE_INLINE T p86(const Density<T>& n) {
    const T c = rasolt_geldart(n.rs, 0.07389);
    const T g2 = 4 * k_fermi_per_cbrt_rho * n.k_fermi * n.s2;  // sigma / rho^(7/3)
    const T phi = 1.745 * 0.11 * c_c0 * sqrt(g2) / c;
    return pz81(n) + exp(-phi) * c * g2;
}

/// Lee, Yang and Parr, Phys. Rev. B 37, 785 (1988), in the form without a Laplacian of Miehlich, Savin, Stoll and
/// Preuss, Chem. Phys. Lett. 157, 200 (1989).
template <class T>
HAYATE_INLINE T lyp(const Density<T>& n) {
    constexpr double a = 0.04918, b = 0.132, c = 0.2533, d = 0.349;
    constexpr double c_fermi = 0.3 * k_fermi_per_cbrt_rho * k_fermi_per_cbrt_rho;
    const T r = k_fermi_per_cbrt_rho / k_fermi_times_rs * n.rs;  // rho^(-1/3)
    const T inverse = 1 / (1 + d * r);
    const T delta = r * (c + d * inverse);
    return -a * inverse * (1 + b * c_fermi * exp(-c * r) * (1 - 5.0 / 27 * (3 + 7 * delta) * n.s2));
}

template <class T>
HAYATE_INLINE T energy_per_electron(const FunctionalMix& mix, const Density<T>& n) {
    T sum{};
    if (mix.slater != 0) sum = sum + mix.slater * slater(n);
    if (mix.b88 != 0) sum = sum + mix.b88 * b88(n);
    if (mix.pbe_x != 0) sum = sum + mix.pbe_x * pbe_x(n);
    if (mix.pw91_x != 0) sum = sum + mix.pw91_x * pw91_x(n);
    if (mix.vwn5 != 0) sum = sum + mix.vwn5 * vwn5(n);
    if (mix.vwn_rpa != 0) sum = sum + mix.vwn_rpa * vwn_rpa(n);
    if (mix.pz81 != 0) sum = sum + mix.pz81 * pz81(n);
    if (mix.pw92 != 0) sum = sum + mix.pw92 * pw92(n);
    if (mix.pw92_precise != 0) sum = sum + mix.pw92_precise * pw92_precise(n);
    if (mix.lyp != 0) sum = sum + mix.lyp * lyp(n);
    if (mix.p86 != 0) sum = sum + mix.p86 * p86(n);
    if (mix.pbe_c != 0) sum = sum + mix.pbe_c * pbe_c(n);
    if (mix.pw91_c != 0) sum = sum + mix.pw91_c * pw91_c(n);
    return sum;
}

/// s² is held in this range, far wider than any molecule's, in which its root has a slope and no power overflows.
inline constexpr double least_s2 = 1e-40, greatest_s2 = 1e40;

}  // namespace functionals

HAYATE_HD inline XcValue evaluate(const FunctionalMix& mix, double rho, double sigma) {
    using namespace functionals;
    if (rho < density_floor) return {0, 0, 0};

    const double cbrt_rho = std::cbrt(rho);
    const double r = 1 / cbrt_rho;
    const double k_fermi = k_fermi_per_cbrt_rho * cbrt_rho;
    const double rs = k_fermi_times_rs / k_fermi_per_cbrt_rho * r;
    const double sqrt_rs = std::sqrt(rs);
    const double sqrt_s2_per_sigma = 0.5 / k_fermi_per_cbrt_rho * (r * r) * (r * r);
    const double s2_per_sigma = sqrt_s2_per_sigma * sqrt_s2_per_sigma;
    const double s2 = std::fmin(std::fmax(s2_per_sigma * sigma, least_s2), greatest_s2);

    // The variables are ln(rho) and sigma. By the first, a power of rho has its exponent times itself as derivative.
    const Density<Dual<2>> density{.k_fermi = {k_fermi, {k_fermi * (1.0 / 3), 0}},
                                   .rs = {rs, {rs * (-1.0 / 3), 0}},
                                   .sqrt_rs = {sqrt_rs, {sqrt_rs * (-1.0 / 6), 0}},
                                   .s2 = {s2, {s2 * (-8.0 / 3), s2_per_sigma}}};
    const Dual<2> e = energy_per_electron(mix, density);
    return {rho * e.value, e.value + e.derivative[0], rho * e.derivative[1]};
}

}  // namespace hayate
