// A positive definite Hessian H of the internal coordinates, as an operator on Cartesian steps: BᵀHB and the penalty.
// Its products and its solutions take time and memory in proportion to the atoms.
#pragma once

#include "geometry/hessian.hpp"
#include "geometry/multigrid.hpp"
#include "geometry/penalty.hpp"

namespace hayate {

class Stiffness {
public:
    /// The tolerance of a solution that nothing corrects later.
    static constexpr double exact = 1e-9;

    /// It refers to the first two.
    Stiffness(const WilsonMatrix& wilson, const Penalty& penalty, const InternalHessian& hessian);

    /// Of (H + shift × W) / (1 + shift), which has the same penalty.
    [[nodiscard]] Stiffness shifted(double shift, const Numbers& weights) const;
    [[nodiscard]] Numbers times(const Numbers& step) const;
    /// Of H's diagonal.
    [[nodiscard]] Multigrid multigrid() const;
    /// By conjugate gradients, until the residual has fallen to `tolerance` times its size. The multigrid may be that
    /// of a like operator. Throws MachineError if they do not converge.
    [[nodiscard]] Numbers solve(const Numbers& forces, const Multigrid& multigrid, double tolerance) const;

private:
    const WilsonMatrix& wilson_;
    const Penalty& penalty_;
    Numbers diagonal_;
    /// H's updates, with Cartesian vectors.
    std::vector<Numbers> vectors_;
    std::vector<double> factors_;
};

}  // namespace hayate
