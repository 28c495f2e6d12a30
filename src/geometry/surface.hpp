// The energy as a function of the atoms' positions. This folder knows nothing of what computes it.
#pragma once

#include <functional>
#include <optional>

#include "geometry/linear.hpp"

namespace hayate {

struct Sample {
    Positions positions;
    double energy;
    std::vector<Vec3> gradient;
};

/// Gives nothing where it has no energy.
using Surface = std::function<std::optional<Sample>(const Positions&)>;

/// A point with its Cartesian second derivatives.
struct Curvature {
    Sample at;
    Square hessian;
};

}  // namespace hayate
