#include "grid/partition.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel_for.hpp"

#include "grid/kernels/partition.hpp"

namespace hayate {
namespace {

/// A list ends between these radii, in bohr. That is all that a point within 5 bohr of its atom needs, and few points
/// inside a liquid or a protein lie further from their atom and still have a share.
constexpr double least_radius = 14.5, most_radius = 15;
static_assert(least_radius >= PartitionView::cap_reach, "capped() must be constant beyond a list");

/// Laqua's smooth minimum of a distance and the cap: the series is that of -ln(1 - x), cut short.
double capped(double distance) {
    const double x = distance / PartitionView::distance_cap;
    double series = 0;
    for (int m = PartitionView::cap_terms; m > 0; --m) series = x * (1.0 / m + series);
    return -PartitionView::distance_cap * std::expm1(-series);
}

std::vector<Neighbour> nearest_first(const CellsView& cells, int atom, Vec3 position) {
    std::vector<Neighbour> list;
    cells.for_each_within(position, most_radius, [&](int other, Vec3 there) {
        if (other == atom) return;
        const double distance = norm(there - position);
        list.push_back({distance, 1 / (PartitionView::a * capped(distance)), other});
    });
    std::ranges::sort(list, {}, &Neighbour::distance);
    return list;
}

/// The middle of the widest gap, so that host and device agree on which atoms lie inside.
double radius_between_atoms(std::span<const Neighbour> list) {
    double last = least_radius, widest = 0, radius = 0;
    const auto pass = [&](double distance) {
        if (distance - last > widest) widest = distance - last, radius = (distance + last) / 2;
        last = std::max(last, distance);
    };
    for (const Neighbour& neighbour : list) pass(neighbour.distance);
    pass(most_radius);
    return radius;
}

/// By atom. A point that is r from its owner has its rivals within r + widest_step of itself.
std::vector<bool> possible_rivals(std::span<const Atom> atoms, std::span<const int> owners,
                                  std::span<const Vec3> offsets) {
    std::vector<bool> is_rival(atoms.size(), !owners.empty());
    if (owners.empty()) return is_rival;
    double reach = 0;
    for (const Vec3 offset : offsets) reach = std::max(reach, 2 * norm(offset) + PartitionView::widest_step);
    for (int axis = 0; axis < 3; ++axis) {
        const auto along = [&](int atom) { return atoms[atom].position[axis]; };
        const auto [low, high] = std::ranges::minmax(owners, {}, along);
        for (int atom = 0; atom < std::ssize(atoms); ++atom) {
            if (along(atom) < along(low) - reach || along(atom) > along(high) + reach) is_rival[atom] = false;
        }
    }
    return is_rival;
}

}  // namespace

Partition::Partition(Memory& memory, std::span<const Atom> atoms, std::span<const int> owners,
                     std::span<const Vec3> offsets)
    : Partition(memory, atoms, AtomCells(atoms), possible_rivals(atoms, owners, offsets)) {}

Partition::Partition(Memory& memory, std::span<const Atom> atoms, const AtomCells& cells,
                     const std::vector<bool>& is_listed)
    : cells_(memory, cells) {
    std::vector<std::vector<Neighbour>> lists(atoms.size());
    parallel_for(int(atoms.size()), [&](int atom) {
        if (is_listed[atom]) lists[atom] = nearest_first(cells.view(), atom, atoms[atom].position);
    });

    std::vector<Neighbourhood> homes;
    std::vector<Neighbour> neighbours;
    for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
        const std::vector<Neighbour>& list = lists[atom];
        const double radius = radius_between_atoms(list);
        const auto begin = Index(neighbours.size());
        neighbours.insert(neighbours.end(), list.begin(),
                          std::ranges::lower_bound(list, radius, {}, &Neighbour::distance));
        homes.push_back({atoms[atom].position, radius, begin, Index(neighbours.size())});
    }
    atoms_ = Buffer(memory, homes);
    neighbours_ = Buffer(memory, neighbours);
}

PartitionView Partition::view() const { return {atoms_.data(), neighbours_.data(), cells_.view()}; }

}  // namespace hayate
