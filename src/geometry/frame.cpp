#include "geometry/frame.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "core/errors.hpp"

namespace hayate {

Modes Modes::of(const Eigenvectors& found) {
    Modes modes{{}, found.values};
    for (std::size_t k = 0; k < found.values.size(); ++k) modes.vectors.push_back(found.vectors.column(k));
    return modes;
}

Numbers Modes::combined(const Numbers& amounts) const {
    Numbers sum(vectors.front().size());
    for (std::size_t k = 0; k < vectors.size(); ++k) sum += amounts[k] * vectors[k];
    return sum;
}

Numbers Modes::slopes(const Numbers& gradient) const {
    Numbers all(vectors.size());
    for (std::size_t k = 0; k < vectors.size(); ++k) all[k] = dot(vectors[k], gradient);
    return all;
}

Frame::Frame(const Connectivity& set, const Constraints& constraints, Positions positions, int large_from)
    : set_(set),
      constraints_(constraints),
      positions_(std::move(positions)),
      large_from_(large_from),
      wilson_(set.internals(), positions_),
      penalty_(constraints, positions_) {}

Stiffness Frame::stiffness(const InternalHessian& hessian) const { return {wilson_, penalty_, hessian}; }

const Cholesky& Frame::factor() const {
    if (factor_) return *factor_;
    Square metric(3 * positions_.size());
    wilson_.squares(set_.weights()).add_to(metric);
    penalty_.add_to(metric);
    return factor_.emplace(std::move(metric));
}

Numbers Frame::solve(const Numbers& vector, double tolerance) const {
    if (!is_large()) return factor().solve(vector);
    const Stiffness metric = stiffness({set_.weights()});
    if (!multigrid_) multigrid_ = metric.multigrid();
    return metric.solve(vector, *multigrid_, tolerance);
}

Numbers Frame::metric_times(const Numbers& step) const {
    return wilson_.squares_times(set_.weights(), step) + penalty_.times(step);
}

Numbers Frame::internal_gradient(const std::vector<Vec3>& gradient) const {
    return set_.weights() * internal_step(solve(penalty_.free_part(as_numbers(gradient)), Stiffness::exact));
}

Square Frame::cartesian_form(const InternalHessian& hessian) const {
    Square matrix(3 * positions_.size());
    wilson_.squares(hessian.diagonal).add_to(matrix);
    std::vector<Numbers> vectors;
    for (const Numbers& vector : hessian.vectors) vectors.push_back(cartesian_gradient(vector));
    matrix.add_squares(vectors, hessian.factors);
    return matrix;
}

// The coordinates' second derivatives are differences of their first.
void Frame::add_bending(double sign, const Numbers& gradient, Square& matrix) const {
    constexpr double nudge = 1e-5;
    Positions moved = positions_;
    for (std::size_t q = 0; q < gradient.size(); ++q) {
        const Internal& internal = set_.internals()[q];
        for (int j = 0; j < 3 * internal.size(); ++j) {
            const int column = 3 * internal.atoms[j / 3] + j % 3;
            for (const double side : {1, -1}) {
                components(moved)[column] = components(positions_)[column] + side * nudge;
                const Measured there(internal, moved);
                for (int i = 0; i < 3 * internal.size(); ++i)
                    matrix(3 * internal.atoms[i / 3] + i % 3, column) +=
                        sign * gradient[q] * side / (2 * nudge) * there.slopes[i / 3][i % 3];
            }
            components(moved)[column] = components(positions_)[column];
        }
    }
}

// The Hessian gets M's large weights by taking BᵀWB from it and adding 1 to the values, which rounds nothing away.
Modes Frame::modes(const InternalHessian& hessian) const {
    Square matrix = cartesian_form(hessian);
    wilson_.squares(-set_.weights()).add_to(matrix);
    Eigenvectors found = factor().generalised(std::move(matrix));
    for (double& value : found.values) value += 1;
    return Modes::of(found);
}

InternalHessian Frame::internal_hessian(const Curvature& curvature) const {
    InternalHessian hessian{set_.stiffness(positions_)};
    Square rest = curvature.hessian;
    add_bending(-1, internal_gradient(curvature.at.gradient), rest);
    wilson_.squares(-hessian.diagonal).add_to(rest);
    const Eigenvectors found = factor().generalised(std::move(rest));
    for (std::size_t k = 0; k < found.values.size(); ++k)
        hessian.add(found.values[k], set_.weights() * internal_step(found.vectors.column(k)));
    return hessian;
}

Curvature Frame::cartesian_hessian(const InternalHessian& hessian, const Sample& sample) const {
    Curvature curvature{sample, cartesian_form(hessian)};
    add_bending(1, internal_gradient(sample.gradient), curvature.hessian);
    return curvature;
}

Numbers Frame::step_for(const Numbers& change, double tolerance) const {
    std::vector<Vec3> step =
        as_vectors(solve(cartesian_gradient(set_.weights() * change) + penalty_.pull(), tolerance));
    for (const int atom : constraints_.atoms) step[atom] = {};
    return as_numbers(step);
}

// Gauss and Newton's iteration, since redundant coordinates cannot all reach their targets.
std::optional<Positions> Frame::after(const Numbers& step) const {
    constexpr int most_iterations = 20;
    constexpr double settled = 1e-6, good_enough = 1e-3;
    // The next correction makes up for a rough one. A fixed coordinate's pull is so large that it would hide the rest.
    const double roughly = constraints_.internals.empty() ? 1e-3 : 1e-6;
    const Numbers change = internal_step(step), target = values() + change;
    Numbers there = as_numbers(positions_) + step_for(change);
    double last = std::numeric_limits<double>::infinity();
    for (int iteration = 0; iteration < most_iterations && last > settled; ++iteration) {
        const Positions trial = as_vectors(there);
        if (!std::ranges::all_of(set_.internals(), [&](const Internal& q) {
                return q.kind == Internal::Kind::linear_bend || is_defined(q, trial, 1e-3);
            }))
            return std::nullopt;
        const Frame frame(set_, constraints_, trial, large_from_);
        const Numbers correction = frame.step_for(set_.difference(target, frame.values()), roughly);
        there += correction;
        const double before = std::exchange(last, norm(correction));
        if (!(last < before)) break;
    }
    return last < good_enough ? std::optional(as_vectors(there)) : std::nullopt;
}

Positions meeting(const Constraints& constraints, const Molecule& molecule) {
    constexpr double stride = 0.1, met = 1e-5;  // bohr or radians
    constexpr int most_strides = 2500;
    Positions positions = molecule.positions();
    const auto worst = [&] {
        double most = 0;
        for (const Fixed& fixed : constraints.internals) most = std::max(most, std::abs(fixed.missing(positions)));
        return most;
    };
    for (int strides = 0, idle = 0; worst() > met; ++strides) {
        const double before = worst();
        Constraints nearer = constraints;
        for (Fixed& fixed : nearer.internals)
            fixed.value -= (1 - std::min(1.0, stride / before)) * fixed.missing(positions);
        const Connectivity set(molecule.at(positions));
        const Frame frame(set, nearer, positions);
        const Numbers step = frame.step_for(Numbers(set.internals().size()));
        positions = frame.after(step).value_or(as_vectors(as_numbers(positions) + step));
        idle += worst() < before - std::min(before, stride) / 10 ? 0 : 1;
        if (idle > 10 || strides == most_strides)
            throw InputError("no geometry was found that meets all the constraints: do they contradict one another?");
    }
    return positions;
}

void check_can_meet(const Constraints& constraints, const Molecule& molecule) {
    Molecule named;
    Constraints among_them{{}, constraints.internals};
    std::map<int, int> numbers;
    for (Fixed& fixed : among_them.internals) {
        for (int& atom : std::span(fixed.internal.atoms).first(fixed.internal.size())) {
            const auto [place, is_new] = numbers.try_emplace(atom, int(numbers.size()));
            if (is_new) named.atoms.push_back(molecule.atoms[atom]);
            if (is_new && constraints.freezes(atom)) among_them.atoms.push_back(place->second);
            atom = place->second;
        }
    }
    std::ignore = meeting(among_them, named);
}

}  // namespace hayate
