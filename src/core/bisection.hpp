// An order of points in which those that follow one another lie near one another.
#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace hayate {

/// Halves the points along the longest side of their box, again and again, until a part has `group` or fewer. Only the
/// last group is not full, and points at one place keep their order. It returns their numbers.
[[nodiscard]] std::vector<int> in_compact_groups(std::span<const Vec3> points, int group);

}  // namespace hayate
