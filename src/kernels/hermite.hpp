// Hermite Gaussians: the derivatives, by its centre, of a Gaussian of unit charge.
#pragma once

#include "kernels/harmonics.hpp"
#include "kernels/unroll.hpp"

namespace hayate {

inline constexpr int max_pair_l = 2 * max_shell_l;
/// A gradient needs the potentials on Hermite Gaussians of one order more.
inline constexpr int max_bra_l = max_pair_l + 1;
inline constexpr int pair_classes = max_bra_l + 1;

/// The number of (t, u, v) with t + u + v ≤ l.
HAYATE_INLINE constexpr int hermite_count(int l) { return (l + 1) * (l + 2) * (l + 3) / 6; }

/// The place of (u, v) among the pairs with u + v ≤ l, in lexical order.
HAYATE_INLINE constexpr int plane_index(int l, int u, int v) { return cartesian_count(l) - cartesian_count(l - u) + v; }

/// The place of (t, u, v) among the triples of class l, in lexical order.
HAYATE_INLINE constexpr int hermite_index(int l, int t, int u, int v) {
    return hermite_count(l) - hermite_count(l - t) + plane_index(l - t, u, v);
}

template <class L, class Body>
HAYATE_INLINE void for_each_hermite(L l, Body&& body) {
    up_to(l, [&](auto t) HAYATE_LAMBDA {
        up_to(l - t, [&](auto u) HAYATE_LAMBDA { up_to(l - t - u, [&](auto v) HAYATE_LAMBDA { body(t, u, v); }); });
    });
}

/// h[k] = first × (d/dx)^k exp(-s x²) / exp(-s x²) for k up to `order`.
template <class T, class Order>
HAYATE_INLINE void gaussian_derivatives(Order order, T minus_two_s, T x, T first, T* h) {
    const T slope = minus_two_s * x;
    h[0] = first;
    up_to(order - Int<1>{}, [&](auto k) HAYATE_LAMBDA {
        h[k + 1] = slope * h[k];
        if (k > 0) h[k + 1] += (minus_two_s * RealOf<T>(int(k))) * h[k > 0 ? k - 1 : 0];
    });
}

}  // namespace hayate
