#include "properties/sparse_populations.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "core/parallel_for.hpp"

namespace hayate {
namespace {

using BondOrders = std::map<std::pair<int, int>, double>;

/// This rank's places, on and under the diagonal, whose norm times their mirror image's is over a limit.
std::vector<BlockPlace> bonding_places(const SparseMatrix& ps, double least) {
    std::vector<BlockPlace> both, places;
    for (const BlockPlace place : ps.places().download()) {
        if (place.column <= place.row) both.insert(both.end(), {place, place.mirrored()});
    }
    const std::vector<double> norms = ps.norms_at(both);
    for (std::size_t i = 0; i < both.size(); i += 2) {
        if (norms[i] * norms[i + 1] > least) places.push_back(both[i]);
    }
    return places;
}

/// `weight` Σ (PS)μν (PS)νμ over this rank's blocks. Two blocks add no more than the product of their norms to any
/// bond, so small ones are left out.
void add_bond_orders(const Basis& basis, const SparseMatrix& ps, double weight, BondOrders& bonds) {
    constexpr double negligible = 1e-5;
    const Blocking& blocking = ps.blocking();
    const std::vector<BlockPlace> places = bonding_places(ps, negligible / weight);
    const std::vector<double> products = ps.times_transpose(Buffer(blocking.backend(), places)).download();
    const std::vector<int> atom_of = basis.atom_of();
    const auto atom_at = [&](int row) {
        return row < blocking.functions() ? atom_of[blocking.function_at()[row]] : -1;
    };

    // An atom's functions are neighbours in a block, so each pair of atoms is a rectangle in it.
    const auto runs_of = [&](int block) {
        std::vector<int> starts{0};
        for (int i = 1; i <= block_order; ++i) {
            if (i == block_order || atom_at(block * block_order + i) != atom_at(block * block_order + i - 1))
                starts.push_back(i);
        }
        return starts;
    };
    std::vector<std::vector<BondOrder>> parts(places.size());
    parallel_for(int(places.size()), [&](int p) {
        const auto [row, column] = places[p];
        const std::vector<int> down = runs_of(row), across = runs_of(column);
        for (std::size_t j = 1; j < across.size(); ++j) {
            for (std::size_t i = row == column ? j + 1 : 1; i < down.size(); ++i) {
                const int a = atom_at(row * block_order + down[i - 1]),
                          b = atom_at(column * block_order + across[j - 1]);
                double sum = 0;
                for (Index k = across[j - 1]; k < across[j]; ++k) {
                    const double* line = &products[Index(p) * block_elements + k * block_order];
                    sum += weight * std::reduce(line + down[i - 1], line + down[i]);
                }
                if (a != b && std::abs(sum) > negligible) parts[p].push_back({std::min(a, b), std::max(a, b), sum});
            }
        }
    });
    for (const auto [a, b, order] : std::views::join(parts)) bonds[{a, b}] += order;
}

/// An atom may lie in several blocks, so a bond may have parts on several ranks. One of those is at least their mean.
std::vector<BondOrder> bonds_of_all(const Communicator& ranks, const BondOrders& own) {
    using Atoms = std::array<int, 2>;
    std::vector<Atoms> pairs;
    for (const auto& [atoms, order] : own) {
        if (order >= least_bond_order / ranks.size()) pairs.push_back({atoms.first, atoms.second});
    }
    std::set<Atoms> candidates;
    for (const std::vector<Atoms>& list : ranks.gather_lists(pairs)) candidates.insert(list.begin(), list.end());
    std::vector<double> orders;
    for (const auto [a, b] : candidates) orders.push_back(own.contains({a, b}) ? own.at({a, b}) : 0);
    ranks.sum(orders);
    std::vector<BondOrder> bonds;
    for (auto order = orders.begin(); const auto [a, b] : candidates) bonds.push_back({a, b, *order++});
    std::erase_if(bonds, [](const BondOrder& bond) { return bond.order < least_bond_order; });
    return bonds;
}

}  // namespace

std::vector<double> summed_by_atom(const Basis& basis, std::span<const double> values) {
    std::vector<double> sums;
    for (int atom = 0; atom < basis.atom_count(); ++atom)
        sums.push_back(
            std::reduce(values.begin() + basis.first_function(atom), values.begin() + basis.first_function(atom + 1)));
    return sums;
}

// Mulliken's electrons are the diagonal of PS, and Löwdin's that of P over the orthonormal functions.
Populations sparse_populations(const Basis& basis, std::span<const DensityOnly> by_spin) {
    const double occupancy = by_spin.size() == 1 ? 2 : 1;
    Populations found;
    for (int atom = 0; atom < basis.atom_count(); ++atom) found.mulliken.push_back(basis.atom(atom).charge());
    found.lowdin = found.mulliken;
    const auto take_electrons = [&](const SparseMatrix& matrix, std::vector<double>& charges) {
        for (int atom = 0; const double electrons : summed_by_atom(basis, matrix.diagonal()))
            charges[atom++] -= occupancy * electrons;
    };
    BondOrders bonds;
    for (const DensityOnly& spin : by_spin) {
        const SparseMatrix ps = spin.factor->times_overlap(spin.projector);
        take_electrons(ps, found.mulliken);
        take_electrons(spin.projector, found.lowdin);
        add_bond_orders(basis, ps, 2 * occupancy, bonds);
    }
    found.mayer = bonds_of_all(by_spin.front().factor->blocking().distribution().ranks, bonds);
    return found;
}

}  // namespace hayate
