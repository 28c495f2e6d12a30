// The work of one exchange build in one precision, and which quartets belong to it.
#pragma once

#include "integrals/exchange/shell_pairs.hpp"
#include "kernels/gradient.hpp"

namespace hayate {

/// That share the integrals of one walk.
inline constexpr int most_densities = 16;

/// Some of a rank's tiles, by class.
struct TileBatch {
    const int* tiles;
    int first[PairClass::count + 1];
    /// Those of kernels/screening_steps.hpp: for each tile and shell in its reach, by colour, and for each tile
    /// and entry of its chunks.
    const float *weights, *chunk_bounds;

    [[nodiscard]] HAYATE_INLINE int size() const { return first[PairClass::count]; }
};

template <class Real>
struct ExchangeWork {
    /// factor × erf(ωr) / r
    struct Operator {
        Real factor, inverse_omega_squared;
    };

    ShellPairsView pairs;
    TileBatch batch;
    const Quad<Real>* bra_quads;
    const Real* ket_layers;
    const Quad<Real>* tables;

    int operators;  ///< 0 only counts the quartets
    Operator of[2];
    float over, up_to;  ///< the terms of this precision have their bounds between these
    float skip;         ///< the same bound, for a quartet of primitives

    /// Over the Cartesian functions, and one for each density. K is a matrix plus its transpose, or minus it for
    /// an antisymmetric density.
    int batch_size;
    const double* densities;
    double* matrices;
    double* counts;  ///< of the quartets of primitives, and of their operations

    /// Only for the energy's gradient, which takes the place of the matrices. αβ / (α + β) of each product is beside
    /// its quad, or in a layer of `tile_size`.
    GradientSums gradient;
    const Real *bra_reduced, *ket_reduced;

    [[nodiscard]] HAYATE_INLINE bool for_gradient() const { return gradient.sums != nullptr; }
    /// Adds a ket's derivatives, from those by the bra as a whole and by the ket's second shell.
    HAYATE_INLINE void add_to_ket(Ket ket, Index item, Vec3 by_bra, Vec3 by_d) const {
        gradient.add(pairs.shells[ket.c].atom, item, -by_bra - by_d);
        gradient.add(pairs.shells[ket.d].atom, item, by_d);
    }

    [[nodiscard]] bool any() const { return up_to > over; }

    /// Whether a tile of the batch may have terms of this work with the chunk at one of its entries.
    [[nodiscard]] HAYATE_INLINE bool meets_chunk_at(int entry, int place) const {
        return batch.chunk_bounds[Index(place) * pairs.reach.entries() + entry] > over;
    }

    /// What a bra's bound is multiplied by to bound its terms with a tile of the batch, or 0 if they are not this
    /// work's.
    [[nodiscard]] HAYATE_INLINE float weight(const Bra& bra, int place, int tile) const {
        int a = bra.a, b = bra.b;
        if (!pairs.reach.is_everywhere()) {
            a = pairs.reach.colour_of(tile, cluster_of(a)) * cluster_size + in_cluster(a);
            b = pairs.reach.colour_of(tile, cluster_of(b)) * cluster_size + in_cluster(b);
            if (a < 0 || b < 0) return 0;
        }
        const float* weights = batch.weights + Index(place) * pairs.reach.colours.count * cluster_size;
        const float of_a = weights[a], of_b = weights[b];
        const float weight = for_gradient() ? of_a * of_b : of_a > of_b ? of_a : of_b;
        const float bound = bra.bound * weight;
        return bra.turn >= turn_of(tile) && bound > over && bound <= up_to ? weight : 0;
    }
};

}  // namespace hayate
