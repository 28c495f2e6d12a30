#include "core/bisection.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace hayate {
namespace {

void bisect(std::span<int> order, std::span<const Vec3> points, std::size_t group) {
    if (order.size() <= group) return;
    const auto extent = [&](double Vec3::* axis) {
        const auto [low, high] = std::ranges::minmax(order, {}, [&](int i) { return points[i].*axis; });
        return points[high].*axis - points[low].*axis;
    };
    double Vec3::* const axis = std::ranges::max(std::array{&Vec3::x, &Vec3::y, &Vec3::z}, {}, extent);
    std::ranges::stable_sort(order, {}, [&](int i) { return points[i].*axis; });
    const std::size_t half = (order.size() + group - 1) / group / 2 * group;
    bisect(order.first(half), points, group);
    bisect(order.subspan(half), points, group);
}

}  // namespace

std::vector<int> in_compact_groups(std::span<const Vec3> points, int group) {
    std::vector<int> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    bisect(order, points, group);
    return order;
}

}  // namespace hayate
