// How a converged state answers to perturbations. One that changes the Fock matrix by F and the overlap by S, at a
// fixed density, changes a spin's density by
//
//     δD = n Σ U_ip (C_i C_pᵀ ± C_p C_iᵀ),    U_ij = -½ S_ij,    U_ia = K_ia.
//
// The rotation K makes the elements R_ia vanish, in
//
//     R = f + 2 n G[δD] + 2 n (ε_a - ε_i) K,    f_ip = 2 n (F - ε_i S)_ip.
//
// The lower sign is for imaginary perturbations, whose matrices are antisymmetric. U, f and R lie as Angles do, with
// the elements between occupied orbitals in place of a rotation's zeros.
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "hamiltonian/stand_ins.hpp"
#include "response/block_solver.hpp"
#include "scf/orbital_rotations.hpp"

namespace hayate {

/// Every call is collective. Its dense matrices are in the memory of the machine's distribution, and its packed ones in
/// the back end's.
class LinearResponse {
public:
    enum class Kernel {
        fine,   ///< the model's own
        rough,  ///< of its ResponseStandIns, once add_rough_kernel() has made them
    };

    /// The orbitals are those of a state with electrons. The error is that of ResponseRequest. The settings' watch may
    /// stop any solution.
    LinearResponse(Hamiltonian& hamiltonian, std::span<const SharedMatrix> orbitals, const ScfSettings& settings,
                   Timings& timings, double error = 1e-6);

    /// The state with canonical orbitals, and the Hamiltonian's last build.
    [[nodiscard]] const Point& point() const { return point_; }
    [[nodiscard]] const OrbitalRotations& rotations() const { return rotations_; }
    [[nodiscard]] const RotationSpace& space() const { return rotations_.space; }
    [[nodiscard]] bool stopped() const { return cycles_.stopped(); }
    /// Asks the watch anew, which a response does by itself.
    [[nodiscard]] bool asks_to_stop() {
        cycles_.count_builds(0);
        return stopped();
    }
    /// After other builds.
    void linearise_again();
    void add_rough_kernel(const Hamiltonian& hamiltonian);
    [[nodiscard]] bool has_rough_kernel() const { return stand_ins_.has_value(); }
    /// Among ranks that each have a response of one state. Their signs and degenerate orbitals would differ.
    void take_first_orbitals(Reduction& ranks);

    /// g, of an operator that acts on both spins alike and leaves the overlap as it is, at any orbitals.
    [[nodiscard]] Angles slopes_of(const OperatorMatrix& perturbation, const Point& at) const;
    /// A column for each.
    [[nodiscard]] Matrix slopes_of(std::span<const OperatorMatrix> perturbations) const;

    /// This and the next three are not for a restricted open shell.
    struct Projection {
        Angles slopes, turn;  ///< f, and U before any rotation
    };
    [[nodiscard]] Projection project(const OperatorMatrix& overlap, std::span<const OperatorMatrix> focks) const;
    /// δD, for each column of U.
    [[nodiscard]] DensityBatch changes_by(Factor turns, MatrixSymmetry symmetry) const;
    /// R - f, for each column of U. The `offsets`, if any, are taken from the columns' δD first.
    [[nodiscard]] Matrix images_of(const Matrix& turns, Kernel kernel, MatrixSymmetry symmetry,
                                   std::span<const DensityMatrix> offsets) const;
    /// Without the elements between occupied orbitals.
    [[nodiscard]] Matrix rotational_part(Factor columns) const;

    /// For H K = -g. It must not outlive this.
    [[nodiscard]] CoupledSolver solver(MatrixSymmetry symmetry = MatrixSymmetry::symmetric,
                                       Kernel kernel = Kernel::fine) const;
    /// For real perturbations that oscillate, with the frequency in hartree. Their real and imaginary rotations solve
    /// H₊ x - 2 n ω y = -g and H₋ y - 2 n ω x = 0, and it returns x.
    [[nodiscard]] std::optional<Matrix> solve_at(double frequency, const Matrix& slopes, double limit) const;

private:
    [[nodiscard]] const FockResponse& respond(Kernel kernel) const {
        return kernel == Kernel::fine ? respond_ : respond_roughly_;
    }
    /// 2 n G, with a column for each trial.
    [[nodiscard]] Matrix responses_to(const DensityBatch& trials, Kernel kernel) const;
    /// As many densities as fit the memory at once.
    [[nodiscard]] int most_trials() const;
    [[nodiscard]] OrbitalHessian hessian(MatrixSymmetry symmetry, Kernel kernel = Kernel::fine) const;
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
    std::optional<ResponseStandIns> stand_ins_;
    FockResponse respond_, respond_roughly_;
};

}  // namespace hayate
