#include "core/regions.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace hayate {
namespace {

/// Regions ask a communicator only who they are.
class OneOf final : public Communicator {
public:
    explicit OneOf(int ranks) : ranks_(ranks) {}

    [[nodiscard]] int rank() const override { return 0; }
    [[nodiscard]] int size() const override { return ranks_; }
    void sum(std::span<double> /*values*/) const override { ADD_FAILURE(); }
    void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) const override { ADD_FAILURE(); }
    void exchange(const Messages& /*to*/, const Messages& /*from*/) const override { ADD_FAILURE(); }
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override { return {text}; }

private:
    int ranks_;
};

std::vector<Vec3> crystal(int side) {
    std::vector<Vec3> points;
    for (int i = 0; i < side * side * side; ++i) {
        const auto [rest, x] = std::div(i, side);
        const auto [z, y] = std::div(rest, side);
        points.push_back({4.0 * x, 4.0 * y, 4.0 * z});
    }
    return points;
}

TEST(Regions, HaveEqualCostsEvenWhereACutMeetsALayerOfACrystal) {
    std::mt19937 random(1);
    const std::vector<Vec3> points = crystal(11);
    std::vector<double> costs;
    for (const Vec3 point : points)
        costs.push_back(1 + point.x / 20 + std::uniform_real_distribution(0.0, 1.0)(random));
    const double total = std::reduce(costs.begin(), costs.end());
    for (const int ranks : {1, 2, 3, 7, 16}) {
        const Regions regions(OneOf(ranks), points, costs);
        std::vector<double> sums(ranks);
        for (std::size_t i = 0; i < points.size(); ++i) sums[regions.owner_of(points[i])] += costs[i];
        for (const double sum : sums) EXPECT_NEAR(sum * ranks / total, 1, 0.03) << ranks;
    }
}

TEST(Regions, FollowTheRanksPortions) {
    const std::vector<Vec3> points = crystal(11);
    const std::vector portions{1.3, 0.2, 1.0, 1.25, 1.25};
    const Regions regions(OneOf(5), points, std::vector<double>(points.size(), 1), portions);
    std::vector<double> found(5);
    for (const Vec3 point : points) found[regions.owner_of(point)] += 5.0 / double(points.size());
    for (int rank = 0; rank < 5; ++rank) EXPECT_NEAR(found[rank], portions[rank], 0.01) << rank;
}

TEST(Regions, AreNearWhatLiesNearAnyOfTheirPointsAndNotWhatIsFar) {
    std::mt19937 random(2);
    const auto anywhere = [&] {
        std::uniform_real_distribution number(-10.0, 40.0);
        return Vec3{number(random), number(random), number(random)};
    };
    for (const int side : {1, 8}) {
        const std::vector<Vec3> points = crystal(side);
        const Regions regions(OneOf(13), points, std::vector<double>(points.size(), 1));
        int far = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            const Vec3 inside = anywhere(), other = anywhere();
            const int owner = regions.owner_of(inside);
            EXPECT_TRUE(regions.is_near(owner, other, norm(other - inside)));
            EXPECT_EQ(regions.is_near(owner, other, 0), regions.owner_of(other) == owner);
            far += regions.is_near(owner, other, 2) ? 0 : 1;
        }
        EXPECT_GT(far, 500) << side;
    }
}

}  // namespace
}  // namespace hayate
