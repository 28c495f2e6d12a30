#include "restart/checkpoint.hpp"

#include <algorithm>

namespace hayate {

Positions Checkpoint::last_positions() const {
    if (orbitals.empty()) return molecule.positions();
    return (ended == "converged" ? orbitals.front() : orbitals.back()).positions;
}

std::size_t Checkpoint::gradients() const {
    std::size_t count = 0;
    for (const auto& [name, trail] : trails) count += trail.size();
    for (const auto& [name, sums] : hessians) count += sums.done.size() - std::ranges::count(sums.done, 0);
    return count;
}

double distance(const Positions& a, const Positions& b) { return std::abs(as_numbers(a) - as_numbers(b)).max(); }

const PlacedOrbitals* nearest(std::span<const PlacedOrbitals> all, const Positions& positions) {
    const auto far = [&](const PlacedOrbitals& placed) { return distance(placed.positions, positions); };
    return all.empty() ? nullptr : &*std::ranges::min_element(all, {}, far);
}

}  // namespace hayate
