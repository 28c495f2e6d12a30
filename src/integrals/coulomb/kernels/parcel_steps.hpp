// The steps by which kets travel to the ranks that have bras near them. In a parcel, a ket is its key within its class,
// its centre, 1/q and its Hermite densities, all as doubles.
#pragma once

#include "integrals/coulomb/kernels/ket_steps.hpp"
#include "kernels/search.hpp"

namespace hayate {

struct ParcelShape {
    static constexpr int header = 5;

    int densities;

    [[nodiscard]] HAYATE_INLINE int of(int l) const { return header + densities * hermite_count(l); }
};

/// Some kets of one class that follow one another, both in a sorted list and in the parcels.
struct KetRun {
    int l;
    KetRange kets;
    Index start;  ///< in the parcels
    int leaf;     ///< of those that are sent, as their receiver numbers it
};

namespace step {

/// For each class and each of some leaves, its kets that have records.
struct FindLeafKets {
    KetIndex index;
    int used_bins, leaf_count;
    const int* leaves;
    KetRange* ranges;

    HAYATE_HD void operator()(Index i) const {
        ranges[i] = index.range(int(i / leaf_count), leaves[i % leaf_count], 0, used_bins);
    }
};

/// An item is a lane of a run.
struct PackKets {
    static constexpr int lanes = 32;

    const KetRun* runs;
    ParcelShape shape;
    KetLayout layout;
    const KetKey* keys;
    const Quad<double>* records;
    double* parcels;

    HAYATE_HD void operator()(Index i) const {
        const auto [l, kets, start, leaf] = runs[i / lanes];
        for (int ket = kets.begin + int(i % lanes); ket < kets.end; ket += lanes) {
            double* to = parcels + start + Index(ket - kets.begin) * shape.of(l);
            const Quad<double>* record = records + layout.start(l, ket);
            *to++ = double(leaf) * weight_bins + keys[ket] % weight_bins;
            for (const double number : record->at) *to++ = number;
            for (int which = 0; which < shape.densities; ++which, record += layout.values()) {
                for (int h = 0; h < hermite_count(l); ++h) *to++ = record[ket_header_quads + h / 4].at[h % 4];
            }
        }
    }
};

/// For each ket that has arrived, its place in the parcels and its key. The runs cover all of them in order.
struct LocateKets {
    const KetRun* runs;
    int run_count;
    ParcelShape shape;
    const double* parcels;
    KetIndex index;
    Index* places;
    KetKey* keys;

    HAYATE_HD void operator()(Index i) const {
        const KetRun run = runs[first_not(0, run_count, [&](int number) { return runs[number].kets.end <= i; })];
        places[i] = run.start + (i - run.kets.begin) * shape.of(run.l);
        keys[i] = KetKey(index.key(run.l, 0, 0) + Index(parcels[places[i]]));
    }
};

/// For each of those in sorted order, its records.
struct UnpackKets {
    const double* parcels;
    const Index* places;
    const int* order;
    ParcelShape shape;
    KetLayout layout;
    KetRecords records;

    HAYATE_HD void operator()(Index i) const {
        int l = 0;
        while (i >= layout.first[l + 1]) ++l;
        const double* from = parcels + places[order[i]];
        const double* density = from + ParcelShape::header;
        for (int which = 0; which < shape.densities; ++which, density += hermite_count(l)) {
            const Index to = which * layout.values() + layout.start(l, int(i));
            records.write_header(to, {from[1], from[2], from[3]}, from[4]);
            for (int quad = 0; quad < density_quads(l); ++quad) {
                double four[4];
                for (int k = 0; k < 4; ++k) four[k] = 4 * quad + k < hermite_count(l) ? density[4 * quad + k] : 0;
                records.write_density(to, quad, four);
            }
        }
    }
};

}  // namespace step
}  // namespace hayate
