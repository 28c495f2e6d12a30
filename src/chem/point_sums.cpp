#include "chem/point_sums.hpp"

#include <algorithm>

#include "core/parallel_for.hpp"
#include "kernels/unroll.hpp"

namespace hayate {
namespace {

using Run = PointTree::Run;
using Box = PointTree::Box;

/// Adds the field of some runs of charges at one of the points.
template <bool with_slope>
void add_near(const PointColumns& points, std::span<const double> charges, std::span<const Run> runs, int place,
              double& potential, Vec3& slope) {
    const auto add = [&](int first, int end) {
        const double *x = points.x.data(), *y = points.y.data(), *z = points.z.data(), *q = charges.data();
        const Vec3 own = points[place];
        double sum = 0, by_x = 0, by_y = 0, by_z = 0;
#pragma omp simd reduction(+ : sum, by_x, by_y, by_z)
        for (int j = first; j < end; ++j) {
            const double dx = x[j] - own.x, dy = y[j] - own.y, dz = z[j] - own.z;
            const double r2 = PointSums::least_squared_distance + dx * dx + dy * dy + dz * dz;
            if constexpr (with_slope) {
                const double pull = q[j] / (r2 * std::sqrt(r2));
                sum += pull * r2;
                by_x += pull * dx;
                by_y += pull * dy;
                by_z += pull * dz;
            } else {
                sum += q[j] / std::sqrt(r2);
            }
        }
        potential += sum;
        slope += Vec3{by_x, by_y, by_z};
    };
    for (const Run run : runs) run.without(place, add);
}

/// On threads, in pieces that keep the two halves of a box together.
void shift(Translation::Kind kind, std::span<const Translation> all) {
    constexpr int piece = 8;
    parallel_for(pieces(int(all.size()), piece), [&](int number) {
        const int first = number * piece;
        translate(kind, all.subspan(first, std::min(piece, int(all.size()) - first)));
    });
}

}  // namespace

PointSums::PointSums(std::span<const Vec3> positions, const AtomShare& share, int order)
    : share_(share), tree_(positions, share), order_(order), sources_(tree_.boxes.size()) {
    for (int box = 0, next = 1; box < std::ssize(tree_.boxes); ++box) {
        next = std::max(next, tree_.boxes[box].upper + 1);
        if (box + 1 == levels_.back() && next > levels_.back()) levels_.push_back(next);
    }
    link(0, 0);
    for (Sources& own : sources_) std::ranges::stable_sort(own.far, std::greater(), &FarBox::order);
}

Run PointSums::own_part(int box) const {
    return {std::clamp(tree_.boxes[box].first, share_.first, share_.end),
            std::clamp(tree_.boxes[box].end, share_.first, share_.end)};
}

std::vector<Vec3> PointSums::positions_in(Run run) const {
    std::vector<Vec3> positions;
    for (int place = run.first; place < run.end; ++place) positions.push_back(tree_.points[place]);
    return positions;
}

// Between spheres of radii a ≥ b whose centres are d apart, each order multiplies the error by a / (d - b) at most.
void PointSums::link(int target, int source) {
    constexpr double slowest = 0.47;
    if (own_part(target).size() == 0) return;
    const Box &to = tree_.boxes[target], &from = tree_.boxes[source];
    const auto [b, a] = std::minmax(to.radius, from.radius);
    const double room = norm(to.centre - from.centre) - b;
    if (a < slowest * room && has_multipoles()) {
        const double needed = std::ceil(order_ * std::log(slowest) / std::log(a / room));
        sources_[target].far.push_back({source, std::clamp(int(needed), 1, order_)});
    } else if (!to.is_leaf() && (from.is_leaf() || to.radius >= from.radius)) {
        link(to.lower, source);
        link(to.upper, source);
    } else if (!from.is_leaf()) {
        link(target, from.lower);
        link(target, from.upper);
    } else if (std::vector<Run>& near = sources_[target].near; !near.empty() && near.back().end == from.first) {
        near.back().end = from.end;
    } else {
        near.push_back(from);
    }
}

std::vector<HarmonicSeries> PointSums::moments_of(std::span<const double> charges) const {
    std::vector<HarmonicSeries> moments(tree_.boxes.size());
    parallel_for(int(moments.size()), [&](int number) {
        const Box& box = tree_.boxes[number];
        moments[number] = {box.centre, order_};
        if (box.is_leaf()) moments[number].add_charges(positions_in(box), charges.subspan(box.first, box.size()));
    });
    for (std::size_t level = levels_.size() - 1; level-- > 0;) {
        std::vector<Translation> up;
        for (int number = levels_[level]; number < levels_[level + 1]; ++number) {
            const Box& box = tree_.boxes[number];
            if (box.is_leaf()) continue;
            for (const int half : {box.lower, box.upper}) up.push_back({&moments[half], &moments[number], order_});
        }
        shift(Translation::Kind::moments_to_moments, up);
    }
    return moments;
}

std::vector<HarmonicSeries> PointSums::local_expansions(const std::vector<HarmonicSeries>& moments) const {
    std::vector<HarmonicSeries> locals(moments.size());
    parallel_for(int(locals.size()), [&](int number) {
        if (own_part(number).size() == 0) return;
        locals[number] = {tree_.boxes[number].centre, order_};
        std::vector<Translation> far;
        for (const auto [source, order] : sources_[number].far)
            far.push_back({&moments[source], &locals[number], order});
        translate(Translation::Kind::moments_to_local, far);
    });
    for (std::size_t level = 0; level + 1 < levels_.size(); ++level) {
        std::vector<Translation> down;
        for (int number = levels_[level]; number < levels_[level + 1]; ++number) {
            for (const int half : {tree_.boxes[number].lower, tree_.boxes[number].upper}) {
                if (half >= 0 && own_part(half).size() > 0) down.push_back({&locals[number], &locals[half], order_});
            }
        }
        shift(Translation::Kind::local_to_local, down);
    }
    return locals;
}

PointSums::Field PointSums::field(std::span<const double> charges, bool with_slopes) const {
    const int count = int(charges.size());
    std::vector<double> by_place;
    for (const int point : share_.order) by_place.push_back(charges[point]);
    std::vector<HarmonicSeries> locals;
    if (has_multipoles()) locals = local_expansions(moments_of(by_place));
    Field found{std::vector<double>(count), std::vector<Vec3>(with_slopes ? count : 0)};
#pragma omp parallel for schedule(dynamic) if (count >= PointTree::least_for_threads)
    for (int box = 0; box < std::ssize(tree_.boxes); ++box) {
        const Run own = own_part(box);
        if (!tree_.boxes[box].is_leaf() || own.size() == 0) continue;
        std::array<double, AtomShare::group> potentials{};
        std::array<Vec3, AtomShare::group> slopes{};
        const auto add = with_slopes ? add_near<true> : add_near<false>;
        for (int i = 0; i < own.size(); ++i)
            add(tree_.points, by_place, sources_[box].near, own.first + i, potentials[i], slopes[i]);
        if (!locals.empty())
            locals[box].add_field(positions_in(own), potentials, with_slopes ? slopes : std::span<Vec3>());
        for (int i = 0; i < own.size(); ++i) {
            found.potentials[share_.order[own.first + i]] = potentials[i];
            if (with_slopes) found.slopes[share_.order[own.first + i]] = slopes[i];
        }
    }
    return found;
}

PointSums::Work PointSums::work() const {
    Work sum;
    for (int box = 0; box < std::ssize(sources_); ++box) {
        for (const Run run : sources_[box].near) sum.pairs += run.size() * double(own_part(box).size());
        sum.translations += double(sources_[box].far.size());
    }
    return sum;
}

}  // namespace hayate
