// The atoms that a spanning tree has not reached yet, in a k-d tree. It finds the nearest of them however far that is.
#pragma once

#include "geometry/linear.hpp"

namespace hayate {

class UnreachedAtoms {
public:
    /// It starts with all, and refers to both lists.
    UnreachedAtoms(const Positions& positions, const std::vector<double>& radii);

    [[nodiscard]] bool contains(int atom) const { return nodes_[node_of_atom_[atom]].is_there; }
    void remove(int atom);
    /// The least distance less the two radii, and the first atom that has it. It is infinite if none is left.
    [[nodiscard]] std::pair<double, int> nearest_to(int atom) const;

private:
    /// The middle one of a stretch is its root, and the two halves are its branches.
    struct Node {
        int atom;
        bool is_there = true;
        int left = 0;        ///< atoms in the stretch
        Vec3 low{}, high{};  ///< the corners of its box
    };

    void split(int first, int end);
    /// No atom of a stretch is nearer.
    [[nodiscard]] double least_gap(int atom, int first, int end) const;
    void search(int atom, int first, int end, std::pair<double, int>& nearest) const;

    const Positions& positions_;
    const std::vector<double>& radii_;
    double largest_radius_;
    std::vector<Node> nodes_;
    std::vector<int> node_of_atom_;
};

}  // namespace hayate
