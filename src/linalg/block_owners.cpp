// How far a matrix reaches, and how far in double precision, differs from one to the next. So the places are sorted
// into shells by the distance between their two centres, and each shell is bisected by cost for itself, along the same
// axes. Every rank then has its share of any matrix that decays with distance.
#include "linalg/block_owners.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "chem/atom_cells.hpp"
#include "core/lanczos.hpp"

namespace hayate {
namespace {

/// In bohr. Hardly a block lies beyond the last shell, and such a one follows that shell's cuts.
constexpr double shell_width = 6;
/// A block has about as many terms as its two centres have others within this distance.
constexpr double term_range = 19;
/// The cuts are found from about so many places of a shell for each rank.
constexpr double sample_size = 2048;
/// In bohr. Midpoints are moved by up to this, so that a plane can pass between any two, even in a lattice.
constexpr double jitter = 1e-4;

constexpr std::array axes{&Vec3::x, &Vec3::y, &Vec3::z};

int shell_of(Vec3 a, Vec3 b) { return int(std::min(norm(a - b) / shell_width, BlockOwners::shell_count - 1.0)); }

/// Of some points along an axis, weighted by their costs.
struct Moments {
    double cost = 0, first = 0, second = 0;

    [[nodiscard]] double spread() const { return cost * second - first * first; }
    [[nodiscard]] double mean() const { return cost > 0 ? first / cost : 0; }
};

}  // namespace

double BlockOwners::Box::distance(const Box& other) const {
    Vec3 gap;
    for (const auto axis : axes)
        gap.*axis =
            std::max({low.*axis - other.high.*axis - 2 * jitter, other.low.*axis - high.*axis - 2 * jitter, 0.0});
    return norm(gap);
}

BlockOwners::BlockOwners(std::span<const Vec3> centres, std::span<const double> portions, const Communicator& planners)
    : centres_(centres), cuts_(portions.size()), boxes_(portions.size()) {
    if (portions.size() == 1) return;
    std::array<std::vector<Midpoint>, shell_count> points = sample(planners);
    Shells shells;
    std::ranges::copy(points, shells.begin());
#pragma omp parallel
#pragma omp single
    divide(shells, portions, 0, int(portions.size()), {});
}

Vec3 BlockOwners::midpoint_of(BlockPlace place) const {
    const auto [low, high] = std::minmax(place.row, place.column);
    const double moved = jitter * scattered(high * centres_.size() + low);
    return 0.5 * (centres_[low] + centres_[high]) + Vec3{moved, moved, moved};
}

int BlockOwners::of(BlockPlace place) const {
    int first = 0, end = int(cuts_.size());
    if (end == 1) return 0;
    const Vec3 midpoint = midpoint_of(place);
    const int shell = shell_of(centres_[place.row], centres_[place.column]);
    while (end - first > 1) {
        const int middle = std::midpoint(first, end);
        const Cut& cut = cuts_[middle];
        (midpoint.*cut.axis < cut.offsets[shell] ? end : first) = middle;
    }
    return first;
}

// Each planner looks at some of the rows, and keeps every so-manyth place of a shell with the cost of so many.
auto BlockOwners::sample(const Communicator& planners) const -> std::array<std::vector<Midpoint>, shell_count> {
    const AtomCells cells(centres_, term_range);
    const int blocks = int(centres_.size());
    std::vector<double> neighbours(blocks), totals(shell_count);
    std::array<std::vector<BlockPlace>, shell_count> places;
    for (int row = planners.rank(); row < blocks; row += planners.size()) {
        cells.view().for_each_within(centres_[row], shell_count * shell_width, [&](int column, Vec3 centre) {
            neighbours[row] += double(norm(centre - centres_[row]) < term_range);
            if (column <= row) places[shell_of(centre, centres_[row])].push_back({row, column});
        });
    }
    std::ranges::transform(places, totals.begin(), [](const auto& list) { return double(list.size()); });
    planners.sum(neighbours);
    planners.sum(totals);

    std::array<std::vector<Midpoint>, shell_count> points;
    for (int shell = 0; shell < shell_count; ++shell) {
        const std::size_t stride = 1 + std::size_t(totals[shell] / sample_size / double(cuts_.size()));
        std::vector<Midpoint> own;
        for (std::size_t i = 0; i < places[shell].size(); i += stride) {
            const BlockPlace place = places[shell][i];
            own.push_back({midpoint_of(place), double(stride) * (neighbours[place.row] + neighbours[place.column])});
        }
        for (const std::vector<Midpoint>& list : planners.gather_lists(own))
            points[shell].insert(points[shell].end(), list.begin(), list.end());
    }
    return points;
}

void BlockOwners::divide(const Shells& shells, std::span<const double> portions, int first, int end, Box box) {
    if (end - first == 1) {
        boxes_[first] = box;
        return;
    }
    const auto moments_along = [&](double Vec3::* axis) {
        Moments sum;
        for (const auto& [at, cost] : std::views::join(shells))
            sum = {sum.cost + cost, sum.first + cost * at.*axis, sum.second + cost * at.*axis * at.*axis};
        return sum;
    };
    const int middle = std::midpoint(first, end);
    Cut& cut = cuts_[middle];
    cut.axis = std::ranges::max(axes, {}, [&](double Vec3::* axis) { return moments_along(axis).spread(); });
    const auto along = [axis = cut.axis](const Midpoint& point) { return point.at.*axis; };
#pragma omp taskloop shared(shells)
    for (int shell = 0; shell < shell_count; ++shell) std::ranges::sort(shells[shell], {}, along);

    const auto portions_up_to = [&](int last) {
        return std::reduce(portions.begin() + first, portions.begin() + last);
    };
    const double lower_share = portions_up_to(middle) / portions_up_to(end);
    Shells lower, upper;
    double offset = moments_along(cut.axis).mean();  // a shell without places takes the last one's
    double owed = 0;  // to the lower side; the next shell makes up for this one's rounding
    for (int shell = 0; shell < shell_count; ++shell) {
        const std::span<Midpoint> points = shells[shell];
        for (const Midpoint& point : points) owed += point.cost * lower_share;
        std::size_t below = 0;
        while (below < points.size() && owed > points[below].cost / 2) owed -= points[below++].cost;
        lower[shell] = points.first(below);
        upper[shell] = points.subspan(below);
        if (!points.empty()) offset = below < points.size() ? along(points[below]) : along(points.back()) + jitter;
        cut.offsets[shell] = offset;
    }
    Box lower_box = box, upper_box = box;
    lower_box.high.*cut.axis = std::min(box.high.*cut.axis, std::ranges::max(cut.offsets));
    upper_box.low.*cut.axis = std::max(box.low.*cut.axis, std::ranges::min(cut.offsets));
#pragma omp task
    divide(lower, portions, first, middle, lower_box);
    divide(upper, portions, middle, end, upper_box);
}

}  // namespace hayate
