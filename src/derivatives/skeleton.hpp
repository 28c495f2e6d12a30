// The derivatives of a Hamiltonian's matrices and of its energy by the atoms' positions, at fixed densities. They are
// the skeleton of a Hessian, to which the orbitals' response adds the rest.
//
// Fitted and seminumerical exchange have the derivatives of the analytic term that they stand for.
#pragma once

#include "derivatives/electrostatics.hpp"

namespace hayate {

/// Every call is collective, and what it gives is whole on every rank. The Hamiltonian has no regions, and no shell
/// over `max_hessian_l`.
class Skeleton {
public:
    /// The energy-weighted density is that of energy_weighted_density(). All must outlive it.
    Skeleton(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities,
             const DensityMatrix& energy_weighted, Timings& timings);

    /// What displace() takes of the back end's memory for each atom.
    [[nodiscard]] double bytes_per_atom() const;
    /// The rows hold the overlap's part, -Σ W S^xy, too.
    [[nodiscard]] Displacements displace(std::span<const int> atoms);

private:
    void add_analytic_terms(Displacements& moved);

    const Hamiltonian& hamiltonian_;
    const PairList& pairs_;
    std::span<const DensityMatrix> densities_;
    DensityMatrix total_;
    Timings& timings_;
    Electrostatics electrostatics_;
    std::optional<ExchangeEngine> exchange_;
    std::vector<double> of_all_atoms_;  ///< this rank's HessianSums, of the terms that make no rows
};

}  // namespace hayate
