// Internal coordinates and their derivatives: Wilson, Decius and Cross, Molecular Vibrations, chapter 4.
#pragma once

#include <array>

#include "geometry/linear.hpp"

namespace hayate {

struct Internal {
    enum class Kind { stretch, bend, linear_bend, torsion };

    Kind kind;
    std::array<int, 4> atoms;  ///< a bend's apex is the second
    Vec3 axis{};               ///< along which a linear bend measures the sum of its two arms' directions

    [[nodiscard]] int size() const { return kind == Kind::stretch ? 2 : kind == Kind::torsion ? 4 : 3; }
    /// A torsion's is the shorter way round.
    [[nodiscard]] double difference(double to, double from) const;
};

/// In bohr or radians.
struct Measured {
    Measured(const Internal& internal, std::span<const Vec3> positions);

    double value = 0;
    std::array<Vec3, 4> slopes{};  ///< by its atoms
};

/// At the second atom.
[[nodiscard]] double angle_between(std::span<const Vec3> positions, int a, int b, int c);
/// Whether all its angles lie at least this far from 0 and π, where it has no derivative.
[[nodiscard]] bool is_defined(const Internal& internal, std::span<const Vec3> positions, double margin);

}  // namespace hayate
