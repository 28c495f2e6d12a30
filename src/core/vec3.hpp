#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace hayate {

struct Vec3 {
    double x = 0, y = 0, z = 0;

    HAYATE_INLINE constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

HAYATE_INLINE constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HAYATE_INLINE constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HAYATE_INLINE constexpr Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
HAYATE_INLINE constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HAYATE_INLINE constexpr double squared_norm(Vec3 a) { return dot(a, a); }
HAYATE_INLINE double norm(Vec3 a) { return std::sqrt(dot(a, a)); }

}  // namespace hayate
