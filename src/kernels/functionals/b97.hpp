// Becke's power series, J. Chem. Phys. 107, 8554 (1997), and ωB97X: Chai and Head-Gordon, J. Chem. Phys. 128, 084106
// (2008). Energies are per electron.
#pragma once

#include "kernels/functionals/local_correlation.hpp"
#include "kernels/functionals/short_range.hpp"

namespace hayate::functionals {

/// Maps 0 to infinity on 0 to 1.
template <class T>
HAYATE_INLINE T saturated(const T& x) {
    const double inverse = 1 / (1 + x.value);
    return T::chain(x.value * inverse, inverse * inverse, x);
}

/// The local correlation, split as by Stoll, Pavlidou and Preuss, Theor. Chim. Acta 49, 143 (1978). Each spin's own
/// part is scaled by `same(its doubled density)`, and the rest by `opposite`.
template <template <class> class D, class T, class Same>
HAYATE_INLINE T scaled_by_spin_pair(const D<T>& n, Pw92 digits, Same same, const T& opposite) {
    return opposite * pw92(n, digits) + sum_over_spins(n, [&](const auto& spin) HAYATE_LAMBDA {
               return spin.share * pw92_alone(spin, digits) * (same(spin.doubled) - opposite);
           });
}

template <template <class> class D, class T>
HAYATE_INLINE T x2_of_both_spins(const D<T>& n) {
    return sum_over_spins(n, [](const auto& spin) HAYATE_LAMBDA { return spin.doubled.x2(); });
}

template <class T>
HAYATE_INLINE T wb97x_x(const Density<T>& n, double omega) {
    return slater(n) * short_range_share(n.k_fermi, omega) *
           polynomial(saturated(0.004 * n.x2()), {0.842294, 0.726479, 1.04760, -5.70635, 13.2794});
}

template <template <class> class D, class T>
HAYATE_INLINE T wb97x_c(const D<T>& n) {
    const auto same = [](const Density<T>& doubled) HAYATE_LAMBDA {
        return polynomial(saturated(0.2 * doubled.x2()), {1, -4.33879, 18.2308, -31.7430, 17.2901});
    };
    const T opposite =
        polynomial(saturated(0.006 / 2 * x2_of_both_spins(n)), {1, 2.37031, -11.3995, 6.58405, -3.78132});
    return scaled_by_spin_pair(n, Pw92::printed, same, opposite);
}

}  // namespace hayate::functionals
