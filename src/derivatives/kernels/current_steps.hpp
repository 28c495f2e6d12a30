// Biot and Savart's law for the current that a magnetic field induces. A pair of functions on A and B, with the
// elements D of the density and Δ of its local response to a field along e, carries
//
//     j = [½ D e · (A - B) × (r - A) - Δ] (a ∇b - b ∇a) + ½ D e × (2r - A - B) a b,
//
// and shields a nucleus at N by α² ∫ (r - N) × j / |r - N|³. That is minus the potential at N of the curl of j, with
// the curl taken by the distribution's centre.
#pragma once

#include "derivatives/kernels/axis_product.hpp"
#include "kernels/interaction.hpp"

namespace hayate::step {

/// An item is a lane of a tile and a component of the tensor.
struct AddShieldings {
    /// The shielding is in units of α², which is 53 ppm.
    static constexpr double negligible = 1e-10;
    static constexpr int highest = max_pair_l + 3, copies = 32;

    PairsView pairs;
    Tiles tiles;
    const double* density;
    const double* responses[3];
    const Vec3* nuclei;
    int count;
    const Quad<double>* tables;
    double* sums;  ///< by nucleus, the axis of its moment, that of the field, and copy

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i % tiles.lanes());
        if (at.empty() || at.tile.bound < negligible / 100) return;
        const int component = int(i / tiles.lanes());
        const Distribution own = pairs.distributions[at.distribution()];
        const int l = own.l + 3;
        double curl[hermite_count(highest)];
        for (int h = 0; h < hermite_count(l); ++h) curl[h] = 0;
        expand_curl(own, component / 3, component % 3, curl);
        if (size_of(l, curl, own) < negligible) return;
        for (Index nucleus = 0; nucleus < count; ++nucleus)
            atomic_add(sums + (nucleus * 9 + component) * copies + at.lane, -potential(l, curl, own, nuclei[nucleus]));
    }

    HAYATE_HD void expand_curl(const Distribution& own, int moment, int field, double* curl) const {
        const Vec3 ab = pairs.primitives[own.a].centre - pairs.primitives[own.b].centre;
        const Vec3 flux = cross(along_axis(field), ab);
        Product(pairs, own).for_each_signed_term([&](Index place, double factor, int sign, Monomial m, Monomial n) {
            const ExpandedTerm term(pairs, own, m, n);
            const double d = factor * density[place] / 2, delta = sign * factor * responses[field][place] / 2;
            for (int turn = 1; turn <= 2; ++turn) {
                const int by = (moment + turn) % 3, of = (moment + 3 - turn) % 3;
                const auto add = [&](double weight, const HermiteProduct& current) {
                    if (weight == 0) return;
                    current.for_each([&](int t, int u, int v, double value) {
                        curl[hermite_index(own.l + 3, t + int(by == 0), u + int(by == 1), v + int(by == 2))] +=
                            (turn == 1 ? weight : -weight) * value;
                    });
                };
                const HermiteSeries difference = HermiteSeries::combined(1, term.by_a(of), -1, term.by_b(of));
                const HermiteProduct flow = term.plain().with(of, difference);
                add(-delta, flow);
                add(d * flux[of] / 2, term.plain());
                for (int x = 0; x < 3; ++x) {
                    if (x == field) continue;
                    add(d * flux[x] / 2, flow.with(x, term.times_from_a(x, flow)));
                    if (x == of || of == field) continue;
                    add(x == (field + 1) % 3 ? d : -d, term.plain().with(x, term.times_from_a(x, term.plain())));
                }
            }
        });
    }

    /// About the most that its potential reaches.
    [[nodiscard]] HAYATE_HD static double size_of(int l, const double* curl, const Distribution& own) {
        double sum = 0, scales[highest + 1] = {1 / std::sqrt(own.inverse_exponent)};
        for (int n = 0; n < l; ++n) scales[n + 1] = scales[n] * scales[0];
        for_each_hermite(l, [&](int t, int u, int v) { sum += scales[t + u + v] * std::fabs(*curl++); });
        return sum;
    }

    /// By Rys's quadrature.
    [[nodiscard]] HAYATE_HD double potential(int l, const double* curl, const Distribution& own, Vec3 nucleus) const {
        const Vec3 r = own.centre - nucleus;
        const Separation<double> apart{{r.x, r.y, r.z}, own.inverse_exponent};
        const Table<double> table = rys_table<double>(l / 2 + 1);
        const double sqrt_alpha = apart.sqrt_alpha(table.last_t), alpha = sqrt_alpha * sqrt_alpha;
        const TablePlace<double> place(alpha * apart.squared());
        double sum = 0;
        for (int function = 0; function < table.functions; function += 2) {
            const double minus_two_u = -2 * alpha * place.read(tables, table, function);
            double h[3][highest + 1];
            for (int x = 0; x < 3; ++x)
                gaussian_derivatives(l, minus_two_u, r[x], x == 0 ? place.read(tables, table, function + 1) : 1, h[x]);
            const double* next = curl;
            for_each_hermite(l, [&](int t, int u, int v) { sum += *next++ * h[0][t] * h[1][u] * h[2][v]; });
        }
        return sqrt_alpha * sum;
    }
};

}  // namespace hayate::step
