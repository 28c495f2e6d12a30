// The product of two primitives along one axis, in Hermite Gaussians, after any derivatives and factors.
#pragma once

#include <array>

#include "kernels/product.hpp"

namespace hayate {

/// Σ_t e[t] (d/dP)^t exp(-p (x - P)²)
struct HermiteSeries {
    int last = -1;
    double e[max_pair_l + 4] = {};

    /// a x + b y
    [[nodiscard]] HAYATE_HD static HermiteSeries combined(double a, const HermiteSeries& x, double b,
                                                          const HermiteSeries& y) {
        HermiteSeries sum{x.last > y.last ? x.last : y.last};
        for (int t = 0; t <= sum.last; ++t) sum.e[t] = a * x.e[t] + b * y.e[t];
        return sum;
    }
};

/// Its series are of (x - A)^i (x - B)^j times both Gaussians, without the constant that Product gives each term.
class AxisProduct {
public:
    HAYATE_HD AxisProduct(const PairsView& pairs, const Distribution& distribution, int axis)
        : alpha_(pairs.primitives[distribution.a].exponent),
          beta_(pairs.primitives[distribution.b].exponent),
          half_inverse_p_(distribution.inverse_exponent / 2) {
        const double ab = (pairs.primitives[distribution.b].centre - pairs.primitives[distribution.a].centre)[axis];
        pa_ = beta_ * distribution.inverse_exponent * ab;
        pb_ = -alpha_ * distribution.inverse_exponent * ab;
    }

    [[nodiscard]] HAYATE_HD HermiteSeries plain(int i, int j) const {
        if (i < 0 || j < 0) return {};
        HermiteSeries series{0, {1}};
        for (int degree = 0; degree < i + j; ++degree) multiply(series, degree < i ? pa_ : pb_);
        return series;
    }
    [[nodiscard]] HAYATE_HD HermiteSeries by_a(int i, int j) const {
        return HermiteSeries::combined(2 * alpha_, plain(i + 1, j), -i, plain(i - 1, j));
    }
    [[nodiscard]] HAYATE_HD HermiteSeries by_b(int i, int j) const {
        return HermiteSeries::combined(2 * beta_, plain(i, j + 1), -j, plain(i, j - 1));
    }
    [[nodiscard]] HAYATE_HD HermiteSeries by_a_and_b(int i, int j) const {
        return HermiteSeries::combined(2 * alpha_, by_b(i + 1, j), -i, i > 0 ? by_b(i - 1, j) : HermiteSeries());
    }
    /// Any series times x - A.
    [[nodiscard]] HAYATE_HD HermiteSeries times_from_a(HermiteSeries series) const {
        multiply(series, pa_);
        return series;
    }

private:
    /// By x - P + shift.
    HAYATE_HD void multiply(HermiteSeries& series, double shift) const {
        double below = 0;
        ++series.last;
        for (int t = 0; t <= series.last; ++t) {
            const double here = series.e[t];
            series.e[t] = half_inverse_p_ * below + shift * here + (t + 1) * series.e[t + 1];
            below = here;
        }
    }

    double alpha_, beta_, half_inverse_p_, pa_, pb_;
};

HAYATE_INLINE int power_on(int axis, Monomial power) { return axis == 0 ? power.x : axis == 1 ? power.y : power.z; }

/// The product of two monomials: a series for each axis.
struct HermiteProduct {
    const HermiteSeries* on[3];

    [[nodiscard]] HAYATE_HD HermiteProduct with(int axis, const HermiteSeries& series) const {
        HermiteProduct changed = *this;
        changed.on[axis] = &series;
        return changed;
    }

    /// Calls body(t, u, v, coefficient).
    template <class Body>
    HAYATE_INLINE void for_each(Body&& body) const {
        for (int t = 0; t <= on[0]->last; ++t) {
            for (int u = 0; u <= on[1]->last; ++u) {
                const double both = on[0]->e[t] * on[1]->e[u];
                for (int v = 0; v <= on[2]->last; ++v) body(t, u, v, both * on[2]->e[v]);
            }
        }
    }

    /// Its integral with the potential on a lane whose class is high enough.
    [[nodiscard]] HAYATE_HD double in(const TileLane& at, const double* potentials) const {
        double sum = 0;
        for_each([&](int t, int u, int v, double e) {
            sum += e * potentials[at.potential(hermite_index(at.tile.l, t, u, v))];
        });
        return sum;
    }
};

/// A term of a Product, with the means to differentiate it.
class ExpandedTerm {
public:
    HAYATE_HD ExpandedTerm(const PairsView& pairs, const Distribution& distribution, Monomial m, Monomial n)
        : axes_{{{pairs, distribution, 0}, {pairs, distribution, 1}, {pairs, distribution, 2}}}, m_(m), n_(n) {
        for (int x = 0; x < 3; ++x) plain_[x] = axes_[x].plain(power_on(x, m), power_on(x, n));
    }

    [[nodiscard]] HAYATE_HD HermiteProduct plain() const { return {{plain_, plain_ + 1, plain_ + 2}}; }
    /// Each of these takes the place of an axis's plain series.
    [[nodiscard]] HAYATE_HD HermiteSeries by_a(int x) const { return axes_[x].by_a(power_on(x, m_), power_on(x, n_)); }
    [[nodiscard]] HAYATE_HD HermiteSeries by_b(int x) const { return axes_[x].by_b(power_on(x, m_), power_on(x, n_)); }
    [[nodiscard]] HAYATE_HD HermiteSeries by_a_and_b(int x) const {
        return axes_[x].by_a_and_b(power_on(x, m_), power_on(x, n_));
    }
    [[nodiscard]] HAYATE_HD HermiteSeries times_from_a(int x, const HermiteProduct& product) const {
        return axes_[x].times_from_a(*product.on[x]);
    }

private:
    std::array<AxisProduct, 3> axes_;
    Monomial m_, n_;
    HermiteSeries plain_[3];
};

/// A vector from a function of the axis.
template <class Component>
HAYATE_INLINE Vec3 on_each_axis(Component&& component) {
    return {component(0), component(1), component(2)};
}

}  // namespace hayate
