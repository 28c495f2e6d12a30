// The energy's analytic second derivatives by the atoms' positions, and the dipole's first. In the terms of
// scf/linear_response.hpp,
//
//     ∂²E/∂x∂y = skeleton + f^x · U^y + U^x · R^y = skeleton + U^y · R^x + U^x · f^y.
//
// This is stationary in the rotations, so its error is the square of theirs. They can therefore come from a rough
// kernel, if R comes from the fine one. A rough solution δ^y of H δ = -R^y then takes away most of that square too, as
// δ^y · R^x. An electric field is one more perturbation. Pople, Krishnan, Schlegel and Binkley, Int. J. Quantum Chem.
// S13, 225 (1979).
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "scf/problem.hpp"

namespace hayate {

/// The derivatives by one coordinate.
struct HessianRow {
    int coordinate;
    /// Of the gradient, and 0 for an atom that does not move. An element is better than its mirror image in an earlier
    /// row.
    std::vector<double> slopes;
    Vec3 dipole_slope;
};

struct HessianRequest {
    std::vector<int> atoms;    ///< that move
    std::vector<int> missing;  ///< those of them whose rows are wanted
    /// After each batch of atoms, with their number.
    std::function<void(int)> on_integrals{};
    std::function<void(std::span<const HessianRow>)> on_rows{};
};

enum class HessianEnd {
    done,
    unconverged,  ///< or stopped by the settings' watch
    too_large,    ///< the perturbations do not fit the memory
    flat,         ///< a displacement drives a rotation of the orbitals that has no curvature
};

/// Why a model has no analytic Hessian, or nothing if it has.
[[nodiscard]] std::optional<std::string> lack_of_analytic_hessian(const KohnShamModel& model);

/// Of a converged state with orbitals. Collective, and all ranks get the rows. They share the derivative integrals.
/// Then each solves for its own perturbations, if it has a machine `alone`, and the settings' watch is of that machine.
/// Otherwise they share each build.
[[nodiscard]] HessianEnd nuclear_hessian(Hamiltonian& hamiltonian, const ScfResult& state,
                                         const HessianRequest& request, const ScfSettings& settings, Timings& timings,
                                         const Machine* alone = nullptr);

}  // namespace hayate
