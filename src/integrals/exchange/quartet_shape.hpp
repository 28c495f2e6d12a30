// How much of a class of quartets a thread computes at once. It keeps those integrals in registers, so a large class
// takes several passes, each for one function of the ket's first shell, or of both. A pass's powers are known only at
// run time, so one kernel serves many classes.
#pragma once

#include "integrals/exchange/shell_pairs.hpp"

namespace hayate {

/// In place of a shell's angular momentum.
inline constexpr int by_pass = -1;

template <int A, int B, int C, int D>
struct QuartetShape {
    static constexpr bool c_by_pass = C == by_pass, d_by_pass = D == by_pass;
    static constexpr int a = A, b = B, c = c_by_pass ? 0 : C, d = d_by_pass ? 0 : D;
    static constexpr int na = cartesian_count(a), nb = cartesian_count(b), nc = cartesian_count(c),
                         nd = cartesian_count(d);
    static constexpr int size = na * nb * nc * nd;
    static constexpr int row = nc + nd;
    static constexpr int factors = (a + 1) * (b + 1) * (c + 1) * (d + 1);

    struct Blocks {
        int ac, ad, bc, bd;
    };

    /// Among an axis's factors.
    HAYATE_INLINE static constexpr int place(int i, int j, int k, int l) {
        return ((i * (b + 1) + j) * (c + 1) + k) * (d + 1) + l;
    }

    /// The places of an integral's three factors.
    static constexpr Monomial places(int n) {
        const Monomial i = monomial(a, n / nd / nc / nb), j = monomial(b, n / nd / nc % nb),
                       k = monomial(c, n / nd % nc), l = monomial(d, n % nd);
        return {place(i.x, j.x, k.x, l.x), place(i.y, j.y, k.y, l.y), place(i.z, j.z, k.z, l.z)};
    }

    /// The places of an integral's pairs of functions in the rows of a and of b.
    static constexpr Blocks blocks(int n) {
        const int i = n / nd / nc / nb * row, j = n / nd / nc % nb * row, k = n / nd % nc, l = nc + n % nd;
        return {i + k, i + l, j + k, j + l};
    }

    HAYATE_INLINE static constexpr int passes(PairClass ket) {
        return cartesian_count(ket.a) / nc * (cartesian_count(ket.b) / nd);
    }
};

struct Pass {
    int c, d;  ///< the first of each shell's functions that it takes
    int c_power[3], d_power[3];

    template <class Shape>
    [[nodiscard]] HAYATE_INLINE static Pass of(PairClass ket, int number) {
        const int of_d = cartesian_count(ket.b) / Shape::nd;
        const int c = Shape::c_by_pass ? number / of_d : 0, d = Shape::d_by_pass ? number % of_d : 0;
        const Monomial k = monomial(ket.a, c), l = monomial(ket.b, d);
        return {c, d, {k.x, k.y, k.z}, {l.x, l.y, l.z}};
    }
};

/// With more integrals than this, a GPU thread's 255 registers do not hold them and their factors.
template <class Real>
inline constexpr int most_integrals = is_single<Real> ? 108 : 54;

template <class Real, int BraClass, int KetClass>
constexpr auto shape_of() {
    constexpr PairClass bra = PairClass::numbered(BraClass), ket = PairClass::numbered(KetClass);
    constexpr int of_bra = cartesian_count(bra.a) * cartesian_count(bra.b);
    // Bras larger than dd are too rare to earn kernels of their own. So are whole kets with an f shell or a g bra.
    constexpr int room = of_bra <= 36 ? most_integrals<Real> / of_bra : 0;
    if constexpr (bra.a < max_shell_l && ket.a <= 2 && cartesian_count(ket.a) * cartesian_count(ket.b) <= room) {
        return QuartetShape<bra.a, bra.b, ket.a, ket.b>{};
    } else if constexpr (ket.b > 0 && cartesian_count(ket.b) <= room) {
        return QuartetShape<bra.a, bra.b, by_pass, ket.b>{};
    } else {
        return QuartetShape<bra.a, bra.b, by_pass, by_pass>{};
    }
}

/// Calls body(shape) for a bra's class and a ket's that is no higher.
template <class Real, class Body>
HAYATE_INLINE void with_shape(int bra, int ket, Body&& body) {
    as_constant<PairClass::count - 1>(bra, [&](auto i) HAYATE_LAMBDA {
        as_constant<decltype(i)::value>(
            ket, [&](auto k) HAYATE_LAMBDA { body(shape_of<Real, decltype(i)::value, decltype(k)::value>()); });
    });
}

/// The floating-point operations that a quartet of primitives needs, counted from the formulas of
/// integrals/exchange/kernels/quartet.hpp for a single pass.
HAYATE_INLINE constexpr double quartet_flops(PairClass bra, PairClass ket) {
    const int roots = (bra.a + bra.b + ket.a + ket.b) / 2 + 1;
    const int moments = (bra.a + bra.b + 1) * (ket.a + ket.b + 1) - 1;
    const int size = cartesian_count(bra.a) * cartesian_count(bra.b) * cartesian_count(ket.a) * cartesian_count(ket.b);
    return 25 + roots * (22 + 3 * 4 * moments + 3 * size);
}

}  // namespace hayate
