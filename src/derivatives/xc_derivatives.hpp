// The derivatives of exchange and correlation on a grid that moves with the atoms. At a point with the weight w, the
// energy density e, the densities n = (ρ, ∇ρ, τ), the potential v and the kernel f,
//
//     F^x = ⟨(μν)^x|w v⟩ + ⟨μν|u^x⟩,    u^x = w f n^x + w^x v,
//     E^xy = Σ (w v n^xy + w^xy e) + Σ (u^x n^y + v n^x w^y).
#pragma once

#include "derivatives/displacements.hpp"
#include "hamiltonian/hamiltonian.hpp"

namespace hayate {

/// Each adds this rank's share. This one has the first sum of E^xy, between different atoms.
void add_xc_hessian(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities, HessianSums hessian);
/// All of F^x, and the rows of the second sum.
void add_xc_slopes(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities, Displacements& moved);

}  // namespace hayate
