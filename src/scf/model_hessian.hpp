// A cheap estimate of whether a closed shell is a saddle point, which takes no Fock build.
#pragma once

#include "scf/cycles.hpp"
#include "scf/kernels/model_hessian_steps.hpp"

namespace hayate {

/// The share of exchange within an atom that stands in for a functional's kernel.
inline constexpr double local_exchange = 0.1;
/// The model's eigenvalue that gives cause for a check. docs/scf.md has its values for stable and unstable molecules.
inline constexpr double suspect_response = -0.9;

/// In hartree. Exchange draws no valence electron and hole together by as much, so a wider gap is stable.
[[nodiscard]] double most_attraction(ExactExchange exchange);
/// By function.
[[nodiscard]] std::vector<step::ChargeCloud> clouds_of(const Basis& basis);

/// Whether a model of the orbital Hessian comes near to a negative curvature. The orbitals are canonical. Collective.
[[nodiscard]] bool hints_at_instability(const Cycles& cycles, const SharedMatrix& orbitals, Levels levels);

}  // namespace hayate
