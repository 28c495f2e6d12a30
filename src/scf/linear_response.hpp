// How a converged state answers to perturbations. One that changes the Fock matrix by F and the overlap by S, at a
// fixed density, changes a spin's density by
//
//     δD = δD_S + n Σ K_ia (C_i C_aᵀ ± C_a C_iᵀ),    δD_S = -n Σ S_ij C_i C_jᵀ,
//
// where the rotation solves H K = -g, with the slopes g_ia = 2 n (F - ε_i S + G[δD_S])_ia. The lower sign is for
// imaginary perturbations, whose matrices are antisymmetric.
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "response/block_solver.hpp"
#include "scf/orbital_rotations.hpp"

namespace hayate {

/// Every call is collective. Its dense matrices are in the memory of the machine's distribution, and its packed ones in
/// the back end's.
class LinearResponse {
public:
    /// The state has electrons. The error is that of ResponseRequest. The settings' watch may stop any solution.
    LinearResponse(Hamiltonian& hamiltonian, const ScfResult& state, const ScfSettings& settings, Timings& timings,
                   double error = 1e-6);

    /// The state with canonical orbitals, and the Hamiltonian's last build.
    [[nodiscard]] const Point& point() const { return point_; }
    [[nodiscard]] const OrbitalRotations& rotations() const { return rotations_; }
    [[nodiscard]] const RotationSpace& space() const { return rotations_.space; }
    [[nodiscard]] bool stopped() const { return cycles_.stopped(); }
    /// After other builds.
    void linearise_again();

    /// g, of an operator that acts on both spins alike and leaves the overlap as it is, at any orbitals.
    [[nodiscard]] Angles slopes_of(const OperatorMatrix& perturbation, const Point& at) const;
    /// A column for each.
    [[nodiscard]] Matrix slopes_of(std::span<const OperatorMatrix> perturbations) const;

    /// δD_S. This and the next are not for a restricted open shell.
    [[nodiscard]] DensityBatch changes_by(std::span<const OperatorMatrix> overlaps) const;
    /// G, for as many densities as fit the memory at once.
    [[nodiscard]] OperatorBatch respond(const DensityBatch& trials) const { return respond_(trials); }
    [[nodiscard]] int most_trials() const;

    /// A perturbation among the orbitals. The blocks between occupied ones are this rank's columns for each spin.
    struct Projection {
        Angles slopes;
        Buffer<double> overlap, fock;  ///< S_ij, and n (F - ε_i S + ½ G)_ij
    };
    [[nodiscard]] Projection project(const OperatorMatrix& overlap, std::span<const OperatorMatrix> focks,
                                     std::span<const OperatorMatrix> responses) const;

    /// As solve_coupled() does.
    [[nodiscard]] std::optional<CoupledSolutions> solve(Factor slopes, double limit,
                                                        MatrixSymmetry symmetry = MatrixSymmetry::symmetric) const;
    /// For real perturbations that oscillate, with the frequency in hartree. Their real and imaginary rotations solve
    /// H₊ x - 2 n ω y = -g and H₋ y - 2 n ω x = 0, and it returns x.
    [[nodiscard]] std::optional<Matrix> solve_at(double frequency, const Matrix& slopes, double limit) const;

private:
    [[nodiscard]] OrbitalHessian hessian(MatrixSymmetry symmetry) const;
    /// Of the rows of some columns from `first` on, which hold a rotation.
    void put_images(const OrbitalHessian& hessian, const Matrix& directions, int first, Matrix& images) const;
    void precondition(Matrix& columns) const;

    ScfProblem problem_;
    CycleReport unreported_;
    Cycles cycles_;
    OrbitalRotations rotations_;
    Point point_;
    std::vector<Levels> levels_;
    double error_;
    FockResponse respond_;
};

}  // namespace hayate
