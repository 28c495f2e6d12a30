#include "geometry/wilson_matrix.hpp"

#include <algorithm>

namespace hayate {
namespace {

Vec3 part_of(const Numbers& vector, int atom) { return {vector[3 * atom], vector[3 * atom + 1], vector[3 * atom + 2]}; }

}  // namespace

WilsonMatrix::WilsonMatrix(std::span<const Internal> internals, const Positions& positions)
    : atoms_(int(positions.size())), values_(internals.size()) {
    for (const Internal& internal : internals) first_.push_back(first_.back() + internal.size());
    slopes_.reserve(first_.back());
    for (std::size_t q = 0; q < internals.size(); ++q) {
        const Measured measured(internals[q], positions);
        values_[q] = measured.value;
        for (int i = 0; i < internals[q].size(); ++i) slopes_.push_back({internals[q].atoms[i], measured.slopes[i]});
    }
}

Numbers WilsonMatrix::times(const Numbers& step) const {
    Numbers changes(values_.size());
    for (std::size_t q = 0; q < changes.size(); ++q) {
        for (const auto& [atom, slope] : row(q)) changes[q] += dot(slope, part_of(step, atom));
    }
    return changes;
}

Numbers WilsonMatrix::transposed_times(const Numbers& gradient) const {
    std::vector<Vec3> sum(atoms_);
    for (std::size_t q = 0; q < values_.size(); ++q) {
        for (const auto& [atom, slope] : row(q)) sum[atom] += gradient[q] * slope;
    }
    return as_numbers(sum);
}

Numbers WilsonMatrix::squares_times(const Numbers& factors, const Numbers& step) const {
    std::vector<Vec3> sum(atoms_);
    for (std::size_t q = 0; q < values_.size(); ++q) {
        double change = 0;
        for (const auto& [atom, slope] : row(q)) change += dot(slope, part_of(step, atom));
        for (const auto& [atom, slope] : row(q)) sum[atom] += (factors[q] * change) * slope;
    }
    return as_numbers(sum);
}

CouplingMatrix WilsonMatrix::squares(const Numbers& factors) const {
    std::vector<std::vector<int>> rows_of_atom(atoms_);
    for (int q = 0; q < std::ssize(values_); ++q) {
        for (const Slope& slope : row(q)) rows_of_atom[slope.atom].push_back(q);
    }
    CouplingMatrix matrix(atoms_);
    for (int atom = 0; atom < atoms_; ++atom) {
        for (const int q : rows_of_atom[atom]) {
            const Vec3 own = factors[q] * std::ranges::find(row(q), atom, &Slope::atom)->by_position;
            for (const auto& [other, slope] : row(q)) matrix.add(other, Coupling::outer(own, slope));
        }
        matrix.end_row();
    }
    return matrix;
}

}  // namespace hayate
