// The spatial index of a molecule's atoms.
#pragma once

#include <span>
#include <vector>

#include "chem/molecule.hpp"
#include "kernels/cells.hpp"

namespace hayate {

struct AtomCells {
    explicit AtomCells(std::span<const Atom> atoms);
    /// Of any other points, in cells of this edge.
    AtomCells(std::span<const Vec3> positions, double edge);

    [[nodiscard]] CellsView view() const { return view_of(points.data(), first_point.data()); }
    /// For copies of the two arrays in a back end's memory.
    [[nodiscard]] CellsView view_of(const IndexedPoint* copied_points, const int* copied_first_point) const;

    double per_edge;
    std::vector<IndexedPoint> points;
    std::vector<int> first_point;
};

}  // namespace hayate
