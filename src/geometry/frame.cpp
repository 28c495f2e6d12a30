#include "geometry/frame.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "core/errors.hpp"
#include "core/lapack.hpp"

namespace hayate {
namespace {

/// The other coordinates then pull a constraint off by under 1e-6, and M keeps enough digits for its softest modes.
constexpr double constraint_weight = 1e5;
/// Keeps M definite where the coordinates miss a motion.
constexpr double cartesian_weight = 1e-7;
constexpr double rigid_weight = 100;

template <class Matrix>
void add_square(double factor, const Internal& internal, const Measured& measured, Matrix& matrix) {
    for (int i = 0; i < 3 * internal.size(); ++i) {
        for (int j = 0; j < 3 * internal.size(); ++j) {
            matrix.add(3 * internal.atoms[i / 3] + i % 3, 3 * internal.atoms[j / 3] + j % 3,
                       factor * measured.slopes[i / 3][i % 3] * measured.slopes[j / 3][j % 3]);
        }
    }
}

std::vector<Internal> couplings_of(const Connectivity& set, const Constraints& constraints) {
    std::vector<Internal> all = set.internals();
    for (const Fixed& fixed : constraints.internals) all.push_back(fixed.internal);
    return all;
}

Modes as_modes(const Eigenvectors& found) {
    Modes modes{{}, found.values};
    for (std::size_t k = 0; k < found.values.size(); ++k) modes.vectors.push_back(found.vectors.column(k));
    return modes;
}

void add_slopes(double factor, const Internal& internal, const Measured& measured, Numbers& vector) {
    for (int i = 0; i < 3 * internal.size(); ++i)
        vector[3 * internal.atoms[i / 3] + i % 3] += factor * measured.slopes[i / 3][i % 3];
}

double missing(const Fixed& fixed, const Positions& positions) {
    return fixed.internal.difference(fixed.value, Measured(fixed.internal, positions).value);
}

}  // namespace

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

template <class Matrix>
void Frame::add_diagonal(const Numbers& factors, Matrix& matrix) const {
    for (std::size_t q = 0; q < factors.size(); ++q) add_square(factors[q], set_.internals()[q], measured_[q], matrix);
}

template <class Matrix>
void Frame::add_metric(Matrix& matrix) const {
    add_diagonal(set_.weights(), matrix);
    for (const Fixed& fixed : constraints_.internals)
        add_square(constraint_weight, fixed.internal, Measured(fixed.internal, positions_), matrix);
    for (int i = 0; i < 3 * std::ssize(positions_); ++i)
        matrix.add(i, i, std::ranges::binary_search(constraints_.atoms, i / 3) ? constraint_weight : cartesian_weight);
}

Frame::Frame(const Connectivity& set, const Constraints& constraints, Positions positions)
    : set_(set),
      constraints_(constraints),
      positions_(std::move(positions)),
      values_(set.values(positions_)),
      factor_(int(positions_.size()), couplings_of(set, constraints)),
      rigid_(constraints.rigid_motions(positions_)) {
    for (const Internal& internal : set.internals()) measured_.emplace_back(internal, positions_);
    add_metric(factor_);
    if (!factor_.factorise()) throw MachineError("the internal coordinates are singular");
    for (const Numbers& motion : rigid_) solved_rigid_.push_back(factor_.solve(motion));
}

// Woodbury's formula for the rigid motions V: with Y = M₀⁻¹ V, M⁻¹ = M₀⁻¹ - Y (1 / weight + Vᵀ Y)⁻¹ Vᵀ M₀⁻¹.
Numbers Frame::solve(const Numbers& vector) const {
    Numbers solution = factor_.solve(vector);
    if (rigid_.empty()) return solution;
    Square coupling(rigid_.size());
    std::vector<double> parts;
    for (std::size_t i = 0; i < rigid_.size(); ++i) {
        parts.push_back(dot(rigid_[i], solution));
        for (std::size_t j = 0; j < rigid_.size(); ++j)
            coupling(i, j) = dot(rigid_[i], solved_rigid_[j]) + (i == j ? 1 / rigid_weight : 0);
    }
    for (std::size_t i = 0; const double amount : solve_symmetric(coupling.values, parts, 0))
        solution -= amount * solved_rigid_[i++];
    return solution;
}

Numbers Frame::internal_gradient(const std::vector<Vec3>& gradient) const {
    return set_.weights() * internal_step(solve(constraints_.free_part(positions_, gradient)));
}

Numbers Frame::internal_step(const Numbers& step) const {
    Numbers changes(measured_.size());
    for (std::size_t q = 0; q < changes.size(); ++q) {
        const Internal& internal = set_.internals()[q];
        for (int i = 0; i < 3 * internal.size(); ++i)
            changes[q] += measured_[q].slopes[i / 3][i % 3] * step[3 * internal.atoms[i / 3] + i % 3];
    }
    return changes;
}

Numbers Frame::cartesian_gradient(const Numbers& gradient) const {
    Numbers sum(3 * positions_.size());
    for (std::size_t q = 0; q < gradient.size(); ++q) add_slopes(gradient[q], set_.internals()[q], measured_[q], sum);
    return sum;
}

Square Frame::cartesian_form(const InternalHessian& hessian) const {
    Square matrix(3 * positions_.size());
    add_diagonal(hessian.diagonal, matrix);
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

Eigenvectors Frame::generalised(Square matrix) const {
    const int n = int(matrix.size);
    Square root(matrix.size);
    add_metric(root);
    root.add_squares(rigid_, std::vector<double>(rigid_.size(), rigid_weight));
    if (!factorise(root.values, n)) throw MachineError("the internal coordinates are singular");
    solve_triangular('N', root.values, n, matrix.values);
    matrix.transpose();
    solve_triangular('N', root.values, n, matrix.values);
    Eigenvectors found(std::move(matrix));
    solve_triangular('T', root.values, n, found.vectors.values);
    return found;
}

// The Hessian gets M's large weights by taking BᵀWB from it and adding 1 to the values, which rounds nothing away.
Modes Frame::modes(const InternalHessian& hessian) const {
    Square matrix = cartesian_form(hessian);
    add_diagonal(-set_.weights(), matrix);
    Eigenvectors found = generalised(std::move(matrix));
    for (double& value : found.values) value += 1;
    return as_modes(found);
}

// The basis is orthonormal in M. Each of its vectors is M⁻¹ times a force, so those forces give their lengths and
// angles.
Modes Frame::modes_along(const Numbers& gradient, const InternalHessian& hessian, int count) const {
    constexpr double nothing_left = 1e-10;  // of a squared length
    Modes basis;
    std::vector<Numbers> forces, images;
    for (Numbers force = cartesian_gradient(gradient); std::ssize(images) < count; force = images.back()) {
        double known = 0;
        for (std::size_t i = 0; i < 2 * forces.size(); ++i) {
            const double overlap = dot(basis.vectors[i % forces.size()], force);
            force -= overlap * forces[i % forces.size()];
            known += overlap * overlap;
        }
        const Numbers step = solve(force);
        const double square = dot(step, force);
        if (!(square > nothing_left * known)) break;
        forces.emplace_back(force / std::sqrt(square));
        const Numbers change = internal_step(basis.vectors.emplace_back(step / std::sqrt(square)));
        images.emplace_back(forces.back() + cartesian_gradient(hessian.times(change) - set_.weights() * change));
    }
    if (images.empty()) return {{Numbers(3 * positions_.size())}, {1}};  // there is no force at all

    Square reduced(images.size());
    for (std::size_t i = 0; i < images.size(); ++i) std::ranges::copy(basis.slopes(images[i]), &reduced(0, i));
    reduced.symmetrise();
    Modes found = as_modes(Eigenvectors(reduced));
    for (Numbers& vector : found.vectors) vector = basis.combined(vector);
    return found;
}

InternalHessian Frame::internal_hessian(const Curvature& curvature) const {
    InternalHessian hessian{set_.stiffness(positions_)};
    Square rest = curvature.hessian;
    add_bending(-1, internal_gradient(curvature.at.gradient), rest);
    add_diagonal(-hessian.diagonal, rest);
    const Eigenvectors found = generalised(std::move(rest));
    for (std::size_t k = 0; k < found.values.size(); ++k)
        hessian.add(found.values[k], set_.weights() * internal_step(found.vectors.column(k)));
    return hessian;
}

Curvature Frame::cartesian_hessian(const InternalHessian& hessian, const Sample& sample) const {
    Curvature curvature{sample, cartesian_form(hessian)};
    add_bending(1, internal_gradient(sample.gradient), curvature.hessian);
    return curvature;
}

Numbers Frame::step_for(const Numbers& change) const {
    Numbers pull = cartesian_gradient(set_.weights() * change);
    for (const Fixed& fixed : constraints_.internals)
        add_slopes(constraint_weight * missing(fixed, positions_), fixed.internal, Measured(fixed.internal, positions_),
                   pull);
    std::vector<Vec3> step = as_vectors(solve(pull));
    for (const int atom : constraints_.atoms) step[atom] = {};
    return as_numbers(step);
}

// Gauss and Newton's iteration, since redundant coordinates cannot all reach their targets.
std::optional<Positions> Frame::after(const Numbers& step) const {
    constexpr int most_iterations = 20;
    constexpr double settled = 1e-6, good_enough = 1e-3;
    const Numbers change = internal_step(step), target = values_ + change;
    Numbers there = as_numbers(positions_) + step_for(change);
    double last = std::numeric_limits<double>::infinity();
    for (int iteration = 0; iteration < most_iterations && last > settled; ++iteration) {
        const Positions trial = as_vectors(there);
        if (!std::ranges::all_of(set_.internals(), [&](const Internal& q) {
                return q.kind == Internal::Kind::linear_bend || is_defined(q, trial, 1e-3);
            }))
            return std::nullopt;
        const Frame frame(set_, constraints_, trial);
        const Numbers correction = frame.step_for(set_.difference(target, frame.values_));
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
        for (const Fixed& fixed : constraints.internals) most = std::max(most, std::abs(missing(fixed, positions)));
        return most;
    };
    for (int strides = 0, idle = 0; worst() > met; ++strides) {
        const double before = worst();
        Constraints nearer = constraints;
        for (Fixed& fixed : nearer.internals)
            fixed.value -= (1 - std::min(1.0, stride / before)) * missing(fixed, positions);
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
            if (is_new && std::ranges::binary_search(constraints.atoms, atom))
                among_them.atoms.push_back(place->second);
            atom = place->second;
        }
    }
    std::ignore = meeting(among_them, named);
}

}  // namespace hayate
