#include "geometry/internal.hpp"

#include "core/units.hpp"

namespace hayate {

double Internal::difference(double to, double from) const {
    return kind == Kind::torsion ? std::remainder(to - from, 2 * pi) : to - from;
}

double angle_between(std::span<const Vec3> positions, int a, int b, int c) {
    const Vec3 u = positions[a] - positions[b], v = positions[c] - positions[b];
    return std::atan2(norm(cross(u, v)), dot(u, v));
}

bool is_defined(const Internal& internal, std::span<const Vec3> positions, double margin) {
    for (int first = 0; first + 2 < internal.size(); ++first) {
        const double angle =
            angle_between(positions, internal.atoms[first], internal.atoms[first + 1], internal.atoms[first + 2]);
        if (angle < margin || angle > pi - margin) return false;
    }
    return true;
}

Measured::Measured(const Internal& internal, std::span<const Vec3> positions) {
    const auto [a, b, c, d] = internal.atoms;
    const Vec3 u = positions[a] - positions[b];
    if (internal.kind == Internal::Kind::stretch) {
        value = norm(u);
        slopes = {unit(u), -unit(u)};
        return;
    }
    const Vec3 v = positions[c] - positions[b];
    if (internal.kind == Internal::Kind::torsion) {
        // Blondel and Karplus, J. Comput. Chem. 17, 1132 (1996), with IUPAC's sign.
        const Vec3 w = positions[d] - positions[c], first = cross(v, u), second = cross(v, w);
        value = std::atan2(dot(cross(first, second), unit(v)), dot(first, second));
        const Vec3 by_a = (-norm(v) / squared_norm(first)) * first, by_d = (norm(v) / squared_norm(second)) * second;
        const Vec3 lever = (1 / squared_norm(v)) * (dot(u, v) * by_a + dot(w, v) * by_d);
        slopes = {by_a, lever - by_a, -lever - by_d, by_d};
        return;
    }
    if (internal.kind == Internal::Kind::bend) {
        const Vec3 normal = unit(cross(u, v));
        value = angle_between(positions, a, b, c);
        slopes[0] = (1 / squared_norm(u)) * cross(u, normal);
        slopes[2] = (1 / squared_norm(v)) * cross(normal, v);
    } else {
        const auto across = [&](Vec3 arm) {
            return (1 / norm(arm)) * (internal.axis - dot(internal.axis, unit(arm)) * unit(arm));
        };
        value = dot(unit(u) + unit(v), internal.axis);
        slopes[0] = across(u);
        slopes[2] = across(v);
    }
    slopes[1] = -slopes[0] - slopes[2];
}

}  // namespace hayate
