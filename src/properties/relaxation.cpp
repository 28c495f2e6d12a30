#include "properties/relaxation.hpp"

#include "backend/steps.hpp"

namespace hayate {
namespace {

/// Of a residual. To the second order, its square over a curvature of some hartrees stays in a Hessian.
double limit_for(Relaxation::Order order) { return order == Relaxation::Order::first ? 5e-5 : 2e-3; }
/// Of a rough solution before the fine kernel corrects it.
double rough_limit_for(Relaxation::Order order) { return order == Relaxation::Order::first ? 2e-3 : 2e-2; }
/// In radians. A longer correction takes another pass of the fine kernel.
double longest_correction_for(Relaxation::Order order) { return order == Relaxation::Order::first ? 5e-3 : 3e-2; }
/// More would show that the rough kernel will not do.
constexpr int most_fine_passes = 3;

}  // namespace

Relaxation::Relaxation(const LinearResponse& response, MatrixDistribution solvers, Kind kind)
    : response_(response),
      backend_(response.space().distribution.backend),
      solvers_(solvers),
      kind_(kind),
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
        if (rough || response_.stopped()) return rough;
        trusts_rough_kernel_ = false;
    }
    return solve_with(Kernel::fine, slopes, turns.clone());
}

std::optional<Relaxation::Solution> Relaxation::solve_with(Kernel kernel, const Matrix& slopes, Matrix turns) const {
    const double limit = limit_for(kind_.order);
    CoupledSolver solver = response_.solver(kind_.symmetry, kernel);
    std::optional<CoupledSolutions> found =
        solver.solve(response_.rotational_part(remainders(kernel, slopes, turns)),
                     kernel == Kernel::rough ? rough_limit_for(kind_.order) : limit);
    if (!found) return std::nullopt;
    // A field leaves the overlap as it is. Its rotation grows with the molecule, and the rough kernel's error with
    // that.
    std::vector<double> scales = response_.space().lengths(found->rotations);
    for (auto scale = scales.begin(); const double by_overlap : response_.space().lengths(turns)) {
        if (kernel == Kernel::fine || kind_.order == Order::first || by_overlap > 0) *scale = 1;
        ++scale;
    }
    for (int pass = 0; pass < most_fine_passes; ++pass) {
        backend_.add(1, found->rotations.values(), turns.values());
        Matrix left = remainders(Kernel::fine, slopes, turns);
        found = solver.solve(response_.rotational_part(left), limit);
        if (!found) break;
        const bool is_flat = longest(found->residuals, scales) > 2 * limit_for(Order::second);
        if (kernel == Kernel::fine ||
            (!is_flat && longest(found->rotations, scales) <= longest_correction_for(kind_.order)))
            return Solution{std::move(turns), std::move(left), std::move(found->rotations), is_flat};
    }
    return std::nullopt;
}

Matrix Relaxation::remainders(Kernel kernel, const Matrix& slopes, const Matrix& turns) const {
    Matrix sums = response_.images_of(turns, kernel, kind_.symmetry, kind_.offsets);
    backend_.add(1, slopes.values(), sums.values());
    return sums;
}

double Relaxation::longest(const Matrix& columns, std::span<const double> scales) const {
    double most = 0;
    for (auto scale = scales.begin(); const double length : response_.space().lengths(columns))
        most = std::max(most, length / std::max(1.0, *scale++));
    return most;
}

}  // namespace hayate
