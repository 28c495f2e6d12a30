// The quadrature around one atom: radial shells times Lebedev rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/vec3.hpp"

namespace hayate {

struct GridChoice {
    /// Takes "coarse", "fine", "ultrafine" or "R,A". Throws InputError.
    explicit GridChoice(std::string_view name);

    [[nodiscard]] std::string description() const;

    int radial = 0, angular = 0;
    bool pruned = false;
    /// A shell is alive on a block unless its norm there is known to be under this.
    double shell_cut = 0;
};

struct AtomicGrid {
    AtomicGrid(int element, const GridChoice& choice);

    std::vector<Vec3> offsets;
    std::vector<double> weights;
};

}  // namespace hayate
