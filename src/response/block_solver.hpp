// The coupled-perturbed equations H x = -g, for many perturbations at once. All are solved in one subspace, to which
// each adds its preconditioned residual: Pople, Krishnan, Schlegel and Binkley, Int. J. Quantum Chem. S13, 225 (1979).
#pragma once

#include <memory>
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

class BlockSubspace;

/// Its subspace lasts, so a correction to earlier solutions needs few new directions. Every call is collective.
class CoupledSolver {
public:
    CoupledSolver(const RotationSpace& space, CoupledEquations equations, std::function<bool()> stopped);
    CoupledSolver(CoupledSolver&&) noexcept;
    ~CoupledSolver();

    /// The solutions, once no residual is longer than `limit`. Nothing if that is not reached, or if `stopped` says so
    /// after a batch.
    [[nodiscard]] std::optional<CoupledSolutions> solve(Factor slopes, double limit);

private:
    const RotationSpace& space_;
    CoupledEquations equations_;
    std::function<bool()> stopped_;
    std::unique_ptr<BlockSubspace> subspace_;
};

}  // namespace hayate
