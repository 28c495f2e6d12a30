#include "chem/atom_cells.hpp"

#include <bit>
#include <numeric>

namespace hayate {
namespace {

/// Cells of 8 bohr hold about eight atoms of a liquid or a protein.
constexpr double edge_for_atoms = 8;

}  // namespace

AtomCells::AtomCells(std::span<const Atom> atoms) : AtomCells(positions_of(atoms), edge_for_atoms) {}

AtomCells::AtomCells(std::span<const Vec3> positions, double edge)
    : per_edge(1 / edge), points(positions.size()), first_point(std::bit_ceil(positions.size()) + 1) {
    const auto bucket_of = [&](Vec3 position) {
        return Cell::of(position, per_edge).bucket(int(first_point.size()) - 1);
    };
    for (const Vec3 position : positions) ++first_point[bucket_of(position)];
    std::partial_sum(first_point.begin(), first_point.end(), first_point.begin());
    for (int i = int(positions.size()); i-- > 0;) points[--first_point[bucket_of(positions[i])]] = {positions[i], i};
}

CellsView AtomCells::view_of(const IndexedPoint* copied_points, const int* copied_first_point) const {
    return {copied_points, copied_first_point, int(points.size()), int(first_point.size()) - 1, per_edge};
}

}  // namespace hayate
