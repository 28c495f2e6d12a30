#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "backend/slab.hpp"
#include "hamiltonian/balance.hpp"
#include "integrals/batches.hpp"
#include "integrals/coulomb/work.hpp"

namespace hayate {
namespace {

std::vector<double> random_costs(int count) {
    std::mt19937 random(3);
    std::exponential_distribution<double> cost;
    std::vector<double> costs(count);
    for (double& c : costs) c = cost(random);
    return costs;
}

double load(Share share, std::span<const double> estimates, std::span<const double> truths) {
    double sum = 0;
    for (const int piece : share.of(estimates)) sum += truths[piece];
    return sum;
}

double over_mean(std::span<const double> loads) {
    return std::ranges::max(loads) * double(loads.size()) / std::reduce(loads.begin(), loads.end());
}

TEST(Share, GivesEachPieceToOneRank) {
    for (const int count : {0, 2, 1000}) {
        const std::vector<double> costs = random_costs(count);
        std::vector<int> takers(count);
        for (int rank = 0; rank < 7; ++rank) {
            for (const int piece : Share::even(rank, 7).of(costs)) ++takers[piece];
        }
        EXPECT_EQ(takers, std::vector(count, 1));
    }
}

TEST(Share, MissesAnEvenLoadByLessThanOnePiece) {
    const std::vector<double> costs = random_costs(1000);
    const double mean = std::reduce(costs.begin(), costs.end()) / 7;
    for (int rank = 0; rank < 7; ++rank)
        EXPECT_NEAR(load(Share::even(rank, 7), costs, costs), mean, std::ranges::max(costs));
}

TEST(Share, EvensTheLoadThoughTheEstimatesAreBiased) {
    const std::vector<double> truths = random_costs(20000);
    std::vector<double> estimates, loads;
    for (const double truth : truths) estimates.push_back(std::sqrt(truth));
    for (int rank = 0; rank < 16; ++rank) loads.push_back(load(Share::even(rank, 16), estimates, truths));
    EXPECT_LT(over_mean(loads), 1.01);
}

std::vector<double> seconds_of(const Balance& balance, const std::vector<double>& speeds) {
    std::vector<double> seconds;
    for (int rank = 0; rank < int(speeds.size()); ++rank)
        seconds.push_back(0.1 + (balance.share(rank).end - balance.share(rank).begin) / speeds[rank]);
    return seconds;
}

TEST(Balance, FindsTheSharesOfUnequalCards) {
    const std::vector<double> speeds{1, 0.3, 1, 2};
    Balance balance(4);
    EXPECT_GT(over_mean(seconds_of(balance, speeds)), 2);
    for (int cycle = 0; cycle < 5; ++cycle) balance.correct(seconds_of(balance, speeds), 0);
    EXPECT_LT(over_mean(seconds_of(balance, speeds)), 1.03);
    EXPECT_EQ(balance.share(0).begin, 0);
    EXPECT_EQ(balance.share(3).end, 1);
}

TEST(Balance, MovesNothingForNoiseOrAtALoss) {
    Balance balance(2);
    EXPECT_FALSE(balance.correct(std::array{1.0, 1.01}, 0));
    EXPECT_FALSE(balance.correct(std::array{1.0, 1.2}, 5));
    EXPECT_FALSE(balance.correct(std::array{0.0, 0.0}, 0));
    EXPECT_EQ(balance.share(0).end, 0.5);
    EXPECT_TRUE(balance.correct(std::array{1.0, 1.2}, 0.1));
    EXPECT_GT(balance.share(0).end, 0.5);
}

TEST(Balance, KeepsRegionsWithinTheMemoryThatWasPlannedAndThenRests) {
    const std::vector<double> speeds{9, 1, 1, 0.5};
    Balance balance(4, true);
    for (int cycle = 0; cycle < 20; ++cycle) balance.correct(seconds_of(balance, speeds), 0);
    EXPECT_NEAR(balance.portion(0), Balance::largest_region, 1e-9);
    EXPECT_NEAR(balance.portion(3) / balance.portion(1), 0.5, 0.03);
    EXPECT_FALSE(balance.correct(seconds_of(balance, speeds), 0));
}

TEST(Batches, HoldEachItemOnceAndCountValuesPastTwoToTheThirtyOne) {
    constexpr int of_each_class = 50'000'000;
    const KetLayout all = KetLayout::of([](int l) { return l % 4 == 3 ? 0 : of_each_class; });
    Index values = 0;
    for (int l = 0; l < pair_classes; ++l) values += l % 4 == 3 ? 0 : Index(of_each_class) * ket_quads(l);
    EXPECT_GT(values, Index(1) << 32U);
    EXPECT_EQ(all.values(), values);
    EXPECT_EQ(all.start(max_bra_l, all.items() - 1), values - ket_quads(max_bra_l));

    for (const Index most : {values / 50, values / 2, values}) {
        int items = 0;
        Index held = 0;
        for (const auto& [first, layout] : batches_of(all, most)) {
            EXPECT_EQ(first, items);
            EXPECT_LE(layout.values(), most);
            items += layout.items();
            held += layout.values();
        }
        EXPECT_EQ(items, all.items());
        EXPECT_EQ(held, values);
    }
}

TEST(Slab, RanksCoverTheItemsInOrderBeyond32Bits) {
    for (const Index items : {Index(0), Index(5), Index(50'000) * 50'000, Index(1) << 40}) {
        for (const int ranks : {1, 4, 63}) {
            Index covered = 0;
            for (int rank = 0; rank < ranks; ++rank) {
                const Slab<Index> slab = Slab<Index>::of(items, rank, ranks);
                EXPECT_EQ(slab.first, covered);
                EXPECT_LE(slab.count, items / ranks + 1);
                covered += slab.count;
            }
            EXPECT_EQ(covered, items);
        }
    }
}

}  // namespace
}  // namespace hayate
