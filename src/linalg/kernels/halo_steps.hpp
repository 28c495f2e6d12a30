// The steps by which ranks share a sparse matrix, and lend one another its blocks.
#pragma once

#include "linalg/kernels/block_plan_steps.hpp"

namespace hayate::step {

/// For each slot. A large block's norm becomes negative, so that one sum over the ranks tells all of them both.
struct SignNorms {
    int blocks;
    bool symmetric;
    const BlockPlace* places;
    double* norms;

    HAYATE_HD void operator()(Index slot) const {
        const auto [row, column] = places[slot];
        const double signed_norm = norms[row * blocks + column] *= -1;
        if (symmetric) norms[column * blocks + row] = signed_norm;
    }
};

/// After that sum, for each entry of the tables.
struct SplitNorms {
    BlockOwners owners;
    double* norms;
    std::uint8_t* is_large;
    int* slots;

    HAYATE_HD void operator()(Index entry) const {
        is_large[entry] = norms[entry] < 0 ? 1 : 0;
        norms[entry] = std::fabs(norms[entry]);
        if (!owners.is_own({int(entry / owners.blocks), int(entry % owners.blocks)})) slots[entry] = -1;
    }
};

/// Marks the entries of a product's factors that this rank's blocks of it need. An item is one of those and a term.
struct MarkFactors {
    BlockFormula formula;
    const BlockPlace* places;
    const double* sizes;
    std::uint8_t *of_a, *of_b;

    HAYATE_HD void operator()(Index i) const {
        const BlockPlace place = places[i / formula.blocks];
        const int k = int(i % formula.blocks);
        const double size = sizes[place.row * formula.blocks + place.column];
        if (formula.bound(place, k) <= formula.truncation.least_term(size)) return;
        of_a[formula.a.matrix.entry(place.row, k)] = 1;
        of_b[formula.b.entry(k, place.column)] = 1;
    }
};

/// For each of the BlockPlaces: its owner, plus the number of ranks if it is small, or twice that if it is not wanted.
struct KeyByOwner {
    BlockOwners owners;
    bool symmetric;
    const double* norms;
    const std::uint8_t *is_large, *wanted;  ///< null for all
    std::uint32_t* keys;

    HAYATE_HD void operator()(Index i) const {
        const BlockPlaces all{owners.blocks};
        const auto [row, column] = all[i];
        keys[i] = 2 * owners.ranks;
        if (!all.holds(all[i]) || (symmetric && row < column)) return;
        const int entry = row * owners.blocks + column, mirror = symmetric ? column * owners.blocks + row : entry;
        if (norms[entry] == 0 || (wanted != nullptr && wanted[entry] == 0 && wanted[mirror] == 0)) return;
        keys[i] = owners.of(all[i]) + (is_large[entry] != 0 ? 0 : owners.ranks);
    }
};

/// For each key, how many of the sorted ones are under it.
struct FindFirstOfKeys {
    const std::uint32_t* sorted;
    int size;
    int* first;

    HAYATE_HD void operator()(Index key) const {
        int low = 0;
        for (int high = size; low < high;) {
            const int middle = low + (high - low) / 2;
            if (sorted[middle] < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        first[key] = low;
    }
};

/// Puts the blocks of some places end to end. An item is a piece of one.
struct PackBlocks {
    struct alignas(16) Piece {
        std::uint32_t bits[4];
    };

    int blocks, pieces_in_block;
    const BlockPlace* places;
    const int* slots;
    const Piece* stored;
    Piece* packed;

    HAYATE_HD void operator()(Index i) const {
        const auto [row, column] = places[i / pieces_in_block];
        packed[i] = stored[Index(slots[row * blocks + column]) * pieces_in_block + i % pieces_in_block];
    }
};

}  // namespace hayate::step
