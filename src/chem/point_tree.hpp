// Sums of a smooth function of distance over all pairs of points, in N log N, by a treecode that
// interpolates. Seen from afar, the function is a polynomial across a box. So the sources q_j in the box act as
// proxies on its Chebyshev nodes s_k do, with the Lagrange polynomials L_k:
//
//     Σ_j f(r - r_j) q_j = Σ_k f(r - s_k) Σ_j L_k(r_j) q_j.
//
// Only a box with twice as many points as nodes has proxies, so all but the largest molecules are summed pair by pair.
#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace hayate {

class PointTree {
public:
    /// Under so many points, threads cost more than they save.
    static constexpr int least_for_threads = 200;

    /// Each node along an axis gains a factor of six or more. The function is smooth from `least_distance` on.
    PointTree(std::span<const Vec3> positions, int nodes, double least_distance = 0);

    [[nodiscard]] int size() const { return int(place_of_.size()); }
    [[nodiscard]] Vec3 position(int point) const { return at(place_of_[point]); }

    /// From a value for each point to one for each source. The proxies get 0.
    [[nodiscard]] std::vector<double> by_source(std::span<const double> values) const;
    /// The same, but the proxies stand for their boxes.
    [[nodiscard]] std::vector<double> strengths(std::span<const double> values) const;

    /// Calls visit(first, end) for runs of sources, which together stand for all other points.
    template <class Visit>
    void for_each_run(int point, const Visit& visit) const {
        const int own = place_of_[point];
        descend(boxes_.back(), at(own), [&](const Box& box, bool is_far) {
            if (is_far) return visit(box.first_proxy, box.first_proxy + proxies());
            if (own < box.first || own >= box.end) return visit(box.first, box.end);
            visit(box.first, own);
            visit(own + 1, box.end);
        });
    }

    std::vector<double> x, y, z;  ///< by source, as SIMD loops read them: the points box by box, and then the proxies

private:
    struct Box {
        int first, end;
        Vec3 centre{}, half_edges{};
        int lower = -1, upper = -1;  ///< its halves, if it has any
        int first_proxy = -1;        ///< if it is far from any point
    };

    [[nodiscard]] Vec3 at(int source) const { return {x[source], y[source], z[source]}; }
    [[nodiscard]] int proxies() const { return nodes_ * nodes_ * nodes_; }
    [[nodiscard]] bool is_far(const Box& box, Vec3 from) const;
    /// With all boxes within it, which come before it. Returns its number.
    int add_box(int first, int end);
    void add_proxies(Box& box);

    /// Visits the largest far boxes, and the near ones that have no halves.
    template <class Visit>
    void descend(const Box& box, Vec3 from, const Visit& visit) const {
        const bool far = is_far(box, from);
        if (far || box.lower < 0) return visit(box, far);
        descend(boxes_[box.lower], from, visit);
        descend(boxes_[box.upper], from, visit);
    }

    int nodes_;
    double least_distance_;
    std::vector<int> place_of_;  ///< by point
    std::vector<Box> boxes_;
};

}  // namespace hayate
