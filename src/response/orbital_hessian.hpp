// The energy's second derivatives by the angles of rotations, in hartree per square radian. It is never stored:
//
//     (H K)_ia = 2 n [(ε_a - ε_i) K_ia + G_ia],
//
// where n electrons fill an orbital, and G is the Fock matrix's response to the change of the density.
#pragma once

#include "hamiltonian/terms.hpp"
#include "response/rotation_space.hpp"

namespace hayate {

/// A smaller curvature is within the error of the Hessian's products, or comes from the grid alone, as when the hole of
/// an atom or a linear radical turns.
inline constexpr double flat_curvature = 2e-4;
/// Where levels are close, the electrons' response decides the curvature, and is about this large.
inline constexpr double least_gap_term = 0.1;

/// The orbitals at which a Hessian is taken. The Fock matrix is diagonal among those that are filled alike.
struct ReferenceOrbitals {
    std::span<const SharedMatrix> sets;
    std::span<const OperatorMatrix> focks;  ///< by spin, in the distribution's memory
    const Angles& gaps;                     ///< 2 n (ε_a - ε_i)
};

/// Every call is collective. What it is made from must outlive it.
class OrbitalHessian {
public:
    /// Takes from some angles those that are forbidden.
    using Confine = std::function<void(Angles&)>;

    /// With antisymmetric densities it is that of imaginary rotations, which a restricted open shell lacks.
    OrbitalHessian(const RotationSpace& of, ReferenceOrbitals orbitals, FockResponse respond, Confine confine,
                   MatrixSymmetry symmetry = MatrixSymmetry::symmetric);

    /// The terms get all these directions, which are of unit length, in one batch.
    [[nodiscard]] std::vector<Angles> times(std::span<const Angles> directions) const;
    /// Divides by a positive estimate of the Hessian, plus a shift.
    void precondition(double shift, Angles& angles) const;

    const RotationSpace& space;

private:
    /// Adds the part of a product that keeps the Fock matrices as they are.
    void add_at_fixed_fock(const Angles& direction, Angles& image) const;
    void add_for_shared_orbitals(const Angles& direction, Angles& image) const;

    ReferenceOrbitals orbitals_;
    FockResponse respond_;
    Confine confine_;
    MatrixSymmetry symmetry_;
    std::vector<SharedMatrix> focks_in_orbitals_;  ///< by spin, of a restricted open shell only
};

}  // namespace hayate
