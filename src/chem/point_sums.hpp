// The potentials of point charges on one another, summed pair by pair with threads and SIMD. That is exact, and
// for 20,000 atoms still faster than multipoles.
#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace hayate {

/// Positions by axis, as SIMD loops read them.
struct PointColumns {
    explicit PointColumns(std::span<const Vec3> positions);

    [[nodiscard]] int size() const { return int(x.size()); }

    /// V_i = Σ_{j ≠ i} q_j / r_ij
    [[nodiscard]] std::vector<double> potentials(std::span<const double> charges) const;
    /// Of V_i by its own position.
    [[nodiscard]] std::vector<Vec3> slopes(std::span<const double> charges) const;

    /// Under so many points, threads cost more than they save.
    static constexpr int least_for_threads = 200;

    std::vector<double> x, y, z;
};

}  // namespace hayate
