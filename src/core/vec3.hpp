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
HAYATE_INLINE constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
HAYATE_INLINE constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
HAYATE_INLINE constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }
HAYATE_INLINE constexpr Vec3 along_axis(int axis) { return {double(axis == 0), double(axis == 1), double(axis == 2)}; }
HAYATE_INLINE constexpr Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HAYATE_INLINE constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HAYATE_INLINE constexpr double squared_norm(Vec3 a) { return dot(a, a); }
HAYATE_INLINE double norm(Vec3 a) { return std::sqrt(dot(a, a)); }
HAYATE_INLINE Vec3 unit(Vec3 a) { return (1 / norm(a)) * a; }

}  // namespace hayate
