#include "geometry/band_matrix.hpp"

#include <algorithm>

#include "core/lapack.hpp"

namespace hayate {
namespace {

/// The atoms by their distance from the first, in steps between neighbours. All must be linked.
std::vector<int> breadth_first(const std::vector<std::vector<int>>& neighbours, int first) {
    std::vector<int> order{first};
    std::vector<bool> reached(neighbours.size());
    reached[first] = true;
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const int other : neighbours[order[next]]) {
            if (!reached[other]) order.push_back(other);
            reached[other] = true;
        }
    }
    return order;
}

}  // namespace

BandMatrix::BandMatrix(int atoms, std::span<const Internal> couplings) : place_of_atom_(atoms) {
    std::vector<std::vector<int>> neighbours(atoms);
    for (const Internal& internal : couplings) {
        const auto members = std::span(internal.atoms).first(internal.size());
        for (const int atom : members) neighbours[atom].insert(neighbours[atom].end(), members.begin(), members.end());
    }
    // The search that starts where another has ended starts at one end of the molecule.
    for (int place = 0; const int atom : breadth_first(neighbours, breadth_first(neighbours, 0).back()))
        place_of_atom_[atom] = place++;
    for (int atom = 0; atom < atoms; ++atom) {
        for (const int other : neighbours[atom])
            width_ = std::max(width_, 3 * (place_of_atom_[atom] - place_of_atom_[other]) + 2);
    }
    values_.resize(std::size_t(3) * atoms * (width_ + 1));
}

bool BandMatrix::factorise() { return factorise_band(values_, width_); }

Numbers BandMatrix::solve(const Numbers& vector) const {
    Numbers ordered(vector.size()), solution(vector.size());
    for (int i = 0; i < std::ssize(vector); ++i) ordered[place_of(i)] = vector[i];
    solve_band(values_, width_, elements_of(ordered));
    for (int i = 0; i < std::ssize(vector); ++i) solution[i] = ordered[place_of(i)];
    return solution;
}

}  // namespace hayate
