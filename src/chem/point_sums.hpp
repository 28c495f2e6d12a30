// The potentials of point charges on one another, on the host and to about 13 digits.
#pragma once

#include "chem/point_tree.hpp"

namespace hayate {

class PointSums {
public:
    explicit PointSums(std::span<const Vec3> positions) : tree_(positions, nodes) {}

    /// V_i = Σ_{j ≠ i} q_j / r_ij
    [[nodiscard]] std::vector<double> potentials(std::span<const double> charges) const;
    /// Of V_i by its own position.
    [[nodiscard]] std::vector<Vec3> slopes(std::span<const double> charges) const;

private:
    static constexpr int nodes = 13;

    PointTree tree_;
};

}  // namespace hayate
