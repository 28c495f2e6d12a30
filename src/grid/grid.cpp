#include "grid/grid.hpp"

#include <map>
#include <numbers>

#include "grid/kernels/basis_values.hpp"

namespace hayate {

Grid::Grid(const Division& division, const Basis& basis, GridPlan plan)
    : backend_(division.holders.backend),
      plan_(std::move(plan)),
      division_(division),
      offsets_(backend_, plan_.offsets) {
    const auto total = [&](auto count) {
        double sum = 0;
        for (const GridPlan::Block& block : plan_.blocks) sum += std::invoke(count, block);
        return division.holders.ranks.total(sum);
    };
    total_points_ = Index(total(&GridPlan::Block::points));
    mean_live_functions_ = total(&GridPlan::Block::functions) / std::max(1.0, total([](const auto&) { return 1; }));
    upload_shells(basis);
}

std::vector<int> Grid::live_atoms() const {
    std::vector<std::uint8_t> is_live(atom_of_shell_.size());
    for (const GridPlan::AtomLists& lists : plan_.atoms) {
        for (const int shell : lists.live_shells) is_live[shell] = 1;
    }
    std::vector<int> atoms;
    for (std::size_t shell = 0; shell < is_live.size(); ++shell) {
        if (is_live[shell] != 0 && (atoms.empty() || atoms.back() != atom_of_shell_[shell]))
            atoms.push_back(atom_of_shell_[shell]);
    }
    return atoms;
}

Partition Grid::partition(std::span<const Atom> atoms) const {
    std::vector<int> owners;
    for (int atom = 0; atom < std::ssize(plan_.atoms); ++atom) {
        if (!plan_.atoms[atom].weights.empty()) owners.push_back(atom);
    }
    return {backend_, atoms, owners, plan_.offsets};
}

std::vector<int> Grid::blocks_of(Share share) const {
    std::vector<double> costs;
    costs.reserve(plan_.blocks.size());
    for (const GridPlan::Block& block : plan_.blocks) costs.push_back(block.cost());
    return share.of(costs);
}

void Grid::upload_shells(const Basis& basis) {
    std::vector<RadialTerm<float>> singles;
    std::vector<RadialTerm<double>> doubles;
    std::map<int, int> first_term;
    for (const auto& [kind, element_basis] : basis.kinds()) {
        first_term[kind] = int(doubles.size());
        for (const NormalisedShell& shell : element_basis.shells) {
            for (const auto& term : shell.terms) {
                const double exponent = -term.exponent * std::numbers::log2e;
                const double coefficient = term.coefficient * leading_angular_coefficient(shell.l, shell.spherical);
                singles.push_back({Split<float>(exponent), Split<float>(coefficient)});
                doubles.push_back({Split<double>(exponent), Split<double>(coefficient)});
            }
        }
    }
    std::vector<GridShell> shells;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        int term = first_term[basis.kind(atom)];
        for (const NormalisedShell& shell : basis.on(atom).shells) {
            shells.push_back({basis.atom(atom).position, atom, shell.l, shell.spherical,
                              basis.first_function(atom) + shell.first_function, term, term + int(shell.terms.size())});
            term = shells.back().end_term;
            atom_of_shell_.push_back(atom);
        }
    }
    shells_ = Buffer(backend_, shells);
    single_terms_ = Buffer(backend_, singles);
    double_terms_ = Buffer(backend_, doubles);
}

}  // namespace hayate
