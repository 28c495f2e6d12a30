#include "geometry/multigrid.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace hayate {
namespace {

constexpr int most_dense_rows = 100;

/// The group of each node, which has `width` rows. The nearest coupled nodes join first, as long as the group stays
/// small. A node that is then alone joins any.
std::vector<int> aggregate(const CouplingMatrix& matrix, int width, const Positions& positions) {
    // Larger groups of atoms would span soft joints, as between two molecules.
    const int most_members = width == 1 ? 3 : 4;
    std::vector<std::tuple<double, int, int>> links;
    for (int i = 0; i < matrix.rows(); i += width) {
        for (const auto& [j, block] : matrix.row(i)) {
            if (j < i && j % width == 0)
                links.emplace_back(squared_norm(positions[i / width] - positions[j / width]), i / width, j / width);
        }
    }
    std::ranges::sort(links);
    std::vector<int> leader(matrix.rows() / width), members(leader.size(), 1), group(leader.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto leader_of = [&](int node) {
        while (leader[node] != node) node = leader[node];
        return node;
    };
    for (const bool of_lone_nodes : {false, true}) {
        for (const auto& [square, i, j] : links) {
            const auto [a, b] = std::minmax({leader_of(i), leader_of(j)});
            const int joined = members[a] + members[b];
            if (a == b || (of_lone_nodes ? std::min(members[a], members[b]) > 1 : joined > most_members)) continue;
            leader[b] = a;
            members[a] = joined;
        }
    }
    for (int node = 0, groups = 0; node < std::ssize(group); ++node)
        group[node] = leader[node] == node ? groups++ : group[leader[node]];
    return group;
}

Positions centres_of(const std::vector<int>& group, const Positions& positions) {
    Positions centres(std::ranges::max(group) + 1);
    std::vector<int> members(centres.size());
    for (std::size_t node = 0; node < group.size(); ++node)
        centres[group[node]] += (1.0 / ++members[group[node]]) * (positions[node] - centres[group[node]]);
    return centres;
}

/// A group's translation t and rotation ω move a node at r from its centre by t + ω × r, and turn it by ω.
CouplingMatrix rigid_prolongation(const std::vector<int>& group, int width, const Positions& positions,
                                  const Positions& centres) {
    CouplingMatrix matrix(2 * int(centres.size()));
    for (std::size_t node = 0; node < group.size(); ++node) {
        const Vec3 r = positions[node] - centres[group[node]];
        matrix.add(2 * group[node], Coupling::diagonal(1));
        matrix.add(2 * group[node] + 1, {{{{0, r.z, -r.y}, {-r.z, 0, r.x}, {r.y, -r.x, 0}}}});
        matrix.end_row();
        if (width == 1) continue;
        matrix.add(2 * group[node] + 1, Coupling::diagonal(1));
        matrix.end_row();
    }
    return matrix;
}

}  // namespace

Multigrid::Level::Level(const CouplingMatrix& matrix, CouplingMatrix from_next)
    : lower(matrix.rows()), upper(matrix.rows()), prolongation(std::move(from_next)) {
    for (int i = 0; i < matrix.rows(); ++i) {
        for (const auto& [j, block] : matrix.row(i)) {
            if (j == i) {
                inverses.push_back(block.inverse());
            } else {
                (j < i ? lower : upper).add(j, block);
            }
        }
        lower.end_row();
        upper.end_row();
    }
}

// The next level's matrix is Pᵀ A P, for the prolongation P.
Multigrid::Multigrid(CouplingMatrix matrix, Positions positions) {
    for (int width = 1; matrix.rows() > most_dense_rows; width = 2) {
        const std::vector<int> group = aggregate(matrix, width, positions);
        Positions centres = centres_of(group, positions);
        const Level& level = levels_.emplace_back(matrix, rigid_prolongation(group, width, positions, centres));
        matrix = level.prolongation.transposed().times(matrix.times(level.prolongation));
        // Nothing else resists the turn of a straight group about its axis.
        for (int i = 0; i < matrix.rows(); ++i)
            matrix.diagonal(i) += Coupling::diagonal(1e-7 + 1e-10 * matrix.diagonal(i).trace());
        positions = std::move(centres);
    }
    const OneThread reproducibly;
    Square dense(3 * matrix.rows());
    matrix.add_to(dense);
    coarsest_.emplace(std::move(dense));
}

// A W-cycle: each coarse level goes round twice, which keeps the number of levels from slowing convergence.
std::vector<Vec3> Multigrid::cycle(std::size_t depth, const std::vector<Vec3>& forces) const {
    // Rigid groups are stiffer than the smooth motion that they stand for. Under 2, the cycle stays definite.
    constexpr double overcorrection = 1.5;
    if (depth == levels_.size()) return as_vectors(coarsest_->solve(as_numbers(forces)));
    const auto& [lower, upper, inverses, prolongation] = levels_[depth];
    const int rows = lower.rows();
    std::vector<Vec3> x(rows), upper_x(rows);
    const auto relax = [&](int i) { x[i] = inverses[i].times(forces[i] - lower.row_times(i, x) - upper_x[i]); };
    for (int round = 0; round < (depth == 0 ? 1 : 2); ++round) {
        for (int i = 0; i < rows; ++i) relax(i);
        std::vector<Vec3> coarse(prolongation.columns());
        for (int i = 0; i < rows; ++i) {
            const Vec3 residual = upper_x[i] - upper.row_times(i, x);
            for (const auto& [j, block] : prolongation.row(i)) coarse[j] += block.transposed_times(residual);
        }
        coarse = cycle(depth + 1, coarse);
        for (int i = 0; i < rows; ++i) x[i] += overcorrection * prolongation.row_times(i, coarse);
        for (int i = rows; i-- > 0;) {
            upper_x[i] = upper.row_times(i, x);
            relax(i);
        }
    }
    return x;
}

}  // namespace hayate
