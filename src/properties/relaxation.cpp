#include "properties/relaxation.hpp"

#include "backend/steps.hpp"

namespace hayate {
namespace {

/// Of a residual. Its square over a curvature of some hartrees stays in the Hessian.
constexpr double usual_limit = 2e-3;
/// The same where the error is of the first order.
constexpr double tight_limit = 5e-5;
/// Of a rough solution before the fine kernel corrects it.
constexpr double rough_limit = 2e-2;
/// In radians. A longer correction shows that the rough kernel will not do.
constexpr double longest_correction = 3e-2;

}  // namespace

Relaxation::Relaxation(const LinearResponse& response, MatrixDistribution solvers)
    : response_(response),
      backend_(response.space().distribution.backend),
      solvers_(solvers),
      trusts_rough_kernel_(response.has_rough_kernel()) {}

std::optional<Relaxation::Solution> Relaxation::solve(const Matrix& slopes, const Matrix& turns) {
    const ColumnSlab own = solvers_.slab(slopes.columns(), solvers_.ranks.rank());
    const auto own_part = [&](const Matrix& all) {
        Matrix part(backend_, all.rows(), own.count);
        copy_block(backend_, all.column_range(own.first, own.count), part, 0, 0);
        return part;
    };
    std::optional<Solution> found = own.count > 0 ? solve_alone(own_part(slopes), own_part(turns)) : Solution{};
    if (solvers_.ranks.total(found ? 0 : 1) > 0 || !found) return std::nullopt;
    found->is_flat = solvers_.ranks.total(found->is_flat ? 1 : 0) > 0;
    for (Matrix* part : {&found->turns, &found->remainders, &found->corrections}) {
        Matrix all(Buffer<double>::zeros(backend_, slopes.size()), slopes.rows(), slopes.columns());
        if (own.count > 0) copy_block(backend_, *part, all, 0, own.first);
        solvers_.reduction.sum(all.values());
        *part = std::move(all);
    }
    return found;
}

std::optional<Relaxation::Solution> Relaxation::solve_alone(const Matrix& slopes, const Matrix& turns) {
    if (trusts_rough_kernel_) {
        std::optional<Solution> rough = solve_with(Kernel::rough, slopes, turns.clone());
        if (response_.stopped()) return std::nullopt;
        if (rough && !rough->is_flat && longest(rough->corrections) <= longest_correction) return rough;
        trusts_rough_kernel_ = false;
    }
    return solve_with(Kernel::fine, slopes, turns.clone());
}

std::optional<Relaxation::Solution> Relaxation::solve_with(Kernel kernel, const Matrix& slopes, Matrix turns) const {
    const double limit = kernel == Kernel::rough        ? rough_limit
                         : response_.has_rough_kernel() ? usual_limit
                                                        : tight_limit;
    CoupledSolver solver = response_.solver(MatrixSymmetry::symmetric, kernel);
    const std::optional<CoupledSolutions> first =
        solver.solve(response_.rotational_part(remainders(kernel, slopes, turns)), limit);
    if (!first) return std::nullopt;
    backend_.add(1, first->rotations.values(), turns.values());
    Matrix left = remainders(Kernel::fine, slopes, turns);
    std::optional<CoupledSolutions> second = solver.solve(response_.rotational_part(left), usual_limit);
    if (!second) return std::nullopt;
    return Solution{std::move(turns), std::move(left), std::move(second->rotations),
                    longest(second->residuals) > 2 * usual_limit};
}

Matrix Relaxation::remainders(Kernel kernel, const Matrix& slopes, const Matrix& turns) const {
    Matrix sums = response_.images_of(turns, kernel);
    backend_.add(1, slopes.values(), sums.values());
    return sums;
}

double Relaxation::longest(const Matrix& columns) const { return std::ranges::max(response_.space().lengths(columns)); }

}  // namespace hayate
