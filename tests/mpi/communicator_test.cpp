#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <string>
#include <vector>

#include "world.hpp"

namespace hayate {
namespace {

using namespace std::chrono_literals;

/// More doubles than travel in one piece.
constexpr std::size_t long_count = 9'000'001;

std::vector<double> counting_from(double first, std::size_t count) {
    std::vector<double> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

TEST(Communicator, SeesItsLauncher) { EXPECT_TRUE(MpiCommunicator::launched()) << "run this under mpirun"; }

TEST(Communicator, SumsOverTheRanks) {
    const double ranks = world().size();
    for (const std::size_t count : {std::size_t{0}, std::size_t{5}, long_count}) {
        std::vector<double> values = counting_from(world().rank(), count);
        world().sum(values);
        double index = 0;
        EXPECT_TRUE(std::ranges::all_of(values, [&](double x) { return x == ranks * (index++ + (ranks - 1) / 2); }));
    }
}

TEST(Communicator, BroadcastsFromTheFirstRank) {
    for (const std::size_t count : {std::size_t{0}, std::size_t{5}, long_count}) {
        std::vector<double> values = counting_from(world().rank(), count);
        world().broadcast(std::as_writable_bytes(std::span(values)), 0);
        EXPECT_TRUE(values == counting_from(0, count));
    }
    EXPECT_EQ(world().agree(world().rank() + 7), 7);
}

TEST(Communicator, ExchangesMessagesOfAnyLength) {
    const auto message = [](int from, int to) {
        return counting_from(100 * from + to, from == 1 && to == 0 ? long_count : (from + 2 * to) % 3);
    };
    std::vector<std::vector<double>> sent, received;
    Messages to, from;
    for (int other = 0; other < world().size(); ++other) {
        to.push_back(std::as_writable_bytes(std::span(sent.emplace_back(message(world().rank(), other)))));
        from.push_back(std::as_writable_bytes(std::span(received.emplace_back(message(other, world().rank()).size()))));
    }
    world().exchange(to, from);
    for (int other = 0; other < world().size(); ++other) EXPECT_TRUE(received[other] == message(other, world().rank()));
}

TEST(Communicator, GathersTextsOfAnyLength) {
    const auto text_of = [](int rank) { return std::string(3 * rank, static_cast<char>('a' + rank)); };
    std::vector<std::string> expected;
    for (int rank = 0; rank < world().size(); ++rank) expected.push_back(text_of(rank));
    EXPECT_EQ(world().gather(text_of(world().rank())), expected);
}

TEST(Communicator, KnowsWhenAllRanksFail) { EXPECT_TRUE(world().all_fail_within(60s)); }

TEST(Communicator, GivesUpOnRanksThatWaitInACollective) {
    if (world().size() == 1) GTEST_SKIP() << "needs a second rank";
    const bool failed_alone = world().rank() == 0;
    if (failed_alone) {
        EXPECT_FALSE(world().all_fail_within(1s));
    }
    EXPECT_EQ(world().agree(world().rank()), 0);

    // A job would have aborted. Here the others complete the barrier that rank 0 left open.
    if (!failed_alone) {
        EXPECT_TRUE(world().all_fail_within(60s));
    }
    EXPECT_EQ(std::ssize(world().gather("")), world().size());
}

}  // namespace
}  // namespace hayate
