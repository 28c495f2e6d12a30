// Steps over the lanes of a rank's tiles, which differentiate a density's trace with a matrix by the atoms' positions.
#pragma once

#include "integrals/one_electron/kernels/gaussians.hpp"
#include "kernels/gradient.hpp"
#include "kernels/product.hpp"

namespace hayate::step {

/// A term's overlap s and an operator's element t along one axis, with their derivatives by A. The whole operator is
/// the sum of the three axes'.
struct AxisElements {
    double s, t, ds, dt;

    /// `element(axis, i, j)` is the operator's, between two powers.
    template <class Element>
    HAYATE_HD AxisElements(const Product& product, int axis, int i, int j, Element&& element) {
        const auto overlap = [&](int power) { return product.overlap(axis, power, j); };
        const auto of_operator = [&](int power) { return element(axis, power, j); };
        s = overlap(i);
        t = of_operator(i);
        ds = product.by_first_centre(i, overlap);
        dt = product.by_first_centre(i, of_operator);
    }

    /// Of the operator, along this axis.
    [[nodiscard]] HAYATE_HD double slope(AxisElements y, AxisElements z) const {
        return dt * y.s * z.s + ds * (y.t * z.s + y.s * z.t);
    }
};

/// Of the kinetic energy, or else of the overlap. Both depend only on A - B.
struct DifferentiateOneElectron {
    PairsView pairs;
    Tiles tiles;
    bool kinetic;
    const double* density;
    GradientSums gradient;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Product product(pairs, pairs.distributions[at.distribution()]);
        if (product.first_atom() == product.second_atom()) return;
        const auto energy = [&](int axis, int a, int b) { return kinetic ? product.kinetic(axis, a, b) : 0; };
        Vec3 by_a;
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const AxisElements x(product, 0, m.x, n.x, energy), y(product, 1, m.y, n.y, energy),
                z(product, 2, m.z, n.z, energy);
            by_a += (factor * density[place]) * Vec3{slope(x, y, z), slope(y, z, x), slope(z, x, y)};
        });
        gradient.add(product.first_atom(), i, by_a);
        gradient.add(product.second_atom(), i, -by_a);
    }

    [[nodiscard]] HAYATE_HD double slope(AxisElements moved, AxisElements y, AxisElements z) const {
        return kinetic ? moved.slope(y, z) : moved.ds * y.s * z.s;
    }
};

/// Of field · r. Moving both functions together changes it by the field times their overlap.
struct DifferentiateMoment {
    PairsView pairs;
    Tiles tiles;
    Vec3 field;
    const double* density;
    GradientSums gradient;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Product product(pairs, pairs.distributions[at.distribution()]);
        const auto energy = [&](int axis, int a, int b) { return field[axis] * product.moment(axis, a, b); };
        Vec3 by_a, by_both;
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const AxisElements x(product, 0, m.x, n.x, energy), y(product, 1, m.y, n.y, energy),
                z(product, 2, m.z, n.z, energy);
            by_a += (factor * density[place]) * Vec3{x.slope(y, z), y.slope(z, x), z.slope(x, y)};
            by_both += (factor * density[place] * x.s * y.s * z.s) * field;
        });
        gradient.add(product.first_atom(), i, by_a);
        gradient.add(product.second_atom(), i, by_both - by_a);
    }
};

/// Of a potential that stays where it is. The tiles' classes are one higher than their distributions'.
struct DifferentiateBras {
    PairsView pairs;
    Tiles tiles;
    const double* potentials;
    const double* density;
    GradientSums gradient;

    /// An axis's Hermite expansion, and its derivatives by A and by both centres together.
    struct Axis {
        int last;
        double e[max_bra_l + 1], by_a[max_bra_l + 1], by_both[max_bra_l + 1];

        HAYATE_HD Axis(const Product& product, int axis, int i, int j) : last(i + j + 1) {
            const auto plain = product.along<max_bra_l>(axis, i, j), raised = product.along<max_bra_l>(axis, i + 1, j),
                       lowered = product.along<max_bra_l>(axis, i > 0 ? i - 1 : 0, j);
            for (int t = 0; t <= last; ++t) {
                e[t] = plain.e[t];
                by_a[t] = product.by_first_centre(i, [&](int power) { return (power > i ? raised : lowered).e[t]; });
                by_both[t] = t > 0 ? plain.e[t - 1] : 0;
            }
        }
    };

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Product product(pairs, pairs.distributions[at.distribution()]);
        Vec3 by_a, by_both;
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const double weight = factor * density[place];
            if (weight == 0) return;
            const Axis x(product, 0, m.x, n.x), y(product, 1, m.y, n.y), z(product, 2, m.z, n.z);
            // Only one axis is differentiated at a time, so only one index is at its last.
            for (int t = 0; t <= x.last; ++t) {
                for (int u = 0; u <= y.last - (t == x.last ? 1 : 0); ++u) {
                    for (int v = 0; v <= z.last - (t == x.last || u == y.last ? 1 : 0); ++v) {
                        const double potential = weight * potentials[at.potential(hermite_index(at.tile.l, t, u, v))];
                        const Vec3 others = potential * Vec3{y.e[u] * z.e[v], x.e[t] * z.e[v], x.e[t] * y.e[u]};
                        by_a += {others.x * x.by_a[t], others.y * y.by_a[u], others.z * z.by_a[v]};
                        by_both += {others.x * x.by_both[t], others.y * y.by_both[u], others.z * z.by_both[v]};
                    }
                }
            }
        });
        gradient.add(product.first_atom(), i, by_a);
        gradient.add(product.second_atom(), i, by_both - by_a);
    }
};

/// Of a potential's Gaussians, by their atoms. The tiles' classes are one higher than their distributions'. With the
/// Hermite density d, a Gaussian at C has ∂E/∂C_x = -Σ_tuv d_tuv (t+1, u, v).
struct DifferentiateGaussians {
    PairsView pairs;
    Tiles tiles;
    GaussiansView gaussians;
    const int* atom_of_gaussian;
    const double* density;
    GradientSums gradient;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const int l = at.tile.l - 1;
        const Distribution bra = pairs.distributions[at.distribution()];
        double d[hermite_count(max_pair_l)];
        expand_density(Product(pairs, bra), l, d);

        int atom = -1;
        Vec3 slope;  // an atom's Gaussians follow one another, and are added together
        gaussians.for_each_near(bra, l + 1, [&](int g, double value, const GaussiansView::Derivatives& h) {
            if (atom != atom_of_gaussian[g]) {
                if (atom >= 0) gradient.add(atom, i, slope);
                atom = atom_of_gaussian[g];
                slope = {};
            }
            for_each_hermite(l, [&](int t, int u, int v) {
                const double x = h[0][t], y = h[1][u], z = h[2][v];
                slope -= (value * d[hermite_index(l, t, u, v)]) *
                         Vec3{h[0][t + 1] * y * z, x * h[1][u + 1] * z, x * y * h[2][v + 1]};
            });
        });
        if (atom >= 0) gradient.add(atom, i, slope);
    }

    HAYATE_HD void expand_density(const Product& product, int l, double* d) const {
        for (int h = 0; h < hermite_count(l); ++h) d[h] = 0;
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const auto x = product.along<max_pair_l>(0, m.x, n.x), y = product.along<max_pair_l>(1, m.y, n.y),
                       z = product.along<max_pair_l>(2, m.z, n.z);
            const double weight = factor * density[place];
            for (int t = 0; t <= m.x + n.x; ++t) {
                for (int u = 0; u <= m.y + n.y; ++u) {
                    for (int v = 0; v <= m.z + n.z; ++v)
                        d[hermite_index(l, t, u, v)] += weight * x.e[t] * y.e[u] * z.e[v];
                }
            }
        });
    }
};

}  // namespace hayate::step
