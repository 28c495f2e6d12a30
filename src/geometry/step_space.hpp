// The few directions that hold a large search's step. A step within a trust radius solves
//
//     (H + λ M) s = -g
//
// for the shift λ that gives it the right length. The space takes up the solutions for one λ after another, and the
// modes of H within it give the next λ, as all modes would.
#pragma once

#include "geometry/frame.hpp"

namespace hayate {

class StepSpace {
public:
    /// It refers to the first two. The gradient is Cartesian.
    StepSpace(const Frame& frame, const Numbers& weights, const InternalHessian& hessian, Numbers gradient);

    /// Adds most of what the step with this shift lacks. True if that was under `tolerance` times the step's length.
    bool extend(double shift, double tolerance);
    [[nodiscard]] const Modes& modes() const { return modes_; }
    [[nodiscard]] const Numbers& gradient() const { return gradient_; }

private:
    /// False if it holds nothing new.
    bool add(Numbers direction);
    [[nodiscard]] double length(const Numbers& step) const { return std::sqrt(dot(step, frame_.metric_times(step))); }

    const Frame& frame_;
    const Numbers& weights_;
    Stiffness hessian_;
    Numbers gradient_;
    Modes modes_;
    std::optional<Multigrid> multigrid_;
    double shift_of_multigrid_ = 0;
};

}  // namespace hayate
