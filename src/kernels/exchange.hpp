// The work of one exchange build in one precision, and which quartets belong to it.
#pragma once

#include "kernels/shell_pairs.hpp"

namespace hayate {

inline constexpr int most_spins = 2;

/// Some of a rank's tiles, by class.
struct TileBatch {
    const int* tiles;
    int first[PairClass::count + 1];
    /// For each of them and each shell: the most that a ket's bound times the density between it and that shell is.
    const float* weights;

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

    /// Dense, over the Cartesian functions, and one for each spin. A matrix plus its transpose is K.
    int spins;
    const double* densities;
    double* matrices;
    double* counts;  ///< of the quartets of primitives, and of their operations

    [[nodiscard]] bool any() const { return up_to > over; }

    /// What a bra's bound is multiplied by to bound its terms with a tile of the batch, or 0 if they are not this
    /// work's. Of two tiles, the later one gives the bras.
    [[nodiscard]] HAYATE_INLINE float weight(const Bra& bra, int place, int tile) const {
        const float* weights = batch.weights + Index(place) * pairs.shell_count;
        const float weight = weights[bra.a] > weights[bra.b] ? weights[bra.a] : weights[bra.b];
        const float bound = bra.bound * weight;
        return bra.tile >= tile && bound > over && bound <= up_to ? weight : 0;
    }
};

}  // namespace hayate
