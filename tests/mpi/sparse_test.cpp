// Ranks that share block-sparse matrices get what one gets alone.
#include <numeric>
#include <random>

#include "core/components.hpp"
#include "core/lapack.hpp"
#include "distributions.hpp"
#include "linalg/factor_lines.hpp"
#include "linalg/sparse_algebra.hpp"
#include "linalg/spectrum_ends.hpp"
#include "molecules.hpp"
#include "properties/populations.hpp"
#include "rods.hpp"
#include "scf/diis.hpp"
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

/// From each rank's rows.
std::vector<double> whole(const Blocking& blocking, const Buffer<double>& part) {
    const std::vector<double> own = part.download();
    std::vector<double> all(blocking.rows());
    for (Index first = 0; const Index row : blocking.own_rows()) {
        std::copy_n(&own[first], block_order, &all[row * block_order]);
        first += block_order;
    }
    blocking.distribution().ranks.sum(all);
    return all;
}

// The smallest leaves some ranks without a block.
TEST_P(SharedSparseMatrices, EveryOperationGivesWhatItDoesOnOneRank) {
    const MatrixDistribution alone = MatrixDistribution::alone(distribution().backend);
    for (const std::pair<int, int>& size : {std::pair(70, 1), {650, Blocking::usual_stage}, {650, 1}}) {
        const int n = size.first, blocks_in_stage = size.second;
        const auto numbers = [&](const MatrixDistribution& ranks) {
            constexpr Truncation cut{1e-6, 1e-3};
            const Blocking blocking(ranks, rod(n), blocks_in_stage);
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
            append(product(ab.t(), ab, Storage::symmetric, cut).to_dense(alone).slab.values().download());
            append(product({ab, a, ab.t(), Storage::symmetric, cut, cut, nullptr, -1, 4}).diagonal());
            const BlockPattern near = a.pattern_over(1e-3);
            append(ErrorFolding(blocking, near)
                       .folded(sum({1, ab.t()}, {-1, b}, 0, cut).antisymmetric_part(near))
                       .download());
            for (const SparseFactor factor : {ab.t(), SparseFactor{a}})
                append(whole(blocking, SparseMap(factor)(blocking.scattered_vector())));
            const SpectrumEnds ends = spectrum_ends(a, 0, 20);
            append({ends.lowest.value, ends.highest.value, ends.highest.residual});
            return all;
        };
        const std::vector<double> shared = numbers(distribution()), expected = numbers(alone);
        ASSERT_EQ(shared.size(), expected.size());
        EXPECT_LT(largest_difference(shared, expected), 1e-9) << n;
    }
}

/// Delivers messages as late as it may, so that work which reads one too soon finds zeros.
class LateReduction final : public Reduction {
public:
    explicit LateReduction(Reduction& usual) : usual_(usual) {}

    [[nodiscard]] std::string name() const override { return usual_.name(); }
    void sum(Buffer<double>& values, const Work& meanwhile) override { usual_.sum(values, meanwhile); }
    void broadcast(Buffer<double>& values, int root, const Work& meanwhile) override {
        usual_.broadcast(values, root, meanwhile);
    }
    void exchange(Memory& memory, const Messages& to, const Messages& from, const Work& meanwhile) override {
        for (const std::span<std::byte> message : from) {
            if (!message.empty()) memory.zero(message.data(), message.size());
        }
        if (meanwhile) meanwhile();
        usual_.exchange(memory, to, from);
    }

private:
    Reduction& usual_;
};

// With elements of 0 and ±1, all sums are exact in either precision, so a term that is lost or taken twice shows. The
// blocks come in two sizes, for terms of both precisions.
TEST_P(SharedSparseMatrices, AProductInStagesHasEveryTermOnce) {
    constexpr int blocks = 9, n = blocks * block_order;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): all ranks need the same
    const auto integers = [&] {
        std::vector<double> a(Index(n) * n);
        for (int i = 0; i < n; ++i) {
            for (int j = 0; j <= i; ++j) {
                const int one_in = (i / block_order + j / block_order) % 4 == 0 && i < n / 2 ? 2 : 200;
                if (random() % one_in == 0) a[i * n + j] = a[j * n + i] = random() % 2 == 0 ? 1 : -1;
            }
        }
        return a;
    };
    const auto times = [&](const std::vector<double>& a, const std::vector<double>& b) {
        std::vector<double> c(a.size());
        gemm('N', 'N', n, n, n, 1.0, a.data(), n, b.data(), n, 0.0, c.data(), n);
        return c;
    };
    const std::vector<double> a = integers(), b = integers(), square = times(a, a), aba = times(a, times(b, a));
    Backend& backend = distribution().backend;
    const auto dense = [&](const SparseMatrix& matrix) {
        return matrix.to_dense(MatrixDistribution::alone(backend)).slab.values().download();
    };
    LateReduction late(distribution().reduction);
    for (const int blocks_in_stage : {1, 8, Blocking::usual_stage}) {
        const Blocking blocking({world(), backend, late}, rod(n), blocks_in_stage);
        const auto sparse = [&](const std::vector<double>& values) {
            return SparseMatrix::from_symmetric(blocking, {Buffer(backend, values), n, n}, {0, 20});
        };
        const SparseMatrix x = sparse(a), y = sparse(b);
        constexpr Truncation mixed{0, 100};
        EXPECT_EQ(largest_difference(dense(product(x, x, Storage::symmetric, mixed)), square), 0);
        EXPECT_EQ(largest_difference(dense(product({x, y, x, Storage::symmetric, mixed, mixed, nullptr, 0, 4})), aba),
                  0);
    }
}

// Checkpoints hold folded errors, so the signs and the order of the elements are fixed.
TEST_P(SharedSparseMatrices, AnErrorIsFoldedWithTheSignsOfTheStandardMersenneTwister) {
    const Blocking blocking(distribution(), rod(12 * block_order));
    const BlockPattern all = blocking.whole_pattern();
    std::vector<double> own, expected(folded_size);
    std::mt19937 random;  // NOLINT(bugprone-random-generator-seed)
    double sign = 0;
    for (Index at = 0; at < Index{12} * 13 / 2 * block_elements; ++at) {
        if (at % folded_size == 0) sign = random() % 2 == 0 ? 1 : -1;
        expected[at % folded_size] += sign * double(at);
    }
    for (const auto [row, column] : all.lower.download()) {
        const int first = (row * (row + 1) / 2 + column) * block_elements;
        for (int i = 0; i < block_elements; ++i) own.push_back(first + i);
    }
    EXPECT_EQ(largest_difference(ErrorFolding(blocking, all).folded({blocking.backend(), own}).download(), expected),
              0);
}

// The ranks' regions follow one another along the rod, and only those beside a rank's own have blocks that it needs.
TEST_P(SharedSparseMatrices, ARankLearnsOfItsNeighboursBlocksAlone) {
    const Blocking blocking(distribution(), rod(128 * block_order));
    const SparseMatrix band = band_of_ones(blocking);
    const std::vector<int> first_page = FactorLines(band, band).first_page();
    for (int rank = 0; rank < world().size(); ++rank)
        EXPECT_EQ(first_page[rank + 1] > first_page[rank], std::abs(rank - world().rank()) <= 1) << rank;
}

// Beside its share a rank holds a halo, which on a long rod is the few blocks at either end of its region.
TEST_P(SharedSparseMatrices, ARanksPeakInAProductFallsWithTheRanks) {
    const auto peak = [&](const Communicator& ranks) {
        const std::unique_ptr<Backend> backend = make_cpu_backend(SimdWidth::baseline);
        HostReduction reduction(ranks);
        const Blocking blocking({ranks, *backend, reduction}, rod(128 * block_order), 1);
        const SparseMatrix band = band_of_ones(blocking);
        const SparseMatrix square = product(band, band, Storage::general, {});
        EXPECT_EQ(square.trace(), (5 * 128 - 6) * block_elements);
        return ranks.largest(double(backend->peak()));
    };
    if (GetParam() != "cpu") GTEST_SKIP() << "the account of memory is the same on every back end";
    EXPECT_LT(peak(world()), 1.4 * peak(SingleRank()) / world().size());
}

// In a ball the long blocks' midpoints crowd in the middle, and the short ones' do not.
TEST(SparseBlockOwners, EachOfManyRanksHasItsShareOfAnyRangeInOneRegion) {
    constexpr int ranks = 24, radius = 6;
    constexpr double spacing = 8;
    std::vector<Vec3> centres;
    for (int x = -radius; x <= radius; ++x) {
        for (int y = -radius; y <= radius; ++y) {
            for (int z = -radius; z <= radius; ++z) {
                if (const Vec3 at{1.0 * x, 1.0 * y, 1.0 * z}; norm(at) <= radius) centres.push_back(spacing * at);
            }
        }
    }
    std::vector<double> portions(ranks, 1);
    portions[3] = 0.5;
    portions[20] = 1.5;
    const BlockOwners owners(centres, portions, world());
    for (const double range : {10, 20, 40}) {
        std::vector<std::vector<Vec3>> midpoints(ranks);
        double all = 0;
        for (int i = 0; i < std::ssize(centres); ++i) {
            for (int j = 0; j <= i; ++j) {
                if (norm(centres[i] - centres[j]) > range) continue;
                ASSERT_EQ(owners.of({i, j}), owners.of({j, i}));
                midpoints[owners.of({i, j})].push_back(0.5 * (centres[i] + centres[j]));
                ASSERT_EQ(owners.distance(owners.of({i, j}), 0.5 * (centres[i] + centres[j])), 0);
                ++all;
            }
        }
        for (int rank = 0; const std::vector<Vec3>& own : midpoints) {
            const auto count = double(own.size());
            EXPECT_NEAR(count / portions[rank++], all / ranks, 0.25 * all / ranks) << range;
            const Vec3 middle = 1 / count * std::accumulate(own.begin(), own.end(), Vec3());
            double square = 0;
            for (const Vec3 at : own) square += squared_norm(at - middle) / count;
            EXPECT_LT(std::sqrt(square), 0.4 * radius * spacing) << range;  // the whole ball's is 0.77 of its radius
        }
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

TEST_P(SharedSparseMatrices, APurifiedJobHasOneRanksEnergyGradientAndPopulations) {
    const auto numbers = [&](const MatrixDistribution& ranks, const KohnShamModel& model) {
        Machine machine{ranks.ranks, ranks.backend, ranks.reduction, eigensolver(), true, ranks};
        machine.shares_sparse = true;
        Timings timings;
        const auto [hamiltonian, state] = ExchangeRange().solve(
            machine, model, {.convergence = 1e-10, .stability = StabilityCheck::never}, timings, nullptr);
        EXPECT_TRUE(state.converged);
        EXPECT_EQ(state.diagonalisations, 0);
        std::vector<Vec3> gradient = energy_gradient(*hamiltonian, state, timings);
        const Populations found = populations(*hamiltonian, state);
        std::vector<double> all = found.mulliken;
        EXPECT_GE(found.mayer.size(), 36);
        for (const auto [a, b, order] : found.mayer) all.insert(all.end(), {double(a), double(b), order});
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
        model.accuracy.convergence = 1e-10;    // a term that moves to other regions screens its integrals anew
        model.accuracy.coulomb_double = 1e-5;  // and rounds them anew, which would hide the sparse algebra's errors
        const auto [energy, shared] = numbers(distribution(), model);
        const auto [expected_energy, expected] = numbers(MatrixDistribution::alone(distribution().backend), model);
        EXPECT_NEAR(energy, expected_energy, 5e-8);
        ASSERT_EQ(shared.size(), expected.size());
        EXPECT_LT(largest_difference(shared, expected), 1e-5);
    }
}

}  // namespace
}  // namespace hayate::support
