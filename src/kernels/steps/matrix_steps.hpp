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

struct RoundToSingle {
    double* values;

    HAYATE_HD void operator()(Index i) const { values[i] = rounded_to_single(values[i]); }
};

struct ScaleColumns {
    double* matrix;
    int rows;
    const double* factors;

    HAYATE_HD void operator()(Index i) const { matrix[i] *= factors[i / rows]; }
};

struct SetIdentity {
    double* matrix;
    int rows;

    HAYATE_HD void operator()(Index i) const { matrix[i] = i % rows == i / rows ? 1 : 0; }
};

/// One Jacobi step for the rotation K of scf/rotation.hpp, which lies under the identity in `span`.
struct RelaxRotation {
    const double* fock;
    int occupied, virtuals;
    const double* residual;
    double* span;

    HAYATE_HD void operator()(Index i) const {
        const Index n = occupied + virtuals, a = occupied + i % virtuals, o = i / virtuals;
        const double gap = fock[a * (n + 1)] - fock[o * (n + 1)];
        span[a + o * n] -= residual[i] / (gap > 1e-6 ? gap : 1e-6);  // levels that have crossed make it diverge
    }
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

/// Writes a whole dense matrix: `off_diagonal` is 1 for an operator and ½ for a density.
template <class Real>
struct Unpack {
    PackedIndex packed;
    const double* values;
    double off_diagonal;
    Real* dense;

    HAYATE_HD void operator()(Index i) const {
        const int mu = int(i / packed.functions), nu = int(i % packed.functions);
        const Index place = packed(mu, nu);
        dense[i] = place < 0 ? Real(0) : Real(values[place] * (mu == nu ? 1 : off_diagonal));
    }
};

/// Adds a dense matrix plus its transpose, with a factor for the diagonal and one for the rest.
struct AddPacked {
    PackedIndex packed;
    const double* dense;
    double diagonal, off_diagonal;
    double* values;

    HAYATE_HD void operator()(Index i) const {
        const int mu = int(i / packed.functions), nu = int(i % packed.functions);
        const Index place = nu <= mu ? packed(mu, nu) : -1;
        if (place >= 0)
            values[place] +=
                (dense[i] + dense[Index(nu) * packed.functions + mu]) * (mu == nu ? diagonal : off_diagonal);
    }
};

}  // namespace hayate::step
