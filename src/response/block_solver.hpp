// The coupled-perturbed equations H x = -g, for many perturbations at once. All are solved in one subspace, to which
// each adds its preconditioned residual: Pople, Krishnan, Schlegel and Binkley, Int. J. Quantum Chem. S13, 225 (1979).
#pragma once

#include <optional>

#include "response/rotation_space.hpp"

namespace hayate {

/// A symmetric H, which need not be positive. A column holds this rank's part of one or more rotations.
struct CoupledEquations {
    /// Of columns of unit length.
    std::function<Matrix(const Matrix&)> times;
    std::function<void(Matrix&)> precondition;
    /// A mode of H with a smaller curvature takes no part.
    double flat;
};

struct CoupledSolutions {
    Matrix rotations;
    Matrix residuals;  ///< H x + g, with what is left along the flat modes
};

/// Collective. The solutions, once no residual is longer than `limit`. Nothing if that is not reached, or if `stopped`
/// says so after a batch.
[[nodiscard]] std::optional<CoupledSolutions> solve_coupled(const RotationSpace& space,
                                                            const CoupledEquations& equations, Factor slopes,
                                                            double limit, const std::function<bool()>& stopped);

}  // namespace hayate
