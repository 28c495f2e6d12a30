// The quadrature around one atom: radial shells times Lebedev rules.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/vec3.hpp"

namespace hayate {

struct GridChoice {
    /// The smaller rules of a pruned grid: in three spheres around the nucleus, and far from it.
    struct Pruning {
        std::array<int, 3> inner;
        int outer;
    };

    /// Takes "coarse", "fine", "ultrafine", "R,A", or "medium" or "dense", which are made for exact exchange. Throws
    /// InputError.
    explicit GridChoice(std::string_view text);

    [[nodiscard]] std::string description() const;

    std::string name;
    int radial = 0, angular = 0;
    std::optional<Pruning> pruning;
    /// A shell is alive on a block unless its norm there is known to be under this. Each grid's value keeps that error
    /// near a hundredth of the quadrature's own.
    double shell_cut = 1e-8;
    bool grows_with_row = false;  ///< each row of the periodic table after neon's adds a third of `radial`
};

struct AtomicGrid {
    AtomicGrid(int element, const GridChoice& choice);
    explicit AtomicGrid(std::vector<Vec3> points) : offsets(std::move(points)), weights(offsets.size(), 1) {}

    std::vector<Vec3> offsets;  ///< from the nucleus outward
    std::vector<double> weights;
};

}  // namespace hayate
