// The potentials A_ab(C) = ∫ a(r) b(r) v(r - C) dr of a pair of Cartesian shells at a point C, applied to that point's
// F.
//
// No A_ab is ever formed. Σ_b F_b (r - B)^b is rewritten as a polynomial in r - A, so that all that is needed are the
// potentials [e] of the monomials (r - A)^e times the primitives' Gaussians.
#pragma once

#include "kernels/interaction.hpp"
#include "seminumerical/kernels/polynomials.hpp"
#include "seminumerical/work.hpp"

namespace hayate {

/// radial_derivatives(), also for the one order past the Boys tables that the forces of two g shells need.
template <int L, class T>
HAYATE_INLINE void radial_derivatives_of_any_order(const Separation<T>& apart, const Quad<RealOf<T>>* tables, T* g) {
    if constexpr (L <= max_boys_order) {
        radial_derivatives<L>(apart, tables, g);
    } else {
        constexpr int roots = L / 2 + 1;
        constexpr Table<RealOf<T>> table = rys_table<RealOf<T>>(roots);
        const T sqrt_alpha = apart.sqrt_alpha(table.last_t), alpha = sqrt_alpha * sqrt_alpha;
        const TablePlace<T> place(alpha * apart.squared());
        up_to(Int<L>{}, [&](int n) HAYATE_LAMBDA { g[n] = T{}; });
        for (int root = 0; root < roots; ++root) {
            const T factor = alpha * RealOf<T>(-2) * place.read(tables, table, 2 * root);
            T term = sqrt_alpha * place.read(tables, table, 2 * root + 1);
            up_to(Int<L>{}, [&](int n) HAYATE_LAMBDA {
                g[n] += term;
                term *= factor;
            });
        }
    }
}

/// Obara and Saika's recurrence along one axis (J. Chem. Phys. 84, 3963, 1986), from [0]ⁿ for n up to `Order`:
///
///     [i + 1]ⁿ = (P - A) [i]ⁿ + (P - C) [i]ⁿ⁺¹ + i / 2p ([i - 1]ⁿ + [i - 1]ⁿ⁺¹).
template <int Order, class T>
struct RaisedPowers {
    T at[Order + 1][Order + 1];

    HAYATE_INLINE RaisedPowers(const T* start, RealOf<T> pa, T pc, RealOf<T> half_inverse_p) {
        up_to(Int<Order>{}, [&](auto power) HAYATE_LAMBDA {
            up_to(Int<Order>{} - power, [&](int n) HAYATE_LAMBDA {
                constexpr int i = decltype(power)::value;
                if constexpr (i == 0) at[i][n] = start[n];
                if constexpr (i >= 1) at[i][n] = pa * at[i - 1][n] + pc * at[i - 1][n + 1];
                if constexpr (i >= 2)
                    at[i][n] += (RealOf<T>(i - 1) * half_inverse_p) * (at[i - 2][n] + at[i - 2][n + 1]);
            });
        });
    }
};

/// Adds one product's [e] for all monomials up to degree L. The compiler drops those that are not read.
/// It starts from [0]ⁿ = charge × (1/2p)ⁿ (1/R d/dR)ⁿ V(R), where V is the potential of a Gaussian of unit charge.
template <int L, class T>
HAYATE_INLINE void add_monomial_potentials(const PairOperator<RealOf<T>>& form, PrimitiveProduct<RealOf<T>> product,
                                           const RealOf<T>* b_from_a, const T* c_from_a, T* potentials) {
    using Real = RealOf<T>;
    const Real pa[3] = {product.toward_b * b_from_a[0], product.toward_b * b_from_a[1], product.toward_b * b_from_a[2]};
    Separation<T> apart{{pa[0] - c_from_a[0], pa[1] - c_from_a[1], pa[2] - c_from_a[2]},
                        Math<T>::splat(product.inverse_exponent)};
    T g[L + 1];
    radial_derivatives_of_any_order<L>(apart, form.tables, g);
    Real scale = product.charge * form.full;
    if (form.attenuated != 0) {
        T attenuated[L + 1];
        apart.inverse_alpha += form.inverse_omega_squared;
        radial_derivatives_of_any_order<L>(apart, form.tables, attenuated);
        up_to(Int<L>{}, [&](int n) HAYATE_LAMBDA { g[n] = form.full * g[n] + form.attenuated * attenuated[n]; });
        scale = product.charge;
    }
    const Real half_inverse_p = Real(0.5) * product.inverse_exponent;
    up_to(Int<L>{}, [&](int n) HAYATE_LAMBDA {
        g[n] *= scale;
        scale *= half_inverse_p;
    });

    const RaisedPowers<L, T> x(g, pa[0], apart.r[0], half_inverse_p);
    up_to(Int<L>{}, [&](auto i) HAYATE_LAMBDA {
        const RaisedPowers<L - decltype(i)::value, T> y(x.at[i], pa[1], apart.r[1], half_inverse_p);
        up_to(Int<L>{} - i, [&](auto j) HAYATE_LAMBDA {
            const RaisedPowers<L - decltype(i)::value - decltype(j)::value, T> z(y.at[j], pa[2], apart.r[2],
                                                                                 half_inverse_p);
            up_to(Int<L>{} - i - j, [&](int k) HAYATE_LAMBDA { potentials[graded::place({i, j, k})] += z.at[k][0]; });
        });
    });
}

/// Adding to -0 changes no number, so the compiler drops the first addition, which 0 would make it keep.
template <int Count, class T>
HAYATE_INLINE void start_sums(T* sums) {
    up_to(Int<Count - 1>{}, [&](int i) HAYATE_LAMBDA { sums[i] = Math<T>::splat(RealOf<T>(-0.0)); });
}

/// A visit to a pair of class (La, Lb) from one point, or one set of lanes, at `offset` from its block's origin.
template <int La, int Lb, class T>
class PairAtPoint {
public:
    using Real = RealOf<T>;
    static constexpr int size_a = cartesian_count(La), size_b = cartesian_count(Lb);

    HAYATE_INLINE PairAtPoint(const PairWork<Real>& work, const PairVisit<Real>& visit, const T* offset)
        : form_(work.form),
          leading_(visit.leading),
          products_(work.products + visit.first_product),
          count_(visit.products) {
        up_to(Int<2>{}, [&](int axis) HAYATE_LAMBDA {
            b_from_a_[axis] = visit.b_from_a[axis];
            c_from_a_[axis] = offset[axis] + visit.origin_from_a[axis];
        });
    }

    /// G_a += Σ_b A_ab F_b and G_b += Σ_a A_ab F_a. The member's rows are `Pitch` apart.
    template <int Pitch>
    HAYATE_INLINE void add_potentials(const T* f_a, const T* f_b, T* g_a, T* g_b) const {
        T potentials[graded::size(La + Lb)];
        start_sums<graded::size(La + Lb)>(potentials);
        for_each_product([&](const PrimitiveProduct<Real>& product) HAYATE_LAMBDA {
            add_monomial_potentials<La + Lb>(form_, product, b_from_a_, c_from_a_, potentials);
        });

        T b[graded::size(Lb)], with_a[graded::size(Lb)];
        expand_about_a<Pitch>(f_b, b);
        graded::add_to_shell<La, Lb>(b, potentials, g_a);
        start_sums<graded::size(Lb)>(with_a);
        graded::add_from_shell<La, Lb>(f_a, potentials, with_a);
        graded::shift_integrals<Lb>(b_from_a_, with_a);
        up_to(Int<size_b - 1>{}, [&](int m) HAYATE_LAMBDA { g_b[m * Pitch] += with_a[graded::size(Lb - 1) + m]; });
    }

    /// Adds the derivatives of Σ F_a A_ab F_b by A and by B. A shell with the polynomial f and the exponent α changes
    /// by 2α (r - A) f - ∇f, times its Gaussian. Both shells' rows are `Pitch` apart.
    template <int Pitch>
    HAYATE_INLINE void add_forces(const T* rows_a, const T* f_b, T* by_a, T* by_b) const {
        T f_a[size_a], b[graded::size(Lb)];
        up_to(Int<size_a - 1>{}, [&](int m) HAYATE_LAMBDA { f_a[m] = rows_a[m * Pitch]; });
        expand_about_a<Pitch>(f_b, b);
        for_each_product([&](const PrimitiveProduct<Real>& product) HAYATE_LAMBDA {
            T potentials[graded::size(La + Lb + 1)], with_a[graded::size(Lb + 1)];
            start_sums<graded::size(La + Lb + 1)>(potentials);
            add_monomial_potentials<La + Lb + 1>(form_, product, b_from_a_, c_from_a_, potentials);
            start_sums<graded::size(Lb + 1)>(with_a);
            graded::add_from_shell<La, Lb + 1>(f_a, potentials, with_a);

            T moments[4];  // of 1, and of r - A
            start_sums<4>(moments);
            graded::add_to_shell<0, Lb>(b, with_a, moments);
            graded::add_to_shell<1, Lb>(b, with_a, moments + 1);
            const Real two_p = 2 / product.inverse_exponent, two_beta = two_p * product.toward_b;
            up_to(Int<2>{}, [&](int axis) HAYATE_LAMBDA {
                by_a[axis] += (two_p - two_beta) * moments[axis + 1];
                by_b[axis] += two_beta * (moments[axis + 1] - b_from_a_[axis] * moments[0]);
            });
            subtract_slopes<1, Lb>(b, with_a, by_b);
            if constexpr (La > 0) {
                T with_b[cartesian_count(La - 1)];
                start_sums<cartesian_count(La - 1)>(with_b);
                graded::add_to_shell<La - 1, Lb>(b, potentials, with_b);
                subtract_slopes<La, La, graded::size(La - 1), graded::size(La - 2)>(f_a, with_b, by_a);
            }
        });
    }

private:
    /// Each is loaded while the one before is in use.
    template <class Body>
    HAYATE_INLINE void for_each_product(Body&& body) const {
        PrimitiveProduct<Real> next = leading_;
        int done = 0;
        HAYATE_KEEP_LOOP
        do {
            const PrimitiveProduct<Real> product = next;
            if (++done < count_) next = products_[done];
            body(product);
        } while (done < count_);
    }

    /// The coefficients of Σ_b F_b (r - B)^b in the powers of r - A.
    template <int Pitch>
    HAYATE_INLINE void expand_about_a(const T* f_b, T* b) const {
        start_sums<graded::size(Lb - 1)>(b);
        up_to(Int<size_b - 1>{}, [&](int m) HAYATE_LAMBDA { b[graded::size(Lb - 1) + m] = f_b[m * Pitch]; });
        graded::shift<Lb>(b_from_a_, b);
    }

    /// Subtracts the integral of the gradient of a polynomial's terms of degrees `Low` to `High`. The two arrays start
    /// at the places `FirstTerm` and `FirstIntegral`.
    template <int Low, int High, int FirstTerm = 0, int FirstIntegral = 0>
    HAYATE_INLINE static void subtract_slopes(const T* terms, const T* integrals, T* sums) {
        up_to(Int<3 * (graded::size(High) - graded::size(Low - 1)) - 1>{}, [&](auto i) HAYATE_LAMBDA {
            constexpr int place = graded::size(Low - 1) + decltype(i)::value / 3, axis = decltype(i)::value % 3;
            constexpr int power = graded::power(graded::at(place), axis);
            if constexpr (power > 0) {
                constexpr int lowered = graded::place_after(graded::at(place), axis, -1);
                sums[axis] -= Real(power) * terms[place - FirstTerm] * integrals[lowered - FirstIntegral];
            }
        });
    }

    const PairOperator<Real>& form_;
    PrimitiveProduct<Real> leading_;
    const PrimitiveProduct<Real>* products_;
    int count_;
    Real b_from_a_[3];
    T c_from_a_[3];
};

/// The floating-point operations of add_potentials() on a block, counted from the formulas above.
HAYATE_INLINE constexpr double pair_flops(int la, int lb, int visits, int products) {
    const int l = la + lb, recurrence = hermite_count(l) * (l + 4) / 4 - (l + 1);
    const int of_visit = 3 + 4 * cartesian_count(la) * hermite_count(lb) + 3 * lb * hermite_count(lb);
    return block_points * (double(visits) * of_visit + double(products) * (20 + 5 * l + 4.5 * recurrence));
}

}  // namespace hayate
