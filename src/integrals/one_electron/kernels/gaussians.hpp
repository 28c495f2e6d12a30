// A potential that is a sum of Gaussians, as a distribution meets it.
#pragma once

#include "integrals/one_electron/operators.hpp"
#include "kernels/cells.hpp"
#include "kernels/pairs.hpp"

namespace hayate {

struct GaussiansView {
    using Derivatives = double[3][max_bra_l + 1];

    const Gaussian* list;
    CellsView cells;  ///< of their centres
    double least_exponent;

    /// Calls visit(g, value, h) for each Gaussian that a distribution feels. Its integral with the Hermite Gaussian
    /// tuv, up to class l, is value × h[0][t] × h[1][u] × h[2][v].
    template <class Visit>
    HAYATE_INLINE void for_each_near(Distribution bra, int l, const Visit& visit) const {
        const double reach = std::sqrt(Gaussian::negligible_exponent * (1 / least_exponent + bra.inverse_exponent));
        cells.for_each_within(bra.centre, reach, [&](int g, Vec3 centre) {
            const Vec3 r = bra.centre - centre;
            const double shrink = 1 / (1 + list[g].exponent * bra.inverse_exponent), alpha = list[g].exponent * shrink;
            if (alpha * squared_norm(r) > Gaussian::negligible_exponent) return;
            Derivatives h;
            for (int axis = 0; axis < 3; ++axis) gaussian_derivatives(l, -2 * alpha, r[axis], 1.0, h[axis]);
            visit(g, list[g].coefficient * shrink * std::sqrt(shrink) * std::exp(-alpha * squared_norm(r)), h);
        });
    }
};

}  // namespace hayate
