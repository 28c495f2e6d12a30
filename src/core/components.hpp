// A list of vectors as one list of numbers: x, y and z of the first, then of the second, and so on.
#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace hayate {

static_assert(sizeof(Vec3) == 3 * sizeof(double));

inline std::span<double> components(std::vector<Vec3>& vectors) {
    return {reinterpret_cast<double*>(vectors.data()), 3 * vectors.size()};
}

inline std::span<const double> components(const std::vector<Vec3>& vectors) {
    return {reinterpret_cast<const double*>(vectors.data()), 3 * vectors.size()};
}

}  // namespace hayate
