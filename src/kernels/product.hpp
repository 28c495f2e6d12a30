// The functions of two primitives, multiplied and expanded in Hermite Gaussians.
#pragma once

#include "core/units.hpp"
#include "kernels/pairs.hpp"

namespace hayate {

/// (x - A)^i (x - B)^j exp(-p (x - P)²) as Σ_t e[t] (d/dP)^t exp(-p (x - P)²), with the terms past `Last` left out.
/// McMurchie and Davidson, J. Comput. Phys. 26, 218 (1978). All indices are constants, so that it stays in registers.
template <int Last>
struct HermiteExpansion {
    double e[Last + 2] = {1};

    HAYATE_INLINE HermiteExpansion(int i, int j, double pa, double pb, double inverse_p) {
        for (int degree = 0; degree < i + j; ++degree) {
            const double shift = degree < i ? pa : pb;
            double below = 0;
            up_to(Int<Last>{}, [&](auto t) HAYATE_LAMBDA {
                const double here = e[t];
                e[t] = 0.5 * inverse_p * below + shift * here + (t + 1) * e[t + 1];
                below = here;
            });
        }
    }
};

/// The product of a distribution's two primitives, function by function.
class Product {
public:
    HAYATE_INLINE Product(const PairsView& pairs, const Distribution& distribution)
        : pairs_(pairs),
          a_(pairs.primitives[distribution.a]),
          b_(pairs.primitives[distribution.b]),
          inverse_p_(distribution.inverse_exponent) {
        const Vec3 ab = b_.centre - a_.centre;
        pa_ = (b_.exponent * inverse_p_) * ab;
        pb_ = (-a_.exponent * inverse_p_) * ab;
        const double volume = pi * inverse_p_;
        charge_ = volume * std::sqrt(volume) * std::exp(-a_.exponent * b_.exponent * inverse_p_ * squared_norm(ab));
        if (distribution.a == distribution.b) charge_ /= 2;  // both orders of each two functions will come up
    }

    /// Calls body(place in a packed matrix, factor, a's monomial, b's monomial), for one of so many parts of the terms.
    template <class Body>
    HAYATE_INLINE void for_each_term(Body&& body, int part = 0, int parts = 1) const {
        for_each_signed_term([&](Index place, double factor, int /*sign*/, Monomial m, Monomial n)
                                 HAYATE_LAMBDA { body(place, factor, m, n); },
                             part, parts);
    }

    /// The same with a sign after the factor: that of the element (a, b) in an antisymmetric matrix's lower triangle.
    template <class Body>
    HAYATE_INLINE void for_each_signed_term(Body&& body, int part = 0, int parts = 1) const {
        for (int i = a_.first_component + part; i < a_.end_component; i += parts) {
            const Component first = pairs_.components[i];
            for (int j = b_.first_component; j < b_.end_component; ++j) {
                const Component second = pairs_.components[j];
                const int mu = a_.first_function + first.function, nu = b_.first_function + second.function;
                body(pairs_.packed(mu, nu), (mu == nu ? 2 : 1) * charge_ * first.coefficient * second.coefficient,
                     int(mu > nu) - int(mu < nu), first.power, second.power);
            }
        }
    }

    /// Calls body(Hermite index, coefficient) for the expansion of two monomials' product, in its class L.
    template <int L, class Body>
    HAYATE_INLINE void expand(Int<L> l, Monomial m, Monomial n, Body&& body) const {
        const auto x = along<L>(0, m.x, n.x), y = along<L>(1, m.y, n.y), z = along<L>(2, m.z, n.z);
        for_each_hermite(l, [&](auto t, auto u, auto v)
                                HAYATE_LAMBDA { body(hermite_index(L, t, u, v), x.e[t] * y.e[u] * z.e[v]); });
    }

    /// The overlap along one axis, as a share of the two bare Gaussians'.
    [[nodiscard]] HAYATE_INLINE double overlap(int axis, int i, int j) const {
        // A kinetic energy's derivative raises the powers by three, and no term past half their sum comes back to e[0].
        return i < 0 || j < 0 ? 0 : along<max_shell_l + 1>(axis, i, j).e[0];
    }

    /// Half the overlap of the derivatives along one axis.
    [[nodiscard]] HAYATE_INLINE double kinetic(int axis, int i, int j) const {
        const double a = a_.exponent, b = b_.exponent;
        return 0.5 * i * j * overlap(axis, i - 1, j - 1) - a * j * overlap(axis, i + 1, j - 1) -
               b * i * overlap(axis, i - 1, j + 1) + 2 * a * b * overlap(axis, i + 1, j + 1);
    }

    /// The first moment along one axis, about the origin.
    [[nodiscard]] HAYATE_INLINE double moment(int axis, int i, int j) const {
        return overlap(axis, i + 1, j) + a_.centre[axis] * overlap(axis, i, j);
    }

    template <int Last>
    [[nodiscard]] HAYATE_INLINE HermiteExpansion<Last> along(int axis, int i, int j) const {
        return {i, j, pa_[axis], pb_[axis], inverse_p_};
    }

    /// The derivative by A of what is linear in the first function, from `of_power(i)`.
    template <class Value>
    [[nodiscard]] HAYATE_INLINE double by_first_centre(int i, Value&& of_power) const {
        return 2 * a_.exponent * of_power(i + 1) - (i > 0 ? i * of_power(i - 1) : 0);
    }

    [[nodiscard]] HAYATE_INLINE int first_atom() const { return pairs_.packed.atom_of[a_.first_function]; }
    [[nodiscard]] HAYATE_INLINE int second_atom() const { return pairs_.packed.atom_of[b_.first_function]; }

private:
    const PairsView& pairs_;
    Primitive a_, b_;
    Vec3 pa_, pb_;
    double inverse_p_, charge_;
};

}  // namespace hayate
