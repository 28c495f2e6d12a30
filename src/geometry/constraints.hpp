// What an optimisation must leave as it is, and how users write that.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "geometry/internal.hpp"

namespace hayate {

struct Fixed {
    Internal internal;
    double value;

    /// "bond 1 2", with atoms counted from 1.
    [[nodiscard]] std::string name() const;
    /// In ångström or degrees.
    [[nodiscard]] double typed_value() const;
    /// How far the coordinate is under its value.
    [[nodiscard]] double missing(const Positions& positions) const {
        return internal.difference(value, Measured(internal, positions).value);
    }
};

struct Constraints {
    std::vector<int> atoms;  ///< ascending
    std::vector<Fixed> internals;

    [[nodiscard]] bool any() const { return !atoms.empty() || !internals.empty(); }
    [[nodiscard]] bool freezes(int atom) const { return std::ranges::binary_search(atoms, atom); }
    /// Orthonormal: the translations and rotations that move no frozen atom.
    [[nodiscard]] std::vector<Numbers> rigid_motions(const Positions& positions) const;
    /// The gradient without what the constraints and those motions take.
    [[nodiscard]] Numbers free_part(const Positions& positions, const std::vector<Vec3>& gradient) const;
};

/// Takes from a vector what would move a frozen atom or change a fixed coordinate. It keeps an orthonormal basis of
/// those coordinates' slopes, which is sparse.
class ConstraintProjector {
public:
    /// It refers to the constraints.
    ConstraintProjector(const Constraints& constraints, const Positions& positions);

    [[nodiscard]] Numbers operator()(const Numbers& vector) const;

private:
    const Constraints& constraints_;
    std::vector<std::vector<std::pair<int, Vec3>>> basis_;  ///< each by atoms
};

/// Reads "atoms 1-4,7; bond 1 2; angle 1 2 3 104.5; dihedral 1 2 3 4". A coordinate without a value keeps the one it
/// has. Throws InputError.
[[nodiscard]] Constraints parse_constraints(std::string_view text, const Positions& positions);
/// Reads "bond 1 2 FIRST LAST POINTS", or "bond 1 2 by STEP POINTS" from the value that it has, or likewise an angle or
/// a dihedral. Throws InputError.
[[nodiscard]] std::vector<Fixed> parse_scan(std::string_view text, const Positions& positions);
/// Throws InputError if a coordinate is there twice, or has a new value but only frozen atoms.
void check_consistent(const Constraints& constraints, const Positions& positions);

}  // namespace hayate
