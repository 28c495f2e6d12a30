#include "response/block_solver.hpp"

#include <algorithm>

#include "backend/steps.hpp"
#include "core/lapack.hpp"

namespace hayate {

/// Orthonormal directions and their images under H, in the blocks in which they came.
class BlockSubspace {
public:
    /// A small matrix on the host, the same on all ranks.
    struct Weights {
        int rows, columns;
        std::vector<double> values = std::vector<double>(std::size_t(rows) * columns);

        [[nodiscard]] double& operator()(int row, int column) { return values[row + std::size_t(column) * rows]; }
    };

    explicit BlockSubspace(const RotationSpace& space) : space_(space), backend_(space.distribution.backend) {}

    void solve_for(Factor slopes) { slopes_ = slopes; }

    [[nodiscard]] int size() const { return hessian_.rows; }

    /// What is new in some directions, made orthonormal. The second pass takes out what the first has rounded.
    [[nodiscard]] Matrix new_in(Matrix directions) const {
        for (int pass = 0; pass < 2 && directions.columns() > 0; ++pass) {
            std::vector<double> scales = space_.lengths(directions);
            for (double& scale : scales) scale = scale > 0 ? 1 / scale : 0;
            backend_.for_each(directions.size(), step::ScaleColumns{directions.data(), directions.rows(),
                                                                    Buffer(backend_, scales).data()});
            project_out(directions);
            directions = product(directions, orthonormaliser(inner(directions, directions)));
        }
        return directions;
    }

    // Screening and single precision leave the products not quite symmetric.
    void add(Matrix directions, Matrix images) {
        const int old = size(), all = old + directions.columns();
        directions_.push_back(std::move(directions));
        images_.push_back(std::move(images));
        Weights by_image = inner(directions_, images_.back()), by_direction = inner(images_, directions_.back());
        Weights grown{all, all};
        for (int column = 0; column < all; ++column) {
            for (int row = 0; row <= column; ++row) {
                grown(row, column) = grown(column, row) =
                    column < old ? hessian_(row, column)
                                 : (by_image(row, column - old) + by_direction(row, column - old)) / 2;
            }
        }
        hessian_ = std::move(grown);
    }

    /// x = -Σ v (v · g) / λ, over the subspace's modes.
    [[nodiscard]] Weights solve(double flat) const {
        const int n = size(), count = slopes_.columns;
        Weights modes = hessian_, along{n, count}, solutions{n, count};
        if (n == 0) return solutions;
        const std::vector<double> curvatures = diagonalise(modes.values, n);
        gemm('T', 'N', n, count, n, -1.0, modes.values.data(), n, inner(directions_, slopes_).values.data(), n, 0.0,
             along.values.data(), n);
        for (std::size_t i = 0; i < along.values.size(); ++i)
            along.values[i] = std::abs(curvatures[i % n]) > flat ? along.values[i] / curvatures[i % n] : 0;
        gemm('N', 'N', n, count, n, 1.0, modes.values.data(), n, along.values.data(), n, 0.0, solutions.values.data(),
             n);
        space_.machine.ranks.copy_from(0, solutions.values);
        return solutions;
    }

    [[nodiscard]] Matrix rotations(const Weights& weights) const { return combined(directions_, weights); }
    [[nodiscard]] Matrix residuals(const Weights& weights) const {
        Matrix sums(backend_, slopes_.rows, slopes_.columns);
        copy_block(backend_, slopes_, sums, 0, 0);
        add_combined(1, images_, weights, sums);
        return sums;
    }
    void project_out(Matrix& columns) const { add_combined(-1, directions_, inner(directions_, columns), columns); }

    /// Forgets all but the space of some rotations.
    void shrink_to(Weights kept) {
        Weights overlaps{kept.columns, kept.columns};
        gemm('T', 'N', kept.columns, kept.columns, kept.rows, 1.0, kept.values.data(), kept.rows, kept.values.data(),
             kept.rows, 0.0, overlaps.values.data(), kept.columns);
        const Weights mixing = orthonormaliser(std::move(overlaps));
        Matrix directions = product(combined(std::exchange(directions_, {}), kept), mixing);
        Matrix images = product(combined(std::exchange(images_, {}), kept), mixing);
        hessian_ = {0, 0};
        add(std::move(directions), std::move(images));
    }

private:
    [[nodiscard]] Weights inner(Factor a, Factor b) const { return {a.columns, b.columns, space_.inner(a, b)}; }
    [[nodiscard]] Weights inner(const std::vector<Matrix>& blocks, Factor b) const {
        int rows = 0;
        for (const Matrix& block : blocks) rows += block.columns();
        Weights all{rows, b.columns};
        for (int first = 0; const Matrix& block : blocks) {
            Weights part = inner(block, b);
            for (int column = 0; column < b.columns; ++column)
                std::copy_n(&part(0, column), part.rows, &all(first, column));
            first += block.columns();
        }
        return all;
    }

    /// For vectors of about unit length, from their overlaps. It drops what is only rounding.
    [[nodiscard]] Weights orthonormaliser(Weights overlaps) const {
        constexpr double only_rounding = 1e-11;
        std::vector<double> values = diagonalise(overlaps.values, overlaps.rows);
        space_.machine.ranks.copy_from(0, values);
        space_.machine.ranks.copy_from(0, overlaps.values);
        const double least = only_rounding * std::max(1.0, values.back());
        const auto dropped = int(std::ranges::upper_bound(values, least) - values.begin());
        Weights kept{overlaps.rows, overlaps.rows - dropped};
        for (int column = 0; column < kept.columns; ++column) {
            for (int row = 0; row < kept.rows; ++row)
                kept(row, column) = overlaps(row, dropped + column) / std::sqrt(values[dropped + column]);
        }
        return kept;
    }

    void add_combined(double factor, std::span<const Matrix> blocks, const Weights& weights, Matrix& sums) const {
        if (sums.size() == 0) return;
        const Matrix loaded(Buffer(backend_, weights.values), weights.rows, weights.columns);
        for (int first = 0; const Matrix& block : blocks) {
            backend_.multiply(factor, block, loaded.block(first, 0, block.columns(), weights.columns), 1, sums.data());
            first += block.columns();
        }
    }
    [[nodiscard]] Matrix combined(std::span<const Matrix> blocks, const Weights& weights) const {
        Matrix sums(backend_, slopes_.rows, weights.columns);
        sums.values().zero();
        add_combined(1, blocks, weights, sums);
        return sums;
    }
    [[nodiscard]] Matrix product(const Matrix& block, const Weights& weights) const {
        return combined(std::span(&block, 1), weights);
    }

    const RotationSpace& space_;
    Backend& backend_;
    Factor slopes_{};
    std::vector<Matrix> directions_, images_;
    Weights hessian_{0, 0};
};

namespace {

constexpr int most_batches = 100;

/// The directions and their images take up to half of the memory that is free on the tightest rank. More than the most
/// gain little.
int directions_that_fit(const RotationSpace& space, Factor slopes) {
    const double least = 4 * slopes.columns, most = std::max(90, 12 * slopes.columns);
    const double fitting =
        double(space.distribution.backend.available()) / 2 / (2.0 * sizeof(double) * (slopes.rows + 1));
    return int(space.machine.ranks.least(std::clamp(fitting, least, most)));
}

Matrix columns_over(const RotationSpace& space, const Matrix& all, double limit) {
    const std::vector<double> lengths = space.lengths(all);
    const auto is_over = [&](double length) { return !(length <= limit); };
    Matrix some(space.distribution.backend, all.rows(), int(std::ranges::count_if(lengths, is_over)));
    for (int column = 0, next = 0; column < all.columns(); ++column) {
        if (is_over(lengths[column]))
            copy_block(space.distribution.backend, all.column_range(column, 1), some, 0, next++);
    }
    return some;
}

}  // namespace

CoupledSolver::CoupledSolver(const RotationSpace& space, CoupledEquations equations, std::function<bool()> stopped)
    : space_(space),
      equations_(std::move(equations)),
      stopped_(std::move(stopped)),
      subspace_(std::make_unique<BlockSubspace>(space)) {}

CoupledSolver::CoupledSolver(CoupledSolver&&) noexcept = default;
CoupledSolver::~CoupledSolver() = default;

std::optional<CoupledSolutions> CoupledSolver::solve(Factor slopes, double limit) {
    BlockSubspace& subspace = *subspace_;
    subspace.solve_for(slopes);
    const int capacity = directions_that_fit(space_, slopes);
    for (int batch = 0; batch <= most_batches && !stopped_(); ++batch) {
        const BlockSubspace::Weights solutions = subspace.solve(equations_.flat);
        Matrix next = subspace.residuals(solutions);
        subspace.project_out(next);
        next = columns_over(space_, next, limit);
        if (next.columns() == 0) return CoupledSolutions{subspace.rotations(solutions), subspace.residuals(solutions)};
        equations_.precondition(next);
        if (subspace.size() + next.columns() > capacity) subspace.shrink_to(solutions);
        next = subspace.new_in(std::move(next));
        if (next.columns() == 0) break;
        Matrix images = equations_.times(next);
        subspace.add(std::move(next), std::move(images));
    }
    return std::nullopt;
}

}  // namespace hayate
