// The steps that turn a density into sorted kets, and decide which of them each tile takes in which precision.
#pragma once

#include "core/thresholds.hpp"
#include "integrals/coulomb/weight_bins.hpp"
#include "kernels/product.hpp"
#include "kernels/tiers.hpp"

namespace hayate {

/// The density on one distribution's Hermite Gaussians.
template <int L>
struct HermiteDensity {
    double values[4 * density_quads(L)] = {};

    HAYATE_INLINE HermiteDensity(Int<L> l, const PairsView& pairs, const Distribution& ket, const double* density) {
        const Product product(pairs, ket);
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) HAYATE_LAMBDA {
            const double weight = factor * density[place];
            if (weight != 0) product.expand(l, m, n, [&](int h, double e) HAYATE_LAMBDA { values[h] += weight * e; });
        });
    }
};

/// All kets' records, in both precisions.
struct KetRecords {
    Quad<double>* doubles;
    Quad<float>* singles;

    template <int L>
    HAYATE_INLINE void write(Int<L> /*l*/, Index to, const Distribution& ket, const double* density) const {
        write_header(to, ket.centre, ket.inverse_exponent);
        up_to(Int<density_quads(L) - 1>{}, [&](auto q) HAYATE_LAMBDA { write_density(to, q, density + 4 * q); });
    }

    HAYATE_INLINE void write_header(Index to, Vec3 centre, double inverse_exponent) const {
        const Split<float> x(centre.x), y(centre.y), z(centre.z);
        doubles[to] = {{centre.x, centre.y, centre.z, inverse_exponent}};
        doubles[to + 1] = {};
        singles[to] = {{x.high, y.high, z.high, float(inverse_exponent)}};
        singles[to + 1] = {{x.low, y.low, z.low, 0}};
    }

    HAYATE_INLINE void write_density(Index to, int quad, const double* four) const {
        doubles[to + ket_header_quads + quad] = {{four[0], four[1], four[2], four[3]}};
        singles[to + ket_header_quads + quad] = {{float(four[0]), float(four[1]), float(four[2]), float(four[3])}};
    }
};

namespace step {

/// For each distribution, its key. Of several densities, the heaviest decides.
template <class Tier>
struct WeighKets {
    PairsView pairs;
    const Distribution* distributions;
    const double* density;
    KetLayout layout;
    KetIndex index;
    bool first_density;
    KetKey* keys;

    HAYATE_HD void operator()(Index i) const {
        i += Tier::first(layout);
        const Distribution ket = distributions[i];
        Tier::with_class(ket.l, [&](auto l) HAYATE_LAMBDA {
            const auto key = KetKey(index.key(l, ket.box, weight_bin(weight(l, ket))));
            if (first_density || key < keys[i]) keys[i] = key;
        });
    }

    // The weight bounds the square root of the self-repulsion, by the triangle inequality and
    // (tuv|tuv) = √(2p/π) p^n (2t-1)!! (2u-1)!! (2v-1)!! / (2n+1) with n = t + u + v.
    template <int L>
    [[nodiscard]] HAYATE_INLINE float weight(Int<L> l, const Distribution& ket) const {
        const HermiteDensity<L> hermite(l, pairs, ket, density);
        const auto p = float(1 / ket.inverse_exponent);
        float moments[L + 1] = {1};
        up_to(l - Int<1>{},
              [&](auto t) HAYATE_LAMBDA { moments[t + 1] = moments[t] * std::sqrt(p * float(2 * t + 1)); });
        float sum = 0;
        for_each_hermite(l, [&](auto t, auto u, auto v) HAYATE_LAMBDA {
            sum += std::abs(float(hermite.values[hermite_index(L, t, u, v)])) * moments[t] * moments[u] * moments[v] *
                   Math<float>::inverse_sqrt(float(2 * (t + u + v) + 1));
        });
        return sum * std::sqrt(std::sqrt(p * float(2 / pi)));
    }
};

/// For each ket in sorted order, its record in both precisions. Computing the density again costs less than keeping
/// it, since most kets are too light for any tile.
template <class Tier>
struct WriteKets {
    PairsView pairs;
    const Distribution* distributions;
    const double* density;
    const KetKey* sorted_keys;
    const int* order;
    int used_bins;
    KetLayout layout;
    KetRecords records;

    HAYATE_HD void operator()(Index i) const {
        i += Tier::first(layout);
        if (int(sorted_keys[i] % weight_bins) >= used_bins) return;
        const Distribution ket = distributions[order[i]];
        Tier::with_class(ket.l, [&](auto l) HAYATE_LAMBDA { write(l, ket, layout.start(l, int(i))); });
    }

    template <int L>
    HAYATE_INLINE void write(Int<L> l, const Distribution& ket, Index to) const {
        HermiteDensity<L> hermite(l, pairs, ket, density);
        for_each_hermite(l, [&](auto t, auto u, auto v) HAYATE_LAMBDA {
            hermite.values[hermite_index(L, t, u, v)] *= (t + u + v) % 2 == 1 ? -1 : 1;
        });
        records.write(l, to, ket, hermite.values);
    }
};

/// For each class of kets and each tile: its two walks, and their share of the counts.
struct PlanWalks {
    /// The tiles count into several censuses in turn, since atomic operations on one address queue up.
    static constexpr int censuses = 16;

    Tiles tiles;
    NearBoxes near;
    KetIndex index;
    CoulombThresholds thresholds;
    Walk *singles, *doubles;
    InteractionCounts* counts;  ///< those of single precision, then those of double

    HAYATE_HD void operator()(Index i) const {
        const int l = int(i / tiles.layout.items()), number = int(i % tiles.layout.items());
        const Tile& tile = tiles.list[number];
        const int end = bins_over(thresholds.skip, tile.bound);
        int middle = bins_over(thresholds.double_above, tile.bound);
        if (middle > end || overflows_single(tile, l)) middle = end;
        Walk in_double{0, 0, short(middle)}, in_single{0, short(middle), short(end)};
        for (Index place = near.first[tile.box]; place < near.first[tile.box + 1]; ++place) {
            const int* starts = index.starts + index.key(l, near.boxes[place], 0);
            in_double.kets += starts[middle] - starts[0];
            in_single.kets += starts[end] - starts[middle];
        }
        singles[i] = in_single;
        doubles[i] = in_double;
        count(counts[number % censuses], number, l, in_single.kets);
        count(counts[censuses + number % censuses], number, l, in_double.kets);
    }

    HAYATE_HD void count(InteractionCounts& in, int number, int l, int kets) const {
        if (kets == 0) return;
        const Tile& tile = tiles.list[number];
        atomic_add(&in.count[tile.l][l], double(kets) * tile.count);
        atomic_max(&in.tiles[tile.l][l], number + 1 - tiles.layout.first[tile.l]);
    }

    /// The Boys recurrence holds (2α)^n for a class of total angular momentum n, and quadrature (2α n)^(n/2).
    [[nodiscard]] HAYATE_HD static bool overflows_single(const Tile& tile, int l) {
        const auto n = float(tile.l + l);
        const float binades = tile.l + l <= max_boys_order ? (n + 0.5F) * std::log2(2 * tile.steepest)
                                                           : 0.5F * (n + 1) * std::log2(2 * n * tile.steepest);
        return binades > 120;
    }
};

}  // namespace step
}  // namespace hayate
