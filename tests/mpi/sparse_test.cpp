// Ranks that share block-sparse matrices get what one gets alone.
#include "core/components.hpp"
#include "distributions.hpp"
#include "linalg/sparse_algebra.hpp"
#include "molecules.hpp"
#include "properties/populations.hpp"
#include "scf/exchange_range.hpp"
#include "scf/solution.hpp"

namespace hayate::support {
namespace {

using SharedSparseMatrices = OnEachDistribution;
HAYATE_ON_EACH_DISTRIBUTION(SharedSparseMatrices);

/// Symmetric, and decaying along a rod on which function i is at i / 8.
Matrix decaying(Backend& backend, int n, unsigned seed) {
    std::vector<double> values = random_symmetric(n, 1, seed);
    for (int i = 0; i < n * n; ++i) values[i] *= std::exp(-std::abs(i / n - i % n) / 8.0);
    return {Buffer(backend, values), n, n};
}

std::vector<Vec3> rod(int n) {
    std::vector<Vec3> centres;
    for (int i = 0; i < n; ++i) centres.push_back({i / 8.0, 0, 0});
    return centres;
}

// The smallest leaves some ranks without a block.
TEST_P(SharedSparseMatrices, EveryOperationGivesWhatItDoesOnOneRank) {
    const MatrixDistribution alone = MatrixDistribution::alone(distribution().backend);
    for (const int n : {70, 650}) {
        const auto numbers = [&](const MatrixDistribution& ranks) {
            constexpr Truncation cut{1e-6, 1e-3};
            const Blocking blocking(ranks, rod(n));
            const SparseMatrix a = SparseMatrix::from_symmetric(blocking, decaying(ranks.backend, n, 1), cut),
                               b = SparseMatrix::from_symmetric(blocking, decaying(ranks.backend, n, 2), cut),
                               ab = product(a, b, Storage::general, cut);
            std::vector<double> all{ab.norm(), ab.trace(), ab.fill(), trace_of_product(a, b)};
            const auto append = [&](const std::vector<double>& more) {
                all.insert(all.end(), more.begin(), more.end());
            };
            append(product_plus({-2, a}, a, {3, b}, 0.5, Storage::symmetric, cut)
                       .to_dense(alone)
                       .slab.values()
                       .download());
            append(product(ab.t(), ab, Storage::symmetric, cut).to_stored().values);
            append(product({ab, a, ab.t(), Storage::symmetric, cut, cut, nullptr, -1, 4}).diagonal());
            append(sum({1, ab.t()}, {-1, b}, 0, cut).antisymmetric_part(a.pattern_over(1e-3)).download());
            append(as_map(ab.t())(blocking.scattered_vector()).download());
            append(SparseMatrix::from_stored(blocking, a.to_stored(), cut).block_norms());
            return all;
        };
        const std::vector<double> shared = numbers(distribution()), expected = numbers(alone);
        ASSERT_EQ(shared.size(), expected.size());
        EXPECT_LT(largest_difference(shared, expected), 1e-9) << n;
    }
}

TEST_P(SharedSparseMatrices, EachRankKeepsAboutItsShare) {
    constexpr int n = 1536;
    Backend& backend = distribution().backend;
    const Matrix dense = decaying(backend, n, 1);
    const auto bytes = [&](const MatrixDistribution& ranks) {
        const Blocking blocking(ranks, rod(n));
        const std::size_t before = backend.available();
        const SparseMatrix a = SparseMatrix::from_symmetric(blocking, dense, {1e-6, 0});
        return double(before - backend.available());
    };
    EXPECT_LT(world().largest(bytes(distribution())), 1.2 * bytes(MatrixDistribution::alone(backend)) / world().size());
}

TEST_P(SharedSparseMatrices, APurifiedJobHasOneRanksEnergyGradientAndCharges) {
    const auto numbers = [&](const MatrixDistribution& ranks, const KohnShamModel& model) {
        Machine machine{ranks.ranks, ranks.backend, ranks.reduction, eigensolver(), true, ranks};
        machine.shares_sparse = true;
        Timings timings;
        const auto [hamiltonian, state] = ExchangeRange().solve(
            machine, model, {.convergence = 1e-10, .stability = StabilityCheck::never}, timings, nullptr);
        EXPECT_TRUE(state.converged);
        EXPECT_EQ(state.diagonalisations, 0);
        std::vector<Vec3> gradient = energy_gradient(*hamiltonian, state, timings);
        std::vector<double> all = populations(*hamiltonian, state).mulliken;
        std::ranges::copy(components(gradient), std::back_inserter(all));
        all.push_back(state.levels.back().lumo().value());
        return std::pair(state.energy, all);
    };
    Molecule radical = waters(18, 7);
    radical.atoms.push_back({1, {-8, 0, 0}});
    radical.multiplicity = 2;
    for (KohnShamModel model : {model_of(waters(28, 7), "hf", "sto-3g", "coarse", Precision::mixed),
                                model_of(radical, "hf", "sto-3g", "coarse", Precision::mixed)}) {
        model.density_solver = DensitySolverChoice::sparse;
        const auto [energy, shared] = numbers(distribution(), model);
        const auto [expected_energy, expected] = numbers(MatrixDistribution::alone(distribution().backend), model);
        EXPECT_NEAR(energy, expected_energy, 5e-8);
        EXPECT_LT(largest_difference(shared, expected), 1e-5);
    }
}

}  // namespace
}  // namespace hayate::support
