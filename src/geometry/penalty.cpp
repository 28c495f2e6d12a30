#include "geometry/penalty.hpp"

namespace hayate {
namespace {

/// The other coordinates then pull a constraint off by under 1e-6, and M keeps enough digits for its softest modes.
constexpr double constraint_weight = 1e5;
/// Keeps M definite where the coordinates miss a motion.
constexpr double cartesian_weight = 1e-7;
constexpr double rigid_weight = 100;

std::vector<Internal> internals_of(const Constraints& constraints) {
    std::vector<Internal> all;
    for (const Fixed& fixed : constraints.internals) all.push_back(fixed.internal);
    return all;
}

}  // namespace

Penalty::Penalty(const Constraints& constraints, const Positions& positions)
    : constraints_(constraints),
      positions_(positions),
      fixed_(internals_of(constraints), positions),
      allowed_(constraints, positions),
      rigid_(constraints.rigid_motions(positions)) {}

double Penalty::diagonal(int atom, double of_frozen) const {
    return constraints_.freezes(atom) ? of_frozen : cartesian_weight;
}

Numbers Penalty::times(const Numbers& step) const {
    Numbers forces = constraint_weight * fixed_.transposed_times(fixed_.times(step));
    for (int i = 0; i < std::ssize(step); ++i) forces[i] += diagonal(i / 3, constraint_weight) * step[i];
    for (const Numbers& motion : rigid_) forces += rigid_weight * dot(motion, step) * motion;
    return forces;
}

void Penalty::add_to(Square& matrix) const {
    fixed_.squares(Numbers(constraint_weight, fixed_.values().size())).add_to(matrix);
    for (int i = 0; i < int(matrix.size); ++i) matrix(i, i) += diagonal(i / 3, constraint_weight);
    matrix.add_squares(rigid_, std::vector(rigid_.size(), rigid_weight));
}

Numbers Penalty::pull() const {
    Numbers missing(constraints_.internals.size());
    for (std::size_t q = 0; q < missing.size(); ++q) missing[q] = constraints_.internals[q].missing(positions_);
    return fixed_.transposed_times(constraint_weight * missing);
}

Numbers Penalty::free_part(const Numbers& vector) const {
    Numbers rest = allowed_(vector);
    project_out(rigid_, rest);
    return rest;
}

CouplingMatrix Penalty::softly_added_to(const CouplingMatrix& matrix) const {
    const CouplingMatrix of_fixed = fixed_.squares(Numbers(1.0, fixed_.values().size()));
    CouplingMatrix sum(matrix.columns());
    for (int atom = 0; atom < matrix.rows(); ++atom) {
        sum.add(atom, Coupling::diagonal(diagonal(atom, 1)));
        for (const auto& [other, block] : matrix.row(atom)) sum.add(other, block);
        for (const auto& [other, block] : of_fixed.row(atom)) sum.add(other, block);
        sum.end_row();
    }
    return sum;
}

// The soft solver gets only the free motions, so that no iteration has to overcome the large weights. The others yield
// by their weight alone.
Numbers Penalty::solve(const Numbers& forces, const std::function<Numbers(const Numbers&)>& soft_solver) const {
    const Numbers allowed = allowed_(forces);
    Numbers free = allowed;
    project_out(rigid_, free);
    Numbers step = soft_solver(free);
    project_out(rigid_, step);
    return allowed_(step + (allowed - free) / rigid_weight) + (forces - allowed) / constraint_weight;
}

}  // namespace hayate
