// The layout of the interpolation tables that tools/make_tables.cpp fills, and reading from them.
//
// A table has a row for each T = 0, 1/8, 2/8, ... and in it a polynomial for each function, valid within 1/16 of
// that T. Boys functions and Rys weights carry a factor 2/√π, so that F_0 is the potential of a unit charge.
#pragma once

#include "kernels/hermite.hpp"
#include "kernels/math.hpp"

namespace hayate {

inline constexpr int rows_per_unit = 8;

/// Classes up to this total angular momentum use the Boys recurrence. It needs fewer operations than Gauss-Rys
/// quadrature (a whole build takes 0.6 of the time), but its work space grows as l³ and outgrows the registers.
inline constexpr int max_boys_order = 8;
inline constexpr int max_rys_roots = (max_bra_l + max_pair_l) / 2 + 1;

/// Cubic polynomials reach single precision at this spacing, and those of degree 7 double precision.
template <class Real>
inline constexpr int quads_per_polynomial = is_single<Real> ? 1 : 2;

/// From this T on, the Boys functions up to `order` have their asymptotic form: a straight line that lies above where
/// the regularised Γ(order + ½, T) falls under 5e-8, or 1e-15 in double precision.
template <class Real>
HAYATE_INLINE constexpr int asymptotic_start(int order) {
    return is_single<Real> ? 17 + 5 * order / 2 : 34 + 3 * order;
}

template <class Real>
struct Table {
    int offset;     ///< in quads, from the start of all tables
    int functions;  ///< in each row
    int last_t;

    [[nodiscard]] HAYATE_INLINE constexpr int rows() const { return last_t * rows_per_unit + 1; }
    [[nodiscard]] HAYATE_INLINE constexpr int stride() const { return functions * quads_per_polynomial<Real>; }
    [[nodiscard]] HAYATE_INLINE constexpr int end() const { return offset + rows() * stride(); }
};

/// One function: F_order.
template <class Real>
HAYATE_INLINE constexpr Table<Real> boys_table(int order) {
    Table<Real> table{0, 1, asymptotic_start<Real>(0)};
    for (int m = 1; m <= order; ++m) table = {table.end(), 1, asymptotic_start<Real>(m)};
    return table;
}

/// Two functions for each root: t², then its weight.
template <class Real>
HAYATE_INLINE constexpr Table<Real> rys_table(int roots) {
    Table<Real> table = boys_table<Real>(max_boys_order);
    for (int n = 1; n <= roots; ++n) table = {table.end(), 2 * n, asymptotic_start<Real>(2 * n - 1)};
    return table;
}

template <class Real>
inline constexpr int all_tables_size = rys_table<Real>(max_rys_roots).end();

/// The generated tables, in host memory.
template <class Real>
const Quad<Real>* host_tables();

/// A value of T as a row and a place in it.
template <class T>
struct TablePlace {
    using Real = RealOf<T>;
    T row, fraction;

    HAYATE_INLINE explicit TablePlace(T t)
        : row(t * Real(rows_per_unit) + rounder<Real>), fraction(t * Real(rows_per_unit) - (row - rounder<Real>)) {}

    [[nodiscard]] HAYATE_INLINE T read(const Quad<Real>* tables, Table<Real> table, int function) const {
        constexpr int quads = quads_per_polynomial<Real>;
        T c[4 * quads];
        up_to(Int<quads - 1>{}, [&](auto q) HAYATE_LAMBDA {
            Math<T>::look_up(tables + table.offset + function * quads + q, table.stride(), row, c + 4 * q);
        });
        T sum = c[4 * quads - 1];
        up_to(Int<4 * quads - 2>{}, [&](auto i) HAYATE_LAMBDA { sum = sum * fraction + c[4 * quads - 2 - i]; });
        return sum;
    }
};

}  // namespace hayate
