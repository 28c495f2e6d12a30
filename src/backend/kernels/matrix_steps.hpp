// Steps over the elements of column-major matrices.
#pragma once

#include "kernels/math.hpp"
#include "kernels/packed.hpp"

namespace hayate::step {

/// result = a x + b y
struct Combine {
    double a;
    const double* x;
    double b;
    const double* y;
    double* result;

    HAYATE_HD void operator()(Index i) const { result[i] = a * x[i] + b * y[i]; }
};

/// Adds some runs of one array to runs of another, which may overlap. An item is a lane of a run.
struct AddRuns {
    static constexpr int lanes = 4;

    const Index* ends;  ///< a run is as long as the step from its entry to the next
    const Index *from, *to;
    const double* values;
    double* sums;

    HAYATE_HD void operator()(Index i) const {
        const Index run = i / lanes;
        for (Index k = i % lanes; k < ends[run + 1] - ends[run]; k += lanes)
            atomic_add(sums + to[run] + k, values[from[run] + k]);
    }
};

/// Divides a vector by its length, unless that is 0, and copies it.
struct Normalise {
    const double* squared_length;
    double *values, *copy;

    HAYATE_HD void operator()(Index i) const {
        copy[i] = values[i] *= *squared_length > 0 ? 1 / std::sqrt(*squared_length) : 0;
    }
};

struct ScaleColumns {
    double* matrix;
    int rows;
    const double* factors;

    HAYATE_HD void operator()(Index i) const { matrix[i] *= factors[i / rows]; }
};

/// Of a matrix's columns from `first_column` on.
struct SubtractFromIdentity {
    double* matrix;
    int rows, first_column;

    HAYATE_HD void operator()(Index i) const { matrix[i] = (i % rows == first_column + i / rows ? 1 : 0) - matrix[i]; }
};

/// The source's strides let it be transposed, or a diagonal.
struct CopyBlock {
    const double* from;
    Index row_stride, column_stride;
    int rows;
    double* to;
    int leading;

    HAYATE_HD void operator()(Index i) const {
        const Index row = i % rows, column = i / rows;
        to[row + column * leading] = from[row * row_stride + column * column_stride];
    }
};

/// Divides by a diagonal that is raised to `least`, and then shifted.
struct Precondition {
    const double* diagonal;
    double least, shift;
    double* values;

    HAYATE_HD void operator()(Index i) const { values[i] /= (diagonal[i] > least ? diagonal[i] : least) + shift; }
};

/// The strict lower triangle of A - Aᵀ, row after row.
struct AntisymmetricPart {
    const double* matrix;
    int size;
    double* triangle;

    HAYATE_HD void operator()(Index i) const {
        const Index row = i / size, column = i % size;
        if (column < row) triangle[row * (row - 1) / 2 + column] = matrix[row + column * size] - matrix[i];
    }
};

/// Writes columns of a packed matrix's dense one.
struct Unpack {
    PackedIndex packed;
    const double* values;
    double* dense;
    int first_column;
    double below = 1, above = 1;  ///< the factors on either side of the diagonal

    HAYATE_HD void operator()(Index i) const {
        const int row = int(i % packed.functions), column = first_column + int(i / packed.functions);
        const Index place = packed(row, column);
        dense[i] = place < 0 ? 0 : values[place] * (row > column ? below : row < column ? above : 1);
    }
};

/// Writes a block of a density, which lies either on the diagonal or all on one side of it.
struct PackDensityBlock {
    PackedIndex packed;
    const double* block;
    int rows, first_row, first_column;
    double factor;
    double mirror;  ///< D_νμ / D_μν
    double* values;

    HAYATE_HD void operator()(Index i) const {
        const int mu = first_column + int(i / rows), nu = first_row + int(i % rows);
        const Index place = first_row != first_column || nu <= mu ? packed(mu, nu) : -1;
        if (place >= 0) values[place] = (nu > mu ? 2 : nu < mu ? 2 * mirror : (1 + mirror) / 2) * factor * block[i];
    }
};

}  // namespace hayate::step
