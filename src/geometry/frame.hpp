// The passage between Cartesian and internal coordinates at one geometry.
//
// With Wilson's B and the weights W, the length of a step is measured by M = BᵀWB. That is a band matrix over the 3N
// coordinates, and no matrix over the many internal ones is ever made. Constraints and rigid motions join M with large
// weights.
#pragma once

#include "geometry/band_matrix.hpp"
#include "geometry/connectivity.hpp"
#include "geometry/constraints.hpp"
#include "geometry/hessian.hpp"
#include "geometry/surface.hpp"

namespace hayate {

/// Cartesian steps of unit length in M that make a Hessian diagonal, by ascending curvature.
struct Modes {
    std::vector<Numbers> vectors;
    std::vector<double> values;

    /// Σ amount × vector
    [[nodiscard]] Numbers combined(const Numbers& amounts) const;
    /// Each vector's product with a Cartesian gradient.
    [[nodiscard]] Numbers slopes(const Numbers& gradient) const;
};

class Frame {
public:
    /// No mode counts as softer, and none as negative unless it is under minus this.
    static constexpr double least_curvature = 2e-5;

    /// It refers to the first two.
    Frame(const Connectivity& set, const Constraints& constraints, Positions positions);

    [[nodiscard]] const Numbers& values() const { return values_; }
    [[nodiscard]] Numbers internal_gradient(const std::vector<Vec3>& gradient) const;
    /// B and Bᵀ.
    [[nodiscard]] Numbers internal_step(const Numbers& step) const;
    [[nodiscard]] Numbers cartesian_gradient(const Numbers& gradient) const;

    /// All of them, from dense matrices. Those that a constraint forbids have the value 1.
    [[nodiscard]] Modes modes(const InternalHessian& hessian) const;
    /// Only those within the space that `count` steps of Lanczos's recurrence reach from an internal gradient. They
    /// hold nearly all of a step downhill.
    [[nodiscard]] Modes modes_along(const Numbers& gradient, const InternalHessian& hessian, int count) const;
    /// The two forms of a Hessian differ by the gradient times the coordinates' own curvature.
    [[nodiscard]] InternalHessian internal_hessian(const Curvature& curvature) const;
    [[nodiscard]] Curvature cartesian_hessian(const InternalHessian& hessian, const Sample& sample) const;

    /// Where a Cartesian step leads if the internal coordinates go straight on. Nothing if they cannot.
    [[nodiscard]] std::optional<Positions> after(const Numbers& step) const;
    /// The shortest step towards a change of the internal coordinates that meets the constraints, to first order.
    [[nodiscard]] Numbers step_for(const Numbers& change) const;

private:
    /// M⁻¹ times a vector.
    [[nodiscard]] Numbers solve(const Numbers& vector) const;
    /// Adds M without the rigid motions.
    template <class Matrix>
    void add_metric(Matrix& matrix) const;
    /// Adds Bᵀ diag(factors) B.
    template <class Matrix>
    void add_diagonal(const Numbers& factors, Matrix& matrix) const;
    [[nodiscard]] Square cartesian_form(const InternalHessian& hessian) const;
    void add_bending(double sign, const Numbers& gradient, Square& matrix) const;
    /// Of a matrix against M.
    [[nodiscard]] Eigenvectors generalised(Square matrix) const;

    const Connectivity& set_;
    const Constraints& constraints_;
    Positions positions_;
    std::vector<Measured> measured_;
    Numbers values_;
    BandMatrix factor_;                          ///< of M without the rigid motions
    std::vector<Numbers> rigid_, solved_rigid_;  ///< those, and their solutions with it
};

/// Moves a molecule until it meets the constraints, as little as it can. Throws InputError if they cannot be met.
[[nodiscard]] Positions meeting(const Constraints& constraints, const Molecule& molecule);
/// Throws the same error, but moves only the atoms that the constraints name, and so is quick for any molecule.
void check_can_meet(const Constraints& constraints, const Molecule& molecule);

}  // namespace hayate
