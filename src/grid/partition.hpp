// The lists of neighbours that grid/kernels/partition.hpp needs, in a back end's memory.
#pragma once

#include "grid/neighbours.hpp"
#include "integrals/loaded_cells.hpp"

namespace hayate {

struct PartitionView;

class Partition {
public:
    Partition(Memory& memory, std::span<const Atom> atoms)
        : Partition(memory, atoms, AtomCells(atoms), std::vector(atoms.size(), true)) {}
    /// Only for points at these offsets from some owners. Atoms far from all of those get no lists.
    Partition(Memory& memory, std::span<const Atom> atoms, std::span<const int> owners, std::span<const Vec3> offsets);

    [[nodiscard]] PartitionView view() const;

private:
    Partition(Memory& memory, std::span<const Atom> atoms, const AtomCells& cells, const std::vector<bool>& is_listed);

    LoadedCells cells_;
    Buffer<Neighbourhood> atoms_;
    Buffer<Neighbour> neighbours_;
};

}  // namespace hayate
