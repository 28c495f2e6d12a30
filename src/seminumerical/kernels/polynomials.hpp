// Polynomials in x, y and z, as arrays of coefficients in graded order: by degree, and then alphabetically.
#pragma once

#include "kernels/hermite.hpp"

namespace hayate::graded {

/// The number of monomials up to a degree.
HAYATE_INLINE constexpr int size(int degree) { return hermite_count(degree); }

HAYATE_INLINE constexpr int place(Monomial m) {
    return size(m.x + m.y + m.z - 1) + cartesian_count(m.y + m.z - 1) + m.z;
}

constexpr Monomial at(int place) {
    int degree = 0;
    while (size(degree) <= place) ++degree;
    return monomial(degree, place - size(degree - 1));
}

constexpr int power(Monomial m, int axis) { return axis == 0 ? m.x : axis == 1 ? m.y : m.z; }

constexpr int place_of_product(Monomial m, Monomial n) { return place({m.x + n.x, m.y + n.y, m.z + n.z}); }

/// Of a monomial whose power of one coordinate has changed.
constexpr int place_after(Monomial m, int axis, int change) {
    return place_of_product(m, {axis == 0 ? change : 0, axis == 1 ? change : 0, axis == 2 ? change : 0});
}

template <int Count>
using Indices = std::make_integer_sequence<int, Count>;

/// The steps of Horner's scheme that take p(r) to p(r - s): each subtracts s[axis] times a coefficient from a lower
/// one.
struct ShiftSteps {
    static constexpr int most = 3 * size(max_shell_l);

    int count = 0;
    int axis[most] = {}, higher[most] = {}, lower[most] = {};

    constexpr explicit ShiftSteps(int degree) {
        for (int along = 0; along < 3; ++along) {
            for (int done = 0; done < degree; ++done) {
                for (int i = size(degree) - 1; i > 0; --i) {
                    if (power(at(i), along) <= done) continue;
                    axis[count] = along;
                    higher[count] = i;
                    lower[count++] = place_after(at(i), along, -1);
                }
            }
        }
    }
};

template <int Degree, bool Transposed, class T, int... I>
HAYATE_INLINE void take_shift_steps([[maybe_unused]] const RealOf<T>* s, [[maybe_unused]] T* p,
                                    std::integer_sequence<int, I...> /*steps*/) {
    [[maybe_unused]] constexpr ShiftSteps steps(Degree);
    [[maybe_unused]] constexpr int last = steps.count - 1;
    if constexpr (Transposed) {
        ((p[Int<steps.higher[last - I]>::value] -=
          s[Int<steps.axis[last - I]>::value] * p[Int<steps.lower[last - I]>::value]),
         ...);
    } else {
        ((p[Int<steps.lower[I]>::value] -= s[Int<steps.axis[I]>::value] * p[Int<steps.higher[I]>::value]), ...);
    }
}

/// Turns the coefficients of p(r) into those of p(r - s).
template <int Degree, class T>
HAYATE_INLINE void shift(const RealOf<T>* s, T* p) {
    take_shift_steps<Degree, false>(s, p, Indices<ShiftSteps(Degree).count>{});
}

/// Its transpose. It turns the integrals of the monomials of r into those of the monomials of r - s.
template <int Degree, class T>
HAYATE_INLINE void shift_integrals(const RealOf<T>* s, T* integrals) {
    take_shift_steps<Degree, true>(s, integrals, Indices<ShiftSteps(Degree).count>{});
}

/// Adds the integral of one monomial times p, given the integrals of all monomials.
template <int Place, class T, int... K>
HAYATE_INLINE void integrate(const T* p, const T* integrals, T& sum, std::integer_sequence<int, K...> /*terms*/) {
    ((sum += p[K] * integrals[Int<place_of_product(at(Place), at(K))>::value]), ...);
}

/// Adds to each monomial's sum its integral with `factor` times one monomial.
template <int Place, class T, int... K>
HAYATE_INLINE void spread(T factor, const T* integrals, T* sums, std::integer_sequence<int, K...> /*terms*/) {
    ((sums[K] += factor * integrals[Int<place_of_product(at(Place), at(K))>::value]), ...);
}

/// sums[a] += Σ_k p[k] integrals[a + k], for the monomials a of degree L and a polynomial of some degree.
template <int L, int Degree, class T>
HAYATE_INLINE void add_to_shell(const T* p, const T* integrals, T* sums) {
    up_to(Int<cartesian_count(L) - 1>{}, [&](auto a) HAYATE_LAMBDA {
        integrate<size(L - 1) + decltype(a)::value>(p, integrals, sums[a], Indices<size(Degree)>{});
    });
}

/// sums[k] += Σ_a shell[a] integrals[a + k], the other way round.
template <int L, int Degree, class T>
HAYATE_INLINE void add_from_shell(const T* shell, const T* integrals, T* sums) {
    up_to(Int<cartesian_count(L) - 1>{}, [&](auto a) HAYATE_LAMBDA {
        spread<size(L - 1) + decltype(a)::value>(shell[a], integrals, sums, Indices<size(Degree)>{});
    });
}

}  // namespace hayate::graded
