#include "chem/point_tree.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/bisection.hpp"
#include "core/parallel_for.hpp"
#include "kernels/unroll.hpp"

namespace hayate {
namespace {

/// From -1 to 1.
double chebyshev_node(int k, int nodes) { return std::cos(std::numbers::pi * (k + 0.5) / nodes); }

/// L_k(u) = Π_{m ≠ k} (u - s_m) / (s_k - s_m), for each k.
std::vector<double> lagrange_polynomials(std::span<const double> nodes, double u) {
    std::vector<double> values(nodes.size(), 1);
    for (std::size_t k = 0; k < nodes.size(); ++k) {
        for (std::size_t m = 0; m < nodes.size(); ++m) {
            if (m != k) values[k] *= (u - nodes[m]) / (nodes[k] - nodes[m]);
        }
    }
    return values;
}

}  // namespace

PointTree::PointTree(std::span<const Vec3> positions, int nodes, double least_distance)
    : nodes_(nodes), least_distance_(least_distance), place_of_(positions.size()) {
    for (const int point : in_compact_groups(positions, 2 * proxies())) {
        place_of_[point] = int(x.size());
        x.push_back(positions[point].x);
        y.push_back(positions[point].y);
        z.push_back(positions[point].z);
    }
    add_box(0, size());
    for (const Vec3 position : positions) {
        descend(boxes_.back(), position, [&](const Box& box, bool is_far) {
            if (is_far && box.first_proxy < 0) add_proxies(boxes_[&box - boxes_.data()]);
        });
    }
}

// The boxes are halved where in_compact_groups() has halved the points.
int PointTree::add_box(int first, int end) {
    Box box{first, end};
    if (const int groups = pieces(end - first, 2 * proxies()); groups > 1) {
        const int middle = first + groups / 2 * 2 * proxies();
        box.lower = add_box(first, middle);
        box.upper = add_box(middle, end);
    }
    const auto measure = [&](const std::vector<double>& along, double Vec3::* axis) {
        constexpr double least_half_edge = 1;  // for a flat box
        const auto [low, high] = std::ranges::minmax(std::span(along).subspan(first, end - first));
        box.centre.*axis = (low + high) / 2;
        box.half_edges.*axis = std::max((high - low) / 2, least_half_edge);
    };
    if (end > first) {
        measure(x, &Vec3::x);
        measure(y, &Vec3::y);
        measure(z, &Vec3::z);
    }
    boxes_.push_back(box);
    return int(boxes_.size()) - 1;
}

void PointTree::add_proxies(Box& box) {
    box.first_proxy = int(x.size());
    for (int k = 0; k < proxies(); ++k) {
        x.push_back(box.centre.x + box.half_edges.x * chebyshev_node(k / nodes_ / nodes_, nodes_));
        y.push_back(box.centre.y + box.half_edges.y * chebyshev_node(k / nodes_ % nodes_, nodes_));
        z.push_back(box.centre.z + box.half_edges.z * chebyshev_node(k % nodes_, nodes_));
    }
}

// A pole at 3 half edges from a box lets the error fall by 3 + √10 with each node.
bool PointTree::is_far(const Box& box, Vec3 from) const {
    if (box.end - box.first < 2 * proxies()) return false;
    const Vec3 apart = from - box.centre, &half = box.half_edges;
    const auto beyond = [&](int axis) { return std::max(std::abs(apart[axis]) - half[axis], 0.0); };
    return norm(Vec3{beyond(0), beyond(1), beyond(2)}) >
           std::max(least_distance_, 3 * std::max({half.x, half.y, half.z}));
}

std::vector<double> PointTree::by_source(std::span<const double> values) const {
    std::vector<double> ordered(x.size());
    for (int point = 0; point < size(); ++point) ordered[place_of_[point]] = values[point];
    return ordered;
}

std::vector<double> PointTree::strengths(std::span<const double> values) const {
    std::vector<double> all = by_source(values), nodes;
    if (std::ssize(all) == size()) return all;
    for (int k = 0; k < nodes_; ++k) nodes.push_back(chebyshev_node(k, nodes_));
    parallel_for(int(boxes_.size()), [&](int number) {
        const Box& box = boxes_[number];
        for (int j = box.first; box.first_proxy >= 0 && j < box.end; ++j) {
            const auto along = [&](int axis) {
                return lagrange_polynomials(nodes, (at(j) - box.centre)[axis] / box.half_edges[axis]);
            };
            const std::vector<double> of_x = along(0), of_y = along(1), of_z = along(2);
            double* proxy = &all[box.first_proxy];
            for (const double a : of_x) {
                for (const double b : of_y) {
                    const double share = all[j] * a * b;
                    for (const double c : of_z) *proxy++ += share * c;
                }
            }
        }
    });
    return all;
}

}  // namespace hayate
