// The steps before and after the exchange engine's walks.
#pragma once

#include "integrals/exchange/expansion.hpp"
#include "integrals/exchange/work.hpp"

namespace hayate::step {

/// An item is a place in the Cartesian density.
struct DensityToCartesian {
    Expansion cartesian;
    CartesianIndex places;
    PackedIndex index;
    const double* packed;
    double mirror;  ///< D_νμ / D_μν
    double* matrix;

    HAYATE_HD void operator()(Index i) const {
        const auto [row, column] = places.element_at(i);
        matrix[i] = column < 0
                        ? 0
                        : cartesian.transform(
                              row, column,
                              [&](int mu, int nu) HAYATE_LAMBDA {
                                  const Index place = index(mu, nu);
                                  return place < 0 ? 0 : packed[place] * (mu == nu ? 1 : mu > nu ? 0.5 : 0.5 * mirror);
                              });
    }
};

/// Packs a Cartesian matrix plus `mirror` times its transpose. An item is a place in it.
struct OperatorFromCartesian {
    Expansion basis;
    CartesianIndex places;
    PackedIndex index;
    const int* function_at;
    const double* matrix;
    double mirror;
    double* packed;

    HAYATE_HD void operator()(Index i) const {
        const auto [row, column] = places.element_at(i);
        const int mu = function_at[row], nu = column < 0 ? -1 : function_at[column];
        // The row's function may be no column. Then the transpose has nothing there, and this item does both elements.
        const bool has_mirror = row < places.columns;
        if (mu < 0 || nu < 0 || (nu > mu && has_mirror) || index(mu, nu) < 0) return;
        packed[index(mu, nu)] = (nu > mu ? mirror : 1) * basis.transform(mu, nu, [&](int r, int s) HAYATE_LAMBDA {
            // A shell may have segments among the columns and others that are not. No ket has any of those.
            return (s < places.columns ? matrix[places(r, s)] : 0) +
                   (r < places.columns ? mirror * matrix[places(s, r)] : 0);
        });
    }
};

/// αβ / (α + β) of each product, which single precision would lose if one exponent is far larger. The products' fields
/// are `lanes` apart, in groups of `fields`.
template <class Real>
struct ReduceExponents {
    const double* products;
    int lanes, fields;
    Real* reduced;

    HAYATE_HD void operator()(Index i) const {
        const double* own = products + i / lanes * lanes * fields + i % lanes;
        const double toward_b = own[ProductField::toward_b * lanes],
                     inverse = own[ProductField::inverse_exponent * lanes];
        reduced[i] = Real(inverse > 0 ? toward_b * (1 - toward_b) / inverse : 0);
    }
};

}  // namespace hayate::step
