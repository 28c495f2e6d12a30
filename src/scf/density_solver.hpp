// The step from a Fock matrix to the density that fills its lowest levels,
//
//     P = Σ_i C_i C_iᵀ over the occupied solutions of F C = S C ε,
//
// which need not pass through the orbitals C. The iteration, the gradient, the populations and the checkpoints ask for
// no more than is here. A mixed guess and spurious levels need all the levels, and so exist only with Diagonalisation.
#pragma once

#include "scf/cycles.hpp"

namespace hayate {

/// FP - PF, in the orthonormal basis.
struct Commutator {
    double norm;           ///< of a triangle, and so of F_virtual,occupied
    Buffer<double> error;  ///< what DIIS keeps of it on this rank
};

/// Of one spin. Fock matrices are in the distribution's memory, and every call that gives or takes a matrix is
/// collective.
class DensitySolver {
public:
    DensitySolver() = default;
    DensitySolver(const DensitySolver&) = delete;
    DensitySolver& operator=(const DensitySolver&) = delete;
    virtual ~DensitySolver() = default;

    virtual void solve(const OperatorMatrix& fock) = 0;
    /// The same for a matrix near the last, and only as closely as DIIS needs. The levels may stay as they were.
    virtual void follow(const OperatorMatrix& fock) { solve(fock); }
    /// Starts from a spin's state at this geometry or one nearby.
    virtual void adopt(const NearbyOrbitals& nearby, int spin) = 0;

    /// `occupancy` × P, as the terms take it, and the same on all ranks to the last bit.
    [[nodiscard]] virtual DensityMatrix density(double occupancy) const = 0;
    [[nodiscard]] virtual Commutator commutator(const OperatorMatrix& fock) const = 0;
    /// In hartree, from the last solve(): at least the HOMO and the LUMO, and tr(PF).
    [[nodiscard]] virtual const Levels& levels() const = 0;
    [[nodiscard]] virtual double band_energy() const = 0;
    /// Throws MachineError unless P S P = P.
    virtual void check_idempotent() const = 0;
    /// Of a closed shell, after solve(): whether a model of its orbital Hessian comes near to a negative curvature.
    [[nodiscard]] virtual bool hints_at_instability() const = 0;
    /// Any rows A with P = AᵀA, for Newton's method. natural_orbitals() makes them from P.
    [[nodiscard]] virtual SharedMatrix occupied() const = 0;
    /// Appends the spin's orbitals to a result, or else its DensityOnly.
    virtual void leave_in(ScfResult& result) && = 0;
};

}  // namespace hayate
