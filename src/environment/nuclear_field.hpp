// The nuclei and some point charges, summed directly on the host.
#pragma once

#include "core/communicator.hpp"
#include "integrals/coulomb/site_list.hpp"

namespace hayate {

/// Of the nuclei, at each site. Collective. A point that lies on a nucleus does not feel it.
[[nodiscard]] std::vector<double> nuclear_potentials(std::span<const Atom> atoms, std::span<const Site> sites,
                                                     const Communicator& ranks);
/// Their slopes, in the same way.
[[nodiscard]] std::vector<Vec3> nuclear_slopes(std::span<const Atom> atoms, std::span<const Site> sites,
                                               const Communicator& ranks);
/// Adds this rank's share of the gradient of the nuclei's energy in the potential of charges that stay where they are.
void add_nuclear_gradient(std::span<const Atom> atoms, std::span<const Site> sites, std::span<const double> charges,
                          const Communicator& ranks, std::span<Vec3> gradient);

}  // namespace hayate
