// An estimate of the second derivatives: a diagonal model, and what gradients have added to it.
#pragma once

#include "geometry/linear.hpp"

namespace hayate {

/// diag(diagonal) + Σ factor × v vᵀ. After an update, it takes the step to the change of the gradient.
struct InternalHessian {
    Numbers diagonal;
    std::vector<Numbers> vectors{};
    std::vector<double> factors{};

    [[nodiscard]] Numbers times(const Numbers& step) const;
    void add(double factor, Numbers vector);

    /// BFGS with Powell's damping, which stays positive definite but then meets the change only in part.
    void update_for_minimum(const Numbers& step, Numbers change);
    /// Bofill, J. Comput. Chem. 15, 1 (1994), which lets a curvature change its sign.
    void update_for_saddle(const Numbers& step, const Numbers& change);
};

}  // namespace hayate
