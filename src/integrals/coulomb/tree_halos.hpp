// What the ranks' locally essential trees exchange, for some of their boxes that hold bras. All of it is collective.
#pragma once

#include "integrals/coulomb/ket_halo.hpp"
#include "linalg/value_halo.hpp"

namespace hayate {

/// Fetches the kets near some leaves.
[[nodiscard]] KetHalo ket_halo(const MatrixDistribution& ranks, const Octree& tree, std::span<const int> leaves);
/// Adds what the other ranks hold to the reduced moments of the sources of some boxes' links.
[[nodiscard]] ValueHalo moment_halo(const MatrixDistribution& ranks, const Octree& tree, std::span<const int> boxes,
                                    int order);
/// Brings the derivatives of those among some boxes that other ranks translate to.
[[nodiscard]] ValueHalo derivative_halo(const MatrixDistribution& ranks, const Octree& tree, std::span<const int> boxes,
                                        int order);

}  // namespace hayate
