// The matrix of a basis's effective core potentials, and its gradient. The local part is a sum of Gaussians, whose
// potentials the back end contracts. The projectors' part is made on the host, and ranks take its spheres in turn.
#pragma once

#include "core/communicator.hpp"
#include "integrals/pair_list.hpp"

namespace hayate {

/// This rank's share.
[[nodiscard]] OperatorMatrix core_potential_matrix(const Basis& basis, const PairList& pairs,
                                                   const Communicator& ranks);

/// Adds this rank's share of the gradient of a density's trace with that matrix.
void add_core_potential_gradient(const Basis& basis, const PairList& pairs, const Communicator& ranks,
                                 const DensityMatrix& density, std::span<Vec3> gradient);

/// The local parts of all cores.
[[nodiscard]] std::vector<Gaussian> local_core_potentials(const Basis& basis);
/// This rank's share of the projectors' local derivatives by a magnetic field, as in derivatives/magnetic.hpp.
[[nodiscard]] std::vector<OperatorMatrix> magnetic_slopes_of_projectors(const Basis& basis, const PairList& pairs,
                                                                        const Communicator& ranks);

}  // namespace hayate
