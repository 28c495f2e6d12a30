#include "grid/grid_owners.hpp"

#include <array>
#include <ranges>

#include "chem/atom_cells.hpp"
#include "core/parallel_for.hpp"
#include "core/regions.hpp"

namespace hayate {

// Without regions, the ranks take the atoms in turn, so that each gets some from the inside and some from the surface.
// With them, a rank plans the atoms that an estimate of the costs gives it, so that few have to move.
GridOwners::GridOwners(const Basis& basis, const std::map<int, AtomicGrid>& grids, const Division& division,
                       const Communicator& ranks)
    : basis_(basis), ranks_(ranks), division_(division) {
    for (int atom = 0; atom < basis.atom_count(); ++atom) planners_.push_back(atom % ranks.size());
    if (!division.has_regions()) return;
    constexpr double usual_reach = 9;  // in bohr, of a live function
    const AtomCells cells(basis.atoms());
    std::vector<double> costs(basis.atom_count());
    parallel_for(basis.atom_count(), [&](int atom) {
        if (!plans(atom)) return;
        GridPlan::Block usual{};
        cells.view().for_each_within(basis.atom(atom).position, usual_reach, [&](int other, Vec3 /*position*/) {
            usual.functions += basis.on(other).functions;
        });
        costs[atom] = usual.cost() * double(grids.at(basis.atom(atom).element).offsets.size());
    });
    planners_ = owners_by(std::move(costs));
}

std::vector<int> GridOwners::owners_by(std::vector<double> costs) const {
    const Regions regions = Regions::cut(ranks_, positions_of(basis_.atoms()), std::move(costs), division_.portion);
    std::vector<int> owners;
    for (const Atom& atom : basis_.atoms()) owners.push_back(regions.owner_of(atom.position));
    return owners;
}

// It takes a few rounds, so that the messages are small beside the lists.
template <class ListOf>
void GridOwners::move(std::span<const int> owners, const ListOf& list_of) const {
    using List = std::remove_reference_t<decltype(list_of(0))>;
    constexpr int rounds = 4;
    const int atoms = basis_.atom_count();
    const auto takes = [&](int rank, int atom) { return owners.empty() || owners[atom] == rank; };
    for (int round = 0; round < rounds; ++round) {
        std::vector<List> items(ranks_.size());
        std::vector<std::vector<std::array<Index, 2>>> atoms_and_lengths(ranks_.size());
        for (int atom = atoms * round / rounds; atom < atoms * (round + 1) / rounds; ++atom) {
            if (!plans(atom)) continue;
            List& own = list_of(atom);
            for (int rank = 0; rank < ranks_.size(); ++rank) {
                if (rank == ranks_.rank() || !takes(rank, atom)) continue;
                atoms_and_lengths[rank].push_back({atom, std::ssize(own)});
                items[rank].insert(items[rank].end(), own.begin(), own.end());
            }
            if (!takes(ranks_.rank(), atom)) own = List();
        }
        items = ranks_.trade(std::move(items));
        atoms_and_lengths = ranks_.trade(std::move(atoms_and_lengths));
        parallel_for(ranks_.size(), [&](int rank) {
            for (auto next = items[rank].begin(); const auto [atom, length] : atoms_and_lengths[rank]) {
                list_of(int(atom)).assign(next, next + length);
                next += length;
            }
        });
    }
}

void GridOwners::hand_over(std::vector<GridPlan::AtomLists>& lists, BlocksByAtom& blocks) const {
    if (ranks_.size() == 1) return;
    std::vector<double> costs(blocks.size());
    for (const GridPlan::Block& block : std::views::join(blocks)) costs[block.atom] += block.cost();
    const std::vector<int> owners = division_.has_regions() ? owners_by(std::move(costs)) : std::vector<int>();
    move(owners, [&](int atom) -> auto& { return lists[atom].offset_of; });
    move(owners, [&](int atom) -> auto& { return lists[atom].weights; });
    move(owners, [&](int atom) -> auto& { return lists[atom].live_shells; });
    move(owners, [&](int atom) -> auto& { return blocks[atom]; });
}

}  // namespace hayate
