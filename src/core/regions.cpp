#include "core/regions.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace hayate {

Regions::Regions(const Communicator& ranks, std::span<const Vec3> points, std::span<const double> costs,
                 std::span<const double> portions)
    : own_(ranks.rank()), planes_(ranks.size()) {
    std::vector<Load> loads;
    for (std::size_t i = 0; i < points.size(); ++i) loads.push_back({points[i], costs[i]});
    std::vector<double> edges{0};
    for (int rank = 0; rank < count(); ++rank) edges.push_back(edges.back() + (portions.empty() ? 1 : portions[rank]));
    divide(loads, edges, 0, count());
}

Regions Regions::cut(const Communicator& ranks, std::span<const Vec3> points, std::vector<double> costs,
                     double portion) {
    costs.resize(points.size() + ranks.size());
    costs[points.size() + ranks.rank()] = portion;
    ranks.sum(costs);
    return {ranks, points, std::span(costs).first(points.size()), std::span(costs).subspan(points.size())};
}

void Regions::divide(std::span<Load> loads, std::span<const double> edges, int first, int end) {
    if (end - first < 2 || loads.empty()) return;
    const auto spread = [&](Vec3 axis) {
        const auto [low, high] = std::ranges::minmax(loads, {}, [&](const Load& l) { return dot(axis, l.point); });
        return dot(axis, high.point - low.point);
    };
    const int middle = (first + end) / 2;
    Plane& plane = planes_[middle];
    // A little aslant, so that a plane can part the atoms of one layer of a crystal.
    const Vec3 normal = std::ranges::max(std::array{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}, {}, spread) +
                        Vec3{1.3e-3, 3.1e-4, 7.7e-5};
    plane.normal = (1 / norm(normal)) * normal;
    std::ranges::stable_sort(loads, {}, [&](const Load& load) { return plane.height_of(load.point); });

    double wanted = 0;
    for (const Load& load : loads) wanted += load.cost * (edges[middle] - edges[first]) / (edges[end] - edges[first]);
    std::size_t below = 0;
    while (below + 1 < loads.size() && loads[below].cost / 2 < wanted) wanted -= loads[below++].cost;
    plane.offset = plane.height_of(0.5 * (loads[below].point + loads[below > 0 ? below - 1 : 0].point));
    divide(loads.first(below), edges, first, middle);
    divide(loads.subspan(below), edges, middle, end);
}

int Regions::owner_of(Vec3 point) const {
    int first = 0;
    for (int end = count(); end - first > 1;) {
        const int middle = (first + end) / 2;
        (planes_[middle].height_of(point) < 0 ? end : first) = middle;
    }
    return first;
}

std::vector<int> Regions::own_among(std::span<const Vec3> points) const {
    std::vector<int> own(points.size());
    std::iota(own.begin(), own.end(), 0);
    std::erase_if(own, [&](int i) { return !is_own(points[i]); });
    return own;
}

bool Regions::is_near(int rank, Vec3 point, double distance) const {
    for (int first = 0, end = count(); end - first > 1;) {
        const int middle = (first + end) / 2;
        if ((rank < middle ? 1 : -1) * planes_[middle].height_of(point) > distance) return false;
        (rank < middle ? end : first) = middle;
    }
    return true;
}

}  // namespace hayate
