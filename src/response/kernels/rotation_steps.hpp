// Steps over the elements of matrices whose rows and columns are orbitals.
#pragma once

#include "kernels/packed.hpp"

namespace hayate::step {

/// The elements of a matrix's columns, from `first_column` on, whose row is an occupied orbital and column is not.
struct OccupiedVirtual {
    int rows, first_column, occupied;

    [[nodiscard]] HAYATE_HD int row(Index i) const { return int(i % rows); }
    [[nodiscard]] HAYATE_HD int column(Index i) const { return first_column + int(i / rows); }
    [[nodiscard]] HAYATE_HD bool holds(Index i) const { return row(i) < occupied && column(i) >= occupied; }
};

struct AddOccupiedVirtual {
    OccupiedVirtual block;
    double factor;
    const double* from;
    double* to;

    HAYATE_HD void operator()(Index i) const {
        if (block.holds(i)) to[i] += factor * from[i];
    }
};

/// Adds the distances between the levels.
struct AddGaps {
    OccupiedVirtual block;
    double factor;
    const double* levels;
    double* to;

    HAYATE_HD void operator()(Index i) const {
        if (block.holds(i)) to[i] += factor * (levels[block.column(i)] - levels[block.row(i)]);
    }
};

/// Cuts a symmetric matrix's ties between the occupied orbitals and the others, and lifts the levels of those.
struct Decouple {
    OccupiedVirtual block;
    double lift;
    double* matrix;

    HAYATE_HD void operator()(Index i) const {
        const int row = block.row(i), column = block.column(i);
        if ((row < block.occupied) != (column < block.occupied)) matrix[i] = 0;
        if (row == column && row >= block.occupied) matrix[i] += lift;
    }
};

/// From the occupied rows of S and F to what LinearResponse::Projection holds.
struct ProjectPerturbation {
    OccupiedVirtual block;
    double occupancy;
    const double *levels, *overlap, *fock;
    double *slopes, *turn;

    HAYATE_HD void operator()(Index i) const {
        slopes[i] = 2 * occupancy * (fock[i] - levels[block.row(i)] * overlap[i]);
        turn[i] = block.holds(i) ? 0 : -overlap[i] / 2;
    }
};

}  // namespace hayate::step
