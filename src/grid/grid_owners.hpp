// Which rank plans each atom's part of a grid, and which ranks keep it.
#pragma once

#include <map>

#include "grid/grid_plan.hpp"

namespace hayate {

using BlocksByAtom = std::vector<std::vector<GridPlan::Block>>;

/// Its calls are collective.
class GridOwners {
public:
    /// `grids` is by element. The division must outlive it.
    GridOwners(const Basis& basis, const std::map<int, AtomicGrid>& grids, const Division& division,
               const Communicator& ranks);

    [[nodiscard]] bool plans(int atom) const { return planners_[atom] == ranks_.rank(); }
    /// Gives what each rank has planned to all. With regions, it cuts those by the cost of the blocks, and an atom
    /// goes to its region's owner alone.
    void hand_over(std::vector<GridPlan::AtomLists>& lists, BlocksByAtom& blocks) const;

private:
    /// By atom. Each rank gives the costs of some atoms, and 0 for the others.
    [[nodiscard]] std::vector<int> owners_by(std::vector<double> costs) const;
    /// One list of each atom. Without owners, all ranks take it.
    template <class ListOf>
    void move(std::span<const int> owners, const ListOf& list_of) const;

    const Basis& basis_;
    const Communicator& ranks_;
    const Division& division_;
    std::vector<int> planners_;  ///< by atom
};

}  // namespace hayate
