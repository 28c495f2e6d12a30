#include "geometry/stiffness.hpp"

#include <utility>

#include "core/errors.hpp"

namespace hayate {

Stiffness::Stiffness(const WilsonMatrix& wilson, const Penalty& penalty, const InternalHessian& hessian)
    : wilson_(wilson), penalty_(penalty), diagonal_(hessian.diagonal), factors_(hessian.factors) {
    for (const Numbers& vector : hessian.vectors) vectors_.push_back(wilson.transposed_times(vector));
}

Stiffness Stiffness::shifted(double shift, const Numbers& weights) const {
    Stiffness mixed = *this;
    mixed.diagonal_ = (diagonal_ + shift * weights) / (1 + shift);
    for (double& factor : mixed.factors_) factor /= 1 + shift;
    return mixed;
}

Numbers Stiffness::times(const Numbers& step) const {
    Numbers forces = wilson_.squares_times(diagonal_, step) + penalty_.times(step);
    for (std::size_t k = 0; k < vectors_.size(); ++k) forces += factors_[k] * dot(vectors_[k], step) * vectors_[k];
    return forces;
}

Multigrid Stiffness::multigrid() const {
    return {penalty_.softly_added_to(wilson_.squares(diagonal_)), penalty_.positions()};
}

// The residual is measured through the preconditioner, which makes it nearly the root of the error's energy.
Numbers Stiffness::solve(const Numbers& forces, const Multigrid& multigrid, double tolerance) const {
    const std::size_t most_iterations = 1000 + 10 * forces.size();
    Numbers step(forces.size()), direction(forces.size()), residual = forces;
    double square = 1, enough = 0;
    for (std::size_t iteration = 0; iteration < most_iterations; ++iteration) {
        const Numbers guess = penalty_.solve(residual, [&](const Numbers& free) { return multigrid.solve(free); });
        const double before = std::exchange(square, dot(residual, guess));
        if (!std::isfinite(square)) break;
        if (iteration == 0) enough = tolerance * tolerance * std::abs(square);
        if (std::abs(square) <= enough) return step;
        direction = guess + square / before * direction;
        const Numbers image = times(direction);
        const double length = square / dot(direction, image);
        step += length * direction;
        residual -= length * image;
    }
    throw MachineError("the equations of the internal coordinates have not converged");
}

}  // namespace hayate
