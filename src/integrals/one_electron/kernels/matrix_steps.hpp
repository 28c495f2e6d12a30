// Steps over the lanes of a rank's tiles, which make one-electron matrices.
#pragma once

#include "integrals/one_electron/kernels/gaussians.hpp"
#include "kernels/product.hpp"
#include "kernels/tiers.hpp"

namespace hayate::step {

struct AddOneElectron {
    PairsView pairs;
    Tiles tiles;
    OneElectronOperator kind;
    double* matrix;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Product product(pairs, pairs.distributions[at.distribution()]);
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            atomic_add(matrix + place, factor * integral(product, m, n));
        });
    }

    [[nodiscard]] HAYATE_HD double integral(const Product& product, Monomial m, Monomial n) const {
        const double x = product.overlap(0, m.x, n.x), y = product.overlap(1, m.y, n.y);
        const double z = product.overlap(2, m.z, n.z);
        switch (kind) {
            case OneElectronOperator::kinetic:
                return product.kinetic(0, m.x, n.x) * y * z + x * product.kinetic(1, m.y, n.y) * z +
                       x * y * product.kinetic(2, m.z, n.z);
            case OneElectronOperator::x:
                return product.moment(0, m.x, n.x) * y * z;
            case OneElectronOperator::y:
                return x * product.moment(1, m.y, n.y) * z;
            case OneElectronOperator::z:
                return x * y * product.moment(2, m.z, n.z);
            default:
                return x * y * z;
        }
    }
};

/// The integrals of each Hermite Gaussian with a sum of Gaussians.
struct AddGaussianPotential {
    PairsView pairs;
    Tiles tiles;
    GaussiansView gaussians;
    double* potentials;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const int l = at.tile.l;  // a gradient's is one over the distribution's
        const auto add = [&](int /*gaussian*/, double value, const GaussiansView::Derivatives& h) HAYATE_LAMBDA {
            for_each_hermite(l, [&](int t, int u, int v) {
                potentials[at.potential(hermite_index(l, t, u, v))] += value * h[0][t] * h[1][u] * h[2][v];
            });
        };
        gaussians.for_each_near(pairs.distributions[at.distribution()], l, add);
    }
};

/// Turns the potentials on Hermite Gaussians into matrix elements.
template <class Tier>
struct ContractPotentials {
    PairsView pairs;
    Tiles tiles;
    const double* potentials;
    double* matrix;

    HAYATE_HD void operator()(Index i) const {
        const Index tile = Tier::first(tiles.layout) + i / tile_size / Tier::parts;
        const TileLane at(tiles, tile * tile_size + i % tile_size);
        const int part = int(i / tile_size % Tier::parts);
        if (!at.empty()) Tier::with_class(at.tile.l, [&](auto l) HAYATE_LAMBDA { contract(l, at, part); });
    }

    template <int L>
    HAYATE_INLINE void contract(Int<L> l, const TileLane& at, int part) const {
        double own[hermite_count(L)];
        bool any = false;  // most tiles walk no kets late in an SCF
        up_to(Int<hermite_count(L) - 1>{}, [&](auto h) HAYATE_LAMBDA {
            own[h] = potentials[at.potential(h)];
            any |= own[h] != 0;
        });
        if (!any) return;
        const Product product(pairs, pairs.distributions[at.distribution()]);
        product.for_each_term(
            [&](Index place, double factor, Monomial m, Monomial n) HAYATE_LAMBDA {
                double sum = 0;
                product.expand(l, m, n, [&](int h, double e) HAYATE_LAMBDA { sum += e * own[h]; });
                atomic_add(matrix + place, factor * sum);
            },
            part, Tier::parts);
    }
};

}  // namespace hayate::step
