// Canonical orthogonalisation: X with XᵀSX = 1, without the combinations of functions that are nearly null.
#pragma once

#include "scf/machine.hpp"

namespace hayate {

struct Orthogonaliser {
    /// Drops the eigenvalues under `cut`.
    Orthogonaliser(const Machine& machine, Matrix overlap, double cut);

    Matrix x;
    int dropped = 0;
    double least_kept = 0;
};

}  // namespace hayate
