// What the kernels of seminumerical exchange read and write: tables on patches of a grid, and tiles of shell pairs.
#pragma once

#include "grid/blocks.hpp"
#include "kernels/harmonics.hpp"

namespace hayate {

/// A patch is so many blocks of a grid that lie close together. They have one list of live shells.
inline constexpr int patch_blocks = 8, patch_points = patch_blocks * block_points;
/// Of a table's rows. A power of two would put them all into the same sets of a cache.
inline constexpr int row_pitch = patch_points + 32;

/// For each patch of a batch, some rows with a value for each of its points.
template <class Real>
struct PatchTable {
    Real* values;
    int rows;

    [[nodiscard]] HAYATE_INLINE Real* at(int block, int row) const {
        return values + (Index(block / patch_blocks) * rows + row) * row_pitch + block % patch_blocks * block_points;
    }
};

/// The shells that a density can couple to a batch's live ones. Each has a slot, and a row for each of its monomials.
struct ShellsInReach {
    int slots, rows;
    const int* shell_at;   ///< by slot
    const int* first_row;  ///< by slot
    const int* slot_of;    ///< by shell; negative if it has none
};

/// A tile's members have at most so many monomials together, for which a GPU keeps F and G in shared memory.
inline constexpr int tile_rows = 18;

/// Some neighbouring shells of one l, its members, with all their pairs in which the other shell has no lower l.
struct PairTile {
    int first_member, members;
    int first_pair[max_shell_l + 2];  ///< by the other shell's l; within that they go by the other shell
};

struct TilePair {
    int a, b;    ///< the other shell and the member
    int member;  ///< b's number in its tile
    int first_product, products;
    float bound;  ///< its first product's
};

/// The product of two primitives. Those of a pair go by falling bound.
template <class Real>
struct alignas(16) PrimitiveProduct {
    Real toward_b;  ///< its centre is P = A + toward_b (B - A)
    Real inverse_exponent;
    Real charge;  ///< of its bare Gaussian; halved if a = b, since that pair is its own mirror image
    Real bound;   ///< Schwarz's, with the monomials
};

/// A pair of shells, as a block of points needs it.
template <class Real>
struct alignas(16) PairVisit {
    Real origin_from_a[3];  ///< the block's
    int row_a;
    Real b_from_a[3];
    int row_b;
    int first_product, products;  ///< those that matter there
    int slot_a, slot_b;
    PrimitiveProduct<Real> leading;  ///< a copy of the first, which is often the only one
};

/// The operator full / r + attenuated × erf(ωr) / r.
template <class Real>
struct PairOperator {
    Real full, attenuated, inverse_omega_squared;
    const Quad<Real>* tables;
};

enum class PairResult {
    potentials,  ///< G = A F, in the rows of F
    forces,      ///< the derivatives of ½ Fᵀ A F by each shell's centre, in three rows for each slot
};

/// A walk over all pairs in reach, for each block of a batch.
template <class Real>
struct PairWork {
    PairResult result;
    GridView grid;
    ShellsInReach reach;
    const PairTile* tiles;
    const int* tiles_in_reach;  ///< by their members' l
    int first_tile[max_shell_l + 2];
    const int* members;
    const TilePair* pairs;
    const PrimitiveProduct<Real>* products;
    PairOperator<Real> form;
    const int* x_norms;   ///< by block: the bits of a float, the largest norm of a row of X there
    const int* f_norms;   ///< by block and slot: the same of F
    float threshold;      ///< of a term of the energy
    float matrix_weight;  ///< that of a term of K is higher by its inverse
    PatchTable<Real> f, sums;
    double* flops;  ///< by block

    [[nodiscard]] HAYATE_INLINE int blocks() const { return int(grid.points / block_points); }

    /// False if the pair does not matter on the block. It adds X A F to K, and F A F to the energy.
    HAYATE_INLINE bool plan_visit(int block, const TilePair& pair, PairVisit<Real>& visit) const {
        const int slot_a = reach.slot_of[pair.a], slot_b = reach.slot_of[pair.b];
        if (slot_a < 0 || slot_b < 0) return false;
        const int* norms = f_norms + Index(block) * reach.slots;
        const auto f_a = bits_as<float>(norms[slot_a]), f_b = bits_as<float>(norms[slot_b]);
        const float x = matrix_weight * bits_as<float>(x_norms[block]);
        const float weight = std::fmax(f_a, f_b) * std::fmax(std::fmin(f_a, f_b), x);
        if (pair.bound * weight <= threshold) return false;

        int count = 1;
        for (; count < pair.products; ++count) {
            if (float(products[pair.first_product + count].bound) * weight <= threshold) break;
        }
        const Vec3 a = grid.shells[pair.a].centre;
        const Vec3 origin = grid.blocks[block].origin - a, b = grid.shells[pair.b].centre - a;
        visit = {{Real(origin.x), Real(origin.y), Real(origin.z)},
                 reach.first_row[slot_a],
                 {Real(b.x), Real(b.y), Real(b.z)},
                 reach.first_row[slot_b],
                 pair.first_product,
                 count,
                 slot_a,
                 slot_b,
                 products[pair.first_product]};
        return true;
    }
};

/// Calls body(Int<la>, Int<lb>) for la ≥ lb.
template <int La = 0, int Lb = 0, class Body>
void with_pair_class(int la, int lb, Body&& body) {
    if (la == La && lb == Lb) return body(Int<La>{}, Int<Lb>{});
    if constexpr (Lb < max_shell_l) with_pair_class<(Lb < La ? La : La + 1), (Lb < La ? Lb + 1 : 0)>(la, lb, body);
}

}  // namespace hayate
