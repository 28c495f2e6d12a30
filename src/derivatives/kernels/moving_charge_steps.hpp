// The change of the charge when one atom moves with its functions, as the J engine's kets and bras. A distribution's
// derivative by one of its centres is a distribution of the next class.
#pragma once

#include "derivatives/kernels/axis_product.hpp"
#include "integrals/coulomb/kernels/ket_steps.hpp"
#include "kernels/gradient.hpp"

namespace hayate {

/// For a distribution, a Hermite density for each of its two centres and each axis. If both centres are one atom, the
/// first has all.
struct SlopeCount {
    HAYATE_INLINE static constexpr int of(int l) { return 6 * hermite_count(l + 1); }
};

struct DensitySlopes {
    ByClass<SlopeCount> layout;
    double* values;

    [[nodiscard]] HAYATE_INLINE double* of(int l, int distribution, int side, int axis) const {
        return values + layout.start(l, distribution) + Index(3 * side + axis) * hermite_count(l + 1);
    }
};

struct MovingKet {
    Distribution raised;  ///< with its class
    int number, side;     ///< of the distribution; a nucleus has none
};

/// The kets of one atom, each with a density for each axis.
struct MovingKets {
    const MovingKet* list;
    DensitySlopes electrons;
    double factor;  ///< for a nucleus, its charge

    [[nodiscard]] HAYATE_INLINE double density(const MovingKet& ket, int axis, int t, int u, int v) const {
        const int l = ket.raised.l;
        if (ket.number < 0) return power_on(axis, {t, u, v}) == 1 ? factor : 0;
        return factor * electrons.of(l - 1, ket.number, ket.side, axis)[hermite_index(l, t, u, v)];
    }
};

namespace step {

/// An item is a distribution. The slopes start as zeros.
struct ExpandDensitySlopes {
    PairsView pairs;
    const double* density;
    DensitySlopes slopes;

    HAYATE_HD void operator()(Index i) const {
        const Distribution own = pairs.distributions[i];
        const Product product(pairs, own);
        const int second = product.first_atom() == product.second_atom() ? 0 : 1;
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const ExpandedTerm term(pairs, own, m, n);
            const auto add = [&](int side, int x, const HermiteSeries& moved) {
                double* sums = slopes.of(own.l, int(i), side, x);
                term.plain().with(x, moved).for_each([&](int t, int u, int v, double e) {
                    sums[hermite_index(own.l + 1, t, u, v)] += factor * density[place] * e;
                });
            };
            for (int x = 0; x < 3; ++x) {
                add(0, x, term.by_a(x));
                add(second, x, term.by_b(x));
            }
        });
    }
};

/// As WeighKets does.
struct WeighMovingKets {
    MovingKets kets;
    KetIndex index;
    KetKey* keys;

    HAYATE_HD void operator()(Index i) const {
        const MovingKet ket = kets.list[i];
        const double weight = ket.number < 0 ? std::fabs(kets.factor) : bound_of(ket);
        keys[i] = KetKey(index.key(ket.raised.l, ket.raised.box, weight_bin(float(weight))));
    }

    [[nodiscard]] HAYATE_HD double bound_of(const MovingKet& ket) const {
        const double p = 1 / ket.raised.inverse_exponent;
        double moments[max_pair_l + 1] = {1}, sum = 0;
        for (int t = 0; t < ket.raised.l; ++t) moments[t + 1] = moments[t] * std::sqrt(p * (2 * t + 1));
        for_each_hermite(ket.raised.l, [&](int t, int u, int v) {
            const Vec3 slope = on_each_axis([&](int x) { return kets.density(ket, x, t, u, v); });
            sum += norm(slope) * moments[t] * moments[u] * moments[v] / std::sqrt(2.0 * (t + u + v) + 1);
        });
        return sum * std::sqrt(std::sqrt(2 * p / pi));
    }
};

/// An item is an axis and a ket in sorted order.
struct WriteMovingKets {
    MovingKets kets;
    const int* order;
    KetLayout layout;
    KetRecords records;

    HAYATE_HD void operator()(Index i) const {
        const int axis = int(i / layout.items()), sorted = int(i % layout.items());
        const MovingKet ket = kets.list[order[sorted]];
        const int l = ket.raised.l;
        const Index to = axis * layout.values() + layout.start(l, sorted);
        records.write_header(to, ket.raised.centre, ket.raised.inverse_exponent);
        double four[4] = {};
        int count = 0;
        for_each_hermite(l, [&](int t, int u, int v) {
            four[count % 4] = ((t + u + v) % 2 == 1 ? -1 : 1) * kets.density(ket, axis, t, u, v);
            ++count;
            if (count % 4 != 0 && count < hermite_count(l)) return;
            records.write_density(to, (count - 1) / 4, four);
            for (double& value : four) value = 0;
        });
    }
};

/// Takes the potentials on tiles of the next class to those of the distributions' own, and to the gradient of the
/// density's energy in them.
struct UseRaisedPotentials {
    PairsView pairs;
    Tiles raised;
    const double* potentials;
    DensitySlopes slopes;
    TileLayout layout;  ///< of the same tiles with their own classes
    Tile* tiles;
    double* lowered;
    GradientSums gradient;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(raised, i);
        const int l = at.tile.l - 1, number = int(i / tile_size);
        if (at.lane == 0) (tiles[number] = at.tile).l = l;
        if (at.empty()) return;
        double* own = lowered + layout.start(l, number) + at.lane;
        for_each_hermite(l, [&](int t, int u, int v) {
            own[Index(hermite_index(l, t, u, v)) * tile_size] = potentials[at.potential(hermite_index(l + 1, t, u, v))];
        });
        const Distribution bra = pairs.distributions[at.distribution()];
        const int atoms[2] = {pairs.packed.atom_of[pairs.primitives[bra.a].first_function],
                              pairs.packed.atom_of[pairs.primitives[bra.b].first_function]};
        for (int side = 0; side < (atoms[0] == atoms[1] ? 1 : 2); ++side) {
            gradient.add(atoms[side], i, on_each_axis([&](int x) {
                             const double* density = slopes.of(l, at.distribution(), side, x);
                             double sum = 0;
                             for (int h = 0; h < hermite_count(l + 1); ++h)
                                 sum += density[h] * potentials[at.potential(h)];
                             return sum;
                         }));
        }
    }
};

}  // namespace step
}  // namespace hayate
