// Basis functions on spheres around a core, projected onto the spherical harmonics that its potential acts on.
#pragma once

#include <optional>

#include "chem/basis.hpp"
#include "core/communicator.hpp"

namespace hayate {

class CoreProjections {
public:
    /// With this rank's share of the spheres.
    CoreProjections(const CorePotential& core, Vec3 centre, const Communicator& ranks);

    /// For each sphere and harmonic, the potential times the radial weight. An integral is the sum of these times both
    /// functions' projections.
    [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
    [[nodiscard]] bool reaches(const NormalisedShell& shell, Vec3 position) const;
    /// The distance from which no shell of a basis reaches them.
    [[nodiscard]] double reach_in(const Basis& basis) const;
    /// In place of a function: its derivative by its centre, or its product with the distance from there.
    struct Along {
        enum class Kind { slope, moment };

        Kind kind;
        int axis;
    };
    /// Writes a column like weights() for each of a shell's functions.
    void project(const NormalisedShell& shell, Vec3 position, std::optional<Along> along, double* columns) const;

private:
    Vec3 centre_;
    int highest_l_ = -1;
    double least_exponent_;
    std::vector<double> radii_, weights_;
    std::vector<Vec3> directions_;
    std::vector<double> harmonics_;  ///< times the angular weights: by direction, and then by l and m
};

}  // namespace hayate
