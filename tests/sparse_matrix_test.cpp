// Block-sparse algebra against loops over dense matrices.
#include <random>

#include "backends.hpp"
#include "core/lapack.hpp"
#include "linalg/sparse_algebra.hpp"
#include "linalg/spectrum_ends.hpp"
#include "linalg/stored_blocks.hpp"
#include "rods.hpp"
#include "scf/sp2.hpp"

namespace hayate::support {
namespace {

class SparseMatrices : public OnEachBackend {
protected:
    using Dense = std::vector<double>;

    /// Functions at random places on a rod.
    Blocking rod(int functions) {
        std::uniform_real_distribution<double> along(0, functions / 8.0), across(0, 1);
        centres_.clear();
        for (int i = 0; i < functions; ++i) centres_.push_back({across(random_), along(random_), across(random_)});
        return {MatrixDistribution::alone(backend()), centres_};
    }

    /// Symmetric, and decaying along the rod.
    Dense decaying(double scale = 1) {
        std::normal_distribution<double> normal;
        Dense a(size() * size());
        for (Index i = 0; i < size(); ++i) {
            for (Index j = 0; j <= i; ++j)
                a[i + j * size()] = a[j + i * size()] =
                    scale * normal(random_) * std::exp(-std::abs(centres_[i].y - centres_[j].y));
        }
        return a;
    }

    [[nodiscard]] Index size() const { return std::ssize(centres_); }
    SparseMatrix sparse(const Blocking& blocking, const Dense& a, Truncation cut) {
        return SparseMatrix::from_symmetric(blocking, Matrix(Buffer(backend(), a), int(size()), int(size())), cut);
    }
    Dense dense(const SparseMatrix& a) {
        return a.to_dense(MatrixDistribution::alone(backend())).slab.values().download();
    }

    [[nodiscard]] Dense times(const Dense& a, const Dense& b) const {
        Dense c(a.size());
        for (Index j = 0; j < size(); ++j) {
            for (Index k = 0; k < size(); ++k) {
                for (Index i = 0; i < size(); ++i) c[i + j * size()] += a[i + k * size()] * b[k + j * size()];
            }
        }
        return c;
    }

private:
    std::mt19937 random_{5};  // NOLINT(bugprone-random-generator-seed)
    std::vector<Vec3> centres_;
};
HAYATE_ON_EACH_BACKEND(SparseMatrices);

TEST_P(SparseMatrices, MultiplyAndAddAsDenseOnesDo) {
    for (const int functions : {1, 63, 64, 65, 300}) {
        const Blocking blocking = rod(functions);
        const Dense a = decaying(), b = decaying(), ab = times(a, b), ba = times(b, a);
        const SparseMatrix x = sparse(blocking, a, {}), y = sparse(blocking, b, {});
        const SparseMatrix xy = product(x, y, Storage::general, {0});
        EXPECT_LT(largest_difference(dense(product(xy, xy.t(), Storage::symmetric, {0})), times(ab, ba)), 1e-10);
        EXPECT_LT(largest_difference(dense(product(xy.t(), xy, Storage::symmetric, {0})), times(ba, ab)), 1e-10);

        Dense combination(a.size());
        double trace = 0, square = 0;
        for (Index i = 0; i < std::ssize(a); ++i) {
            combination[i] = 2 * a[i] - 3 * b[i] + (i % (functions + 1) == 0 ? 5 : 0);
            trace += a[i] * b[i];
            square += ab[i] * ab[i];
        }
        EXPECT_LT(largest_difference(dense(sum({2, x}, {-3, y}, 5, {})), combination), 1e-14);
        EXPECT_NEAR(trace_of_product(x, y), trace, 1e-10);
        EXPECT_NEAR(xy.norm(), std::sqrt(square), 1e-10);
        EXPECT_NEAR(xy.diagonal().back(), ab.back(), 1e-12);
    }
}

TEST_P(SparseMatrices, LoseNoMoreThanTheirCutAndThenAreSparse) {
    const Blocking blocking = rod(900);
    const Dense a = decaying(), square = times(a, a);
    for (const Truncation truncation : {Truncation{1e-3}, {1e-7}, {1e-5, 1e-2}, {1e-7, 1e-4}}) {
        const SparseMatrix x = sparse(blocking, a, truncation), found = product(x, x, Storage::symmetric, truncation);
        EXPECT_LT(largest_difference(dense(x), a), truncation.cut);
        EXPECT_LT(largest_difference(dense(found), square), 3 * truncation.cut);
        EXPECT_LT(found.fill(), 0.5);
    }
}

TEST_P(SparseMatrices, HaveElevenBitsInHalfPrecisionAtAnyScaleAndEitherWayRound) {
    const Blocking blocking = rod(300);
    const Truncation all_in_half{0, 1e30};
    for (const double scale : {1e-9, 1.0, 1e9}) {
        const Dense a = decaying(scale), b = decaying(), ab = times(a, b), ba = times(b, a);
        const SparseMatrix x = sparse(blocking, a, all_in_half), y = sparse(blocking, b, all_in_half);
        const SparseMatrix xy = product(x, y, Storage::general, all_in_half);
        const auto expect_close = [&](const SparseMatrix& found, const Dense& exact) {
            const double error = largest_difference(dense(found), exact) / std::ranges::max(exact);
            EXPECT_LT(error, 2e-3);
            EXPECT_GT(error, 1e-5);
        };
        expect_close(product(xy, xy.t(), Storage::symmetric, all_in_half), times(ab, ba));
        expect_close(product(xy.t(), xy, Storage::symmetric, all_in_half), times(ba, ab));
    }
}

TEST_P(SparseMatrices, GiveATripleProductInPanelsOfAnyWidth) {
    const Blocking blocking = rod(300);
    const Dense a = decaying(), b = decaying();
    Dense expected = times(a, times(b, a));
    for (Index i = 0; i < size(); ++i) expected[i * (size() + 1)] -= 1;
    const SparseMatrix x = sparse(blocking, a, {}), y = sparse(blocking, b, {});
    for (const int width : {1, 2, 5})
        EXPECT_LT(
            largest_difference(dense(product({x, y, x, Storage::symmetric, {}, {}, nullptr, -1, width})), expected),
            1e-11);
}

// An index of all places would take four times the bytes and the candidates for twice the length.
TEST_P(SparseMatrices, TakeMemoryAndPlansInProportionToARodsLength) {
    const auto costs = [&](int blocks) {
        const std::size_t before = backend().available();
        const Blocking blocking(MatrixDistribution::alone(backend()), support::rod(blocks * block_order));
        const SparseMatrix band = band_of_ones(blocking), square = product(band, band, Storage::symmetric, {});
        EXPECT_EQ(square.trace(), (5 * blocks - 6) * block_elements);
        const std::size_t of_elements =
            (band.places().size() + square.places().size()) * block_elements * (sizeof(double) + sizeof(Half));
        return std::pair(double(before - backend().available() - of_elements), double(blocking.own_places(0).size()));
    };
    const auto [bytes, candidates] = costs(100);
    const auto [longer_bytes, longer_candidates] = costs(200);
    EXPECT_NEAR(longer_bytes / bytes, 2, 0.1);
    EXPECT_NEAR(longer_candidates / candidates, 2, 0.1);
}

// The lengths of the blocks only bound the search for the result's.
TEST_P(SparseMatrices, MultiplyRightlyWhenFarBlocksAreLarge) {
    std::vector<Vec3> centres = support::rod(40 * block_order);
    for (Vec3& centre : centres) centre.x *= 50;
    const Blocking blocking(MatrixDistribution::alone(backend()), centres);
    const SparseMatrix arrow = ones_at(blocking, {{39, 0}, {17, 0}, {3, 0}});
    const SparseMatrix square = product(arrow, arrow, Storage::general, {1e-6, 1e-3});
    EXPECT_EQ(square.norms_at(std::vector<BlockPlace>{{0, 0}, {39, 3}, {3, 39}, {17, 17}, {17, 0}}),
              (std::vector<double>{3 * block_elements, block_elements, block_elements, block_elements, 0}));
}

// A window may lie anywhere, so most of these are wrong.
TEST_P(SparseMatrices, AreProjectedOnTheirLowestLevelsWhateverTheWindow) {
    const Blocking blocking = rod(100);
    const Dense a = decaying();
    const SparseMatrix x = sparse(blocking, a, {});
    Dense vectors = a;
    const std::vector<double> levels = diagonalise(vectors, 100);
    for (int occupied = 1; occupied < 100; occupied += 7) {
        Dense expected(a.size());
        for (Index i = 0; i < std::ssize(a) * occupied; ++i) {
            const double* orbital = &vectors[i / std::ssize(a) * size()];
            expected[i % std::ssize(a)] += orbital[i % size()] * orbital[i / size() % size()];
        }
        const double homo = levels[occupied - 1], lumo = levels[occupied];
        const LevelPair windows[] = {{homo - 0.1, lumo + 0.1},
                                     {homo + 1, lumo + 2},
                                     {homo - 3, homo - 0.01},
                                     {std::lerp(homo, lumo, 0.4), lumo + 1},
                                     {-100, 100}};
        for (const LevelPair window : windows) {
            const Projection found =
                project_on_lowest([&] { return truncated(x, {}); }, {occupied, {}, 1e-5, 1e-7, window});
            EXPECT_LT(largest_difference(dense(found.density), expected), 1e-9) << occupied << " " << window.homo;
            EXPECT_NEAR(found.levels.homo, homo, 1e-7);
            EXPECT_NEAR(found.levels.lumo, lumo, 1e-7);
        }
    }
}

TEST_P(SparseMatrices, ShareElectronsAmongLevelsThatTheResolutionDoesNotTellApart) {
    const Blocking blocking = rod(100);
    const SparseMatrix x = sparse(blocking, decaying(), {});
    const Projection found = project_on_lowest([&] { return truncated(x, {}); }, {50, {}, 1, 1e-3});
    EXPECT_GT(found.spread, 0.2);
    EXPECT_EQ(found.levels.homo, found.levels.lumo);
    EXPECT_NEAR(found.density.trace(), 50, 1e-9);
    Dense occupations = dense(found.density);
    for (const double occupation : diagonalise(occupations, 100)) EXPECT_NEAR(occupation, 0.5, 0.5 + 1e-12);
}

TEST_P(SparseMatrices, AreStoredAndReadBackIntoOtherBlocks) {
    const Blocking first = rod(300);
    Dense a = decaying();
    for (double& element : a) element = float(element);
    const StoredBlocks stored = to_stored(sparse(first, a, {1e-12}));
    EXPECT_LT(largest_difference(dense(from_stored(SingleRank(), first, stored, {})), a), 1e-12);
    const Blocking second = rod(300);
    ASSERT_NE(second.function_at(), first.function_at());
    EXPECT_LT(largest_difference(dense(from_stored(SingleRank(), second, stored, {})), a), 1e-12);
}

TEST_P(SparseMatrices, GiveLanczosTheEndsOfTheirSpectrum) {
    for (const int functions : {2, 200}) {
        const Blocking blocking = rod(functions);
        Dense a = decaying();
        const SparseMatrix x = sparse(blocking, a, {});
        const SpectrumEnds ends = spectrum_ends(x, 1e-7, 200);
        const std::vector<double> values = diagonalise(a, functions);
        EXPECT_NEAR(ends.lowest.value, values.front(), 1e-9);
        EXPECT_NEAR(backend().dot(ends.highest.vector, SparseMap(x)(ends.highest.vector)), values.back(), 1e-9);
    }
}

}  // namespace
}  // namespace hayate::support
