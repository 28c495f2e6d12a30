#include "geometry/unreached_atoms.hpp"

#include <algorithm>
#include <limits>

namespace hayate {
namespace {

constexpr double nowhere = std::numeric_limits<double>::infinity();

Vec3 lower_corner(Vec3 a, Vec3 b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
Vec3 upper_corner(Vec3 a, Vec3 b) { return -lower_corner(-a, -b); }

}  // namespace

UnreachedAtoms::UnreachedAtoms(const Positions& positions, const std::vector<double>& radii)
    : positions_(positions), radii_(radii), largest_radius_(std::ranges::max(radii)), node_of_atom_(positions.size()) {
    for (int atom = 0; atom < std::ssize(positions); ++atom) nodes_.push_back({atom});
    split(0, int(nodes_.size()));
}

void UnreachedAtoms::split(int first, int end) {
    if (first == end) return;
    Vec3 low = positions_[nodes_[first].atom], high = low;
    for (int i = first; i < end; ++i) {
        low = lower_corner(low, positions_[nodes_[i].atom]);
        high = upper_corner(high, positions_[nodes_[i].atom]);
    }
    const int axis = std::ranges::max({0, 1, 2}, {}, [&](int k) { return high[k] - low[k]; });
    const int middle = (first + end) / 2;
    std::ranges::nth_element(nodes_.begin() + first, nodes_.begin() + middle, nodes_.begin() + end, {},
                             [&](const Node& node) { return positions_[node.atom][axis]; });
    nodes_[middle] = {nodes_[middle].atom, true, end - first, low, high};
    node_of_atom_[nodes_[middle].atom] = middle;
    split(first, middle);
    split(middle + 1, end);
}

void UnreachedAtoms::remove(int atom) {
    const int own = node_of_atom_[atom];
    nodes_[own].is_there = false;
    for (int first = 0, end = int(nodes_.size()); first <= own && own < end;) {
        const int middle = (first + end) / 2;
        --nodes_[middle].left;
        if (own < middle) {
            end = middle;
        } else {
            first = middle + 1;
        }
    }
}

std::pair<double, int> UnreachedAtoms::nearest_to(int atom) const {
    std::pair nearest(nowhere, atom);
    search(atom, 0, int(nodes_.size()), nearest);
    return nearest;
}

double UnreachedAtoms::least_gap(int atom, int first, int end) const {
    constexpr double rounding = 1e-9;
    if (first == end || nodes_[(first + end) / 2].left == 0) return nowhere;
    const Node& root = nodes_[(first + end) / 2];
    const Vec3 at = positions_[atom];
    return norm(at - upper_corner(root.low, lower_corner(root.high, at))) - radii_[atom] - largest_radius_ - rounding;
}

void UnreachedAtoms::search(int atom, int first, int end, std::pair<double, int>& nearest) const {
    if (least_gap(atom, first, end) >= nearest.first) return;
    const int middle = (first + end) / 2, other = nodes_[middle].atom;
    if (nodes_[middle].is_there)
        nearest = std::min(nearest, {norm(positions_[atom] - positions_[other]) - radii_[atom] - radii_[other], other});
    const bool lower_first = least_gap(atom, first, middle) < least_gap(atom, middle + 1, end);
    for (const bool lower : {lower_first, !lower_first})
        search(atom, lower ? first : middle + 1, lower ? middle : end, nearest);
}

}  // namespace hayate
