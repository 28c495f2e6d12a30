#include "seminumerical/pair_tiles.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "chem/atom_cells.hpp"
#include "core/bisection.hpp"
#include "core/parallel_for.hpp"
#include "integrals/primitives.hpp"
#include "kernels/tables.hpp"

namespace hayate {
namespace {

/// One tile's pairs, whose numbers count from its own first.
struct PairsOfTile {
    PairTile tile{};
    std::vector<TilePair> pairs;
    std::vector<PrimitiveProduct<double>> products;
};

class PairSearch {
public:
    PairSearch(const Basis& basis, const NumberedShells& shells, const std::vector<bool>& is_held, double cut)
        : basis_(basis),
          shells_(shells),
          is_held_(is_held),
          cells_(basis.atoms()),
          cut_(cut),
          largest_exponent_(std::min(hopeless_exponent, room_for_powers - std::log(cut))) {
        for (const NormalisedShell* shell : shells.shells) {
            for (const auto& term : shell->terms) least_alpha_ = std::min(least_alpha_, term.exponent);
        }
    }

    [[nodiscard]] PairsOfTile of(std::span<const int> members) const {
        PairsOfTile found;
        const std::vector<int> near = shells_near(members);
        const int lb = shells_[members.front()].l;
        for (int la = lb; la <= max_shell_l; ++la) {
            for (const int a : near | std::views::filter([&](int shell) { return shells_[shell].l == la; })) {
                for (int member = 0; member < std::ssize(members); ++member) {
                    if (la > lb || a <= members[member]) add_pair(a, members[member], member, found);
                }
            }
            found.tile.first_pair[la + 1] = int(found.pairs.size());
        }
        return found;
    }

private:
    /// The logarithm of what the coefficients and the powers of a distant product may make up for.
    static constexpr double room_for_powers = 14;

    [[nodiscard]] Vec3 centre(int shell) const { return basis_.atom(shells_.atom_of[shell]).position; }

    [[nodiscard]] std::vector<int> shells_near(std::span<const int> members) const {
        std::vector<int> atoms, near;
        const double reach = std::sqrt(2 * largest_exponent_ / least_alpha_);
        for (const int member : members)
            cells_.view().for_each_within(centre(member), reach, [&](int atom, Vec3 /*at*/) { atoms.push_back(atom); });
        std::ranges::sort(atoms);
        atoms.erase(std::ranges::unique(atoms).begin(), atoms.end());
        std::erase_if(atoms, [&](int atom) { return !is_held_[atom]; });
        for (const int atom : atoms) {
            for (int shell = shells_.first_of_atom[atom]; shell < shells_.first_of_atom[atom + 1]; ++shell)
                near.push_back(shell);
        }
        return near;
    }

    void add_pair(int a, int b, int member, PairsOfTile& found) const {
        const NormalisedShell &first = shells_[a], &second = shells_[b];
        const double r2 = squared_norm(centre(a) - centre(b));
        const std::size_t start = found.products.size();
        for (const auto& [alpha, of_alpha] : first.terms) {
            for (const auto& [beta, of_beta] : second.terms) {
                if (alpha * beta * r2 > largest_exponent_ * (alpha + beta)) continue;
                const GaussianProduct product(alpha, beta, std::sqrt(r2), first.l + second.l);
                const double charge = of_alpha * of_beta * product.charge;
                double bound = std::abs(charge) * product.bound_per_charge;
                for (int power = 0; power < first.l; ++power) bound *= product.reach_from_a;
                for (int power = 0; power < second.l; ++power) bound *= product.reach_from_b;
                if (bound * monomial_factor(first.l) * monomial_factor(second.l) < cut_) continue;
                found.products.push_back(
                    {beta / (alpha + beta), 1 / (alpha + beta), a == b ? charge / 2 : charge, bound});
            }
        }
        const auto products = std::span(found.products).subspan(start);
        if (products.empty()) return;
        std::ranges::sort(products, std::greater{}, &PrimitiveProduct<double>::bound);
        found.pairs.push_back({a, b, member, int(start), int(products.size()), float(products.front().bound)});
    }

    const Basis& basis_;
    const NumberedShells& shells_;
    const std::vector<bool>& is_held_;  ///< by atom
    AtomCells cells_;
    double cut_;
    double largest_exponent_;  ///< of αβR² / (α + β)
    double least_alpha_ = INFINITY;
};

}  // namespace

NumberedShells::NumberedShells(const Basis& basis) {
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        for (const NormalisedShell& shell : basis.on(atom).shells) {
            shells.push_back(&shell);
            atom_of.push_back(atom);
            first_function.push_back(basis.first_function(atom) + shell.first_function);
        }
        first_of_atom.push_back(size());
    }
}

PairTiles::PairTiles(const PackedLayout& layout, const Basis& basis, double cut)
    : basis_(basis), shells_(basis), tile_of_(shells_.size()) {
    std::vector<bool> is_held(basis.atom_count());
    for (const auto [atom, partner] : atom_pairs_of(layout.on_host().partners)) is_held[atom] = is_held[partner] = true;
    const std::vector<std::vector<int>> members_of = form_tiles(is_held);
    const PairSearch search(basis, shells_, is_held, cut);
    std::vector<PairsOfTile> found(members_of.size());
    parallel_for(int(found.size()), [&](int tile) { found[tile] = search.of(members_of[tile]); });

    std::vector<PairTile> tiles;
    std::vector<int> members;
    std::vector<TilePair> pairs;
    std::vector<PrimitiveProduct<double>> products;
    for (std::size_t number = 0; number < found.size(); ++number) {
        PairsOfTile own = std::move(found[number]);
        own.tile.first_member = int(members.size());
        own.tile.members = int(members_of[number].size());
        for (int& first : own.tile.first_pair) first += int(pairs.size());
        for (TilePair& pair : own.pairs) pair.first_product += int(products.size());
        tiles.push_back(own.tile);
        members.insert(members.end(), members_of[number].begin(), members_of[number].end());
        pairs.insert(pairs.end(), own.pairs.begin(), own.pairs.end());
        products.insert(products.end(), own.products.begin(), own.products.end());
    }
    Memory& memory = layout.backend();
    tiles_ = Buffer(memory, tiles);
    members_ = Buffer(memory, members);
    pairs_ = Buffer(memory, pairs);
    load<float>(memory, products);
    load<double>(memory, products);
}

std::vector<std::vector<int>> PairTiles::form_tiles(const std::vector<bool>& is_held) {
    std::vector<int> atoms = in_compact_groups(positions_of(basis_.atoms()), 1);
    std::erase_if(atoms, [&](int atom) { return !is_held[atom]; });
    std::vector<std::vector<int>> members_of;
    for (int l = 0; l <= max_shell_l; ++l) {
        int count = 0;
        for (const int atom : atoms) {
            for (int shell = shells_.first_of_atom[atom]; shell < shells_.first_of_atom[atom + 1]; ++shell) {
                if (shells_[shell].l != l) continue;
                if (count++ % (tile_rows / cartesian_count(l)) == 0) members_of.emplace_back();
                members_of.back().push_back(shell);
                tile_of_[shell] = int(members_of.size()) - 1;
            }
        }
        first_tile_[l + 1] = int(members_of.size());
    }
    return members_of;
}

template <class Real>
void PairTiles::load(Memory& memory, std::span<const PrimitiveProduct<double>> products) {
    std::vector<PrimitiveProduct<Real>> rounded;
    rounded.reserve(products.size());
    for (const auto& [toward_b, inverse_exponent, charge, bound] : products)
        rounded.push_back({Real(toward_b), Real(inverse_exponent), Real(charge), Real(bound)});
    std::get<Numbers<Real>>(numbers_) = {Buffer(memory, rounded),
                                         {memory, std::span(host_tables<Real>(), all_tables_size<Real>)}};
}

}  // namespace hayate
