// The intrinsic reaction coordinate: steepest descent from a saddle point in mass-weighted coordinates, by the method
// of Gonzalez and Schlegel, J. Phys. Chem. 94, 5523 (1990).
#pragma once

#include "geometry/surface.hpp"

namespace hayate {

struct PathSettings {
    double step = 0.2;  ///< in bohr times the root of a dalton
    int most_points = 100;
};

struct PathPoint {
    Sample sample;
    double distance;  ///< along the path from the saddle, and negative backwards
};

struct Path {
    enum class End { near_minimum, out_of_points, no_energy };

    End end;
    std::vector<PathPoint> points;  ///< without the saddle
    int gradients;
};

/// Leaves along the Hessian's lowest mode, which is negative. Forward, the mode's largest component grows.
[[nodiscard]] Path follow_path(const Curvature& saddle, std::span<const double> masses, bool forward,
                               const Surface& surface, PathSettings settings,
                               const std::function<void(const PathPoint&)>& report);

}  // namespace hayate
