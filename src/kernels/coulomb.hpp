// What one Coulomb build hands to a back end: tiles of bras, kets by falling weight, and how far each tile walks.
#pragma once

#include "kernels/interaction.hpp"
#include "kernels/pairs.hpp"

namespace hayate {

/// A ket is a record of quads: its centre's high parts and 1/q; the low parts; its Hermite density.
inline constexpr int ket_header_quads = 2;
HAYATE_INLINE constexpr int density_quads(int l) { return pieces(hermite_count(l), 4); }
HAYATE_INLINE constexpr int ket_quads(int l) { return ket_header_quads + density_quads(l); }

/// Where each class starts in the arrays of kets.
struct KetLayout {
    int first[pair_classes + 1];
    Index first_quad[pair_classes + 1];

    [[nodiscard]] HAYATE_INLINE Index record(int l, int ket) const {
        return first_quad[l] + Index(ket - first[l]) * ket_quads(l);
    }
};

/// A tile takes a class's kets up to `double_end` in double precision, from there to `single_end` in single
/// precision, and skips the rest. Both count from the class's first ket.
struct Walk {
    int double_end, single_end;

    template <class Real>
    [[nodiscard]] HAYATE_INLINE int begin() const {
        return is_single<Real> ? double_end : 0;
    }
    template <class Real>
    [[nodiscard]] HAYATE_INLINE int end() const {
        return is_single<Real> ? single_end : double_end;
    }
};

/// The number of bra-ket interactions, by the bra's class and the ket's.
struct Census {
    double count[pair_classes][pair_classes];
};

/// The part of a build that is done in one precision.
template <class Real>
struct CoulombWork {
    const Distribution* distributions;
    const Tile* tiles;
    int first_tile[pair_classes + 1];
    const Walk* walks;  ///< by tile, then by the ket's class
    KetLayout layout;
    const Quad<Real>* kets;
    const Quad<Real>* tables;
    double* potentials;  ///< added to
};

/// A bra's centre relative to its tile's origin, and 1/p. The lanes past a tile's end repeat its first bra.
template <class Real>
HAYATE_INLINE Quad<Real> local_bra(const Distribution* distributions, const Tile& tile, int lane) {
    const Distribution& bra = distributions[tile.first + (lane < tile.count ? lane : 0)];
    return {{Real(bra.centre.x - tile.origin[0]), Real(bra.centre.y - tile.origin[1]),
             Real(bra.centre.z - tile.origin[2]), Real(bra.inverse_exponent)}};
}

/// A ket's centre relative to a tile's origin, and 1/q.
template <class Real>
HAYATE_INLINE Quad<Real> local_ket(const Quad<Real>* record, const Tile& tile) {
    Quad<Real> ket = record[0];
    const Quad<Real> low = record[1];
    up_to(Int<2>{}, [&](auto axis) HAYATE_LAMBDA { ket.at[axis] = (ket.at[axis] - tile.origin[axis]) + low.at[axis]; });
    return ket;
}

template <class T>
HAYATE_INLINE Separation<T> separation(const T* bra, const Quad<RealOf<T>>& ket) {
    return {{bra[0] - ket.at[0], bra[1] - ket.at[1], bra[2] - ket.at[2]}, bra[3] + ket.at[3]};
}

/// This many kets are summed in their own precision before the sum joins the potential in double precision.
inline constexpr int kets_per_sum = 256;

}  // namespace hayate
