// The passage between Cartesian and internal coordinates at one geometry.
//
// With Wilson's B and the weights W, the length of a step is measured by M = BᵀWB. That is a sparse matrix over the 3N
// coordinates, and no matrix over the many internal ones is ever made. Constraints and rigid motions join M as a
// Penalty. A small molecule's M is factorised, and a large one's equations are solved by iteration.
#pragma once

#include "geometry/connectivity.hpp"
#include "geometry/stiffness.hpp"
#include "geometry/surface.hpp"

namespace hayate {

/// Cartesian steps of unit length in M that make a Hessian diagonal, by ascending curvature.
struct Modes {
    std::vector<Numbers> vectors;
    std::vector<double> values;

    [[nodiscard]] static Modes of(const Eigenvectors& found);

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
    Frame(const Connectivity& set, const Constraints& constraints, Positions positions,
          int large_from = atoms_of_a_large_search);
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    [[nodiscard]] bool is_large() const { return std::ssize(positions_) >= large_from_; }
    [[nodiscard]] const Numbers& values() const { return wilson_.values(); }
    [[nodiscard]] Numbers internal_gradient(const std::vector<Vec3>& gradient) const;
    /// B and Bᵀ.
    [[nodiscard]] Numbers internal_step(const Numbers& step) const { return wilson_.times(step); }
    [[nodiscard]] Numbers cartesian_gradient(const Numbers& gradient) const {
        return wilson_.transposed_times(gradient);
    }
    [[nodiscard]] Numbers metric_times(const Numbers& step) const;
    /// It refers to this frame.
    [[nodiscard]] Stiffness stiffness(const InternalHessian& hessian) const;

    /// All of them, from dense matrices. Those that a constraint forbids have the value 1.
    [[nodiscard]] Modes modes(const InternalHessian& hessian) const;
    /// The two forms of a Hessian differ by the gradient times the coordinates' own curvature.
    [[nodiscard]] InternalHessian internal_hessian(const Curvature& curvature) const;
    [[nodiscard]] Curvature cartesian_hessian(const InternalHessian& hessian, const Sample& sample) const;

    /// Where a Cartesian step leads if the internal coordinates go straight on. Nothing if they cannot.
    [[nodiscard]] std::optional<Positions> after(const Numbers& step) const;
    /// The shortest step towards a change of the internal coordinates that meets the constraints, to first order.
    [[nodiscard]] Numbers step_for(const Numbers& change, double tolerance = Stiffness::exact) const;

private:
    /// M⁻¹ times a vector.
    [[nodiscard]] Numbers solve(const Numbers& vector, double tolerance) const;
    [[nodiscard]] const Cholesky& factor() const;
    [[nodiscard]] Square cartesian_form(const InternalHessian& hessian) const;
    void add_bending(double sign, const Numbers& gradient, Square& matrix) const;

    const Connectivity& set_;
    const Constraints& constraints_;
    Positions positions_;
    int large_from_;
    WilsonMatrix wilson_;
    Penalty penalty_;
    // Of M, each made when it is first needed.
    mutable std::optional<Cholesky> factor_;
    mutable std::optional<Multigrid> multigrid_;
};

/// Moves a molecule until it meets the constraints, as little as it can. Throws InputError if they cannot be met.
[[nodiscard]] Positions meeting(const Constraints& constraints, const Molecule& molecule);
/// Throws the same error, but moves only the atoms that the constraints name, and so is quick for any molecule.
void check_can_meet(const Constraints& constraints, const Molecule& molecule);

}  // namespace hayate
