// The orbitals' relaxation under perturbations that change the overlap, in the terms of scf/linear_response.hpp. The
// rotations come from a rough kernel, the remainders R from the fine one, and the corrections δ from the rough one
// again: H δ = -R.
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

    /// The order to which a solution's error enters a property.
    enum class Order { first, second };

    struct Kind {
        Order order;
        MatrixSymmetry symmetry = MatrixSymmetry::symmetric;
        /// As LinearResponse::images_of() takes them. Only a lone solver may have any.
        std::span<const DensityMatrix> offsets{};
    };

    /// Each of the `solvers` has a response of its own, with the same orbitals. It may lack a rough kernel.
    Relaxation(const LinearResponse& response, MatrixDistribution solvers, Kind kind);

    /// Collective. From f, and U before any rotation. The solvers share the columns, and each gets all results. Nothing
    /// if any has not converged, or has been stopped.
    [[nodiscard]] std::optional<Solution> solve(const Matrix& slopes, const Matrix& turns);

private:
    using Kernel = LinearResponse::Kernel;

    [[nodiscard]] std::optional<Solution> solve_alone(const Matrix& slopes, const Matrix& turns);
    /// Nothing also if a rough kernel proves too rough.
    [[nodiscard]] std::optional<Solution> solve_with(Kernel kernel, const Matrix& slopes, Matrix turns) const;
    [[nodiscard]] Matrix remainders(Kernel kernel, const Matrix& slopes, const Matrix& turns) const;
    /// Each column's length is divided by its scale, if that is over 1.
    [[nodiscard]] double longest(const Matrix& columns, std::span<const double> scales) const;

    const LinearResponse& response_;
    Backend& backend_;
    MatrixDistribution solvers_;
    Kind kind_;
    bool trusts_rough_kernel_;
};

}  // namespace hayate
