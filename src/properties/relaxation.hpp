// The orbitals' relaxation under a Hessian's perturbations, in the terms of scf/linear_response.hpp. The rotations come
// from a rough kernel, the remainders R from the fine one, and the corrections δ from the rough one again: H δ = -R.
#pragma once

#include "scf/linear_response.hpp"

namespace hayate {

class Relaxation {
public:
    /// A column for each perturbation.
    struct Solution {
        Matrix turns, remainders, corrections;  ///< U, R and δ
        /// Whether a perturbation drives a rotation that has no curvature.
        bool is_flat;
    };

    /// Each of the `solvers` has a response of its own, with the same orbitals. Without its rough kernel, the solutions
    /// are made so tight that they may be used to the first order.
    Relaxation(const LinearResponse& response, MatrixDistribution solvers);

    /// Collective. From f, and U before any rotation. The solvers share the columns, and each gets all results. Nothing
    /// if any has not converged, or has been stopped.
    [[nodiscard]] std::optional<Solution> solve(const Matrix& slopes, const Matrix& turns);

private:
    using Kernel = LinearResponse::Kernel;

    [[nodiscard]] std::optional<Solution> solve_alone(const Matrix& slopes, const Matrix& turns);
    [[nodiscard]] std::optional<Solution> solve_with(Kernel kernel, const Matrix& slopes, Matrix turns) const;
    [[nodiscard]] Matrix remainders(Kernel kernel, const Matrix& slopes, const Matrix& turns) const;
    [[nodiscard]] double longest(const Matrix& columns) const;

    const LinearResponse& response_;
    Backend& backend_;
    MatrixDistribution solvers_;
    bool trusts_rough_kernel_;
};

}  // namespace hayate
