// The field of one set of point charges at another, such as that of the nuclei at a molecule's surroundings.
#pragma once

#include "chem/point_charge.hpp"
#include "chem/point_sums.hpp"

namespace hayate {

/// If both sets have so many points, multipoles are faster than the sum over all pairs.
inline constexpr std::size_t least_for_point_multipoles = 8000;

/// On the host, at this rank's share of the targets, and zero at the others. A target that lies on a charge gets a
/// potential that is meaningless but finite.
[[nodiscard]] PointSums::Field field_at(std::span<const PointCharge> targets, std::span<const PointCharge> sources,
                                        const Communicator& ranks);

}  // namespace hayate
