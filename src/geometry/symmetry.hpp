#pragma once

#include "geometry/linear.hpp"

namespace hayate {

/// The number of rotations that take a molecule to itself, within 0.02 ångström. Atoms are alike if their masses are.
[[nodiscard]] int symmetry_number(const Positions& positions, std::span<const double> masses);

}  // namespace hayate
