#include "linalg/packed_halo.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel_for.hpp"
#include "kernels/unroll.hpp"

namespace hayate {
namespace {

/// A message has the blocks of one atom row by row, as the matrices do.
Runs runs_of(const PackedLayout::OnHost& layout, std::span<const PairOfAtoms> pairs) {
    const PackedIndex index = layout.index();
    const std::vector<int>& first_of = layout.first_function;
    Runs runs;
    while (!pairs.empty()) {
        const int atom = pairs.front().atom;
        const std::span<const PairOfAtoms> of_atom = std::ranges::equal_range(pairs, atom, {}, &PairOfAtoms::atom);
        for (int mu = first_of[atom]; mu < first_of[atom + 1]; ++mu) {
            for (const PairOfAtoms& pair : of_atom) {
                const int first = first_of[pair.partner];
                runs.append(index(mu, first), std::min(first_of[pair.partner + 1], mu + 1) - first);
            }
        }
        pairs = pairs.subspan(of_atom.size());
    }
    return runs;
}

PairsByRank by_taker(const Communicator& ranks, const AtomPartners& own, const PackedHalo::FindTakers& find_takers) {
    PairsByRank pairs(ranks.size());
    std::vector<int> takers;
    for (const PairOfAtoms pair : atom_pairs_of(own)) {
        takers.clear();
        find_takers(pair.atom, pair.partner, takers);
        std::ranges::sort(takers);
        takers.erase(std::ranges::unique(takers).begin(), takers.end());
        for (const int rank : takers) pairs[rank].push_back(pair);
    }
    return pairs;
}

/// Collective. A pair's takers are the ranks that list one atom, joined by a set operation with those of the other.
template <class Join>
PackedHalo::FindTakers takers_by_atom(const Communicator& ranks, int all_atoms, const std::vector<int>& atoms,
                                      Join join) {
    std::vector<std::vector<int>> takers_of(all_atoms);
    for (int rank = 0; const std::vector<int>& listed : ranks.gather_lists(atoms)) {
        for (const int atom : listed) takers_of[atom].push_back(rank);
        ++rank;
    }
    return [takers_of = std::move(takers_of), join](int atom, int partner, std::vector<int>& takers) {
        join(takers_of[atom], takers_of[partner], std::back_inserter(takers));
    };
}

}  // namespace

PairsByRank pairs_among(const Communicator& ranks, const AtomPartners& own, const std::vector<int>& atoms) {
    return ranks.trade(
        by_taker(ranks, own, takers_by_atom(ranks, int(own.size()), atoms, std::ranges::set_intersection)));
}

PackedHalo::PackedHalo(const PackedLayout& own, const FindTakers& find_takers)
    : PackedHalo(own, by_taker(own.holders().ranks, own.on_host().partners, find_takers)) {}

PackedHalo::PackedHalo(const PackedLayout& own, const PairsByRank& lent, const PairsByRank& borrowed)
    : own_(own),
      planned_(std::make_unique<PackedLayout>(own, joined_partners(own.atoms(), borrowed))),
      wide_(planned_.get()),
      values_(own.holders(), runs_in(own, lent), runs_in(*wide_, borrowed)) {}

PackedHalo::PackedHalo(const PackedLayout& own, const PackedLayout& wide, const PairsByRank& borrowed)
    : own_(own),
      wide_(&wide),
      values_(own.holders(), runs_in(own, own.holders().ranks.trade(borrowed)), runs_in(wide, borrowed)) {}

PackedHalo PackedHalo::onto(const PackedLayout& own, const PackedLayout& other,
                            const std::function<int(int, int)>& owner_of) {
    const auto find_owner = [&](int atom, int partner, std::vector<int>& ranks) {
        ranks.push_back(owner_of(atom, partner));
    };
    return {own, other, by_taker(other.holders().ranks, other.on_host().partners, find_owner)};
}

PackedHalo PackedHalo::among(const PackedLayout& own, const std::vector<int>& atoms) {
    return {own, takers_by_atom(own.holders().ranks, own.atoms(), atoms, std::ranges::set_intersection)};
}

PackedHalo PackedHalo::around(const PackedLayout& own, const std::vector<int>& atoms) {
    return {own, takers_by_atom(own.holders().ranks, own.atoms(), atoms, std::ranges::set_union)};
}

PackedHalo PackedHalo::whole(const PackedLayout& own, bool wanted) {
    std::vector<int> atoms(wanted ? own.atoms() : 0);
    std::iota(atoms.begin(), atoms.end(), 0);
    return among(own, atoms);
}

// Both ends cut a message's pairs into the same pieces.
RunsByRank PackedHalo::runs_in(const PackedLayout& layout, const PairsByRank& pairs) {
    constexpr std::size_t pairs_in_piece = 4096;
    RunsByRank runs(pairs.size());
    std::vector<std::pair<std::span<const PairOfAtoms>, Runs*>> work;
    for (std::size_t rank = 0; rank < pairs.size(); ++rank) {
        runs[rank].resize(pieces(pairs[rank].size(), pairs_in_piece));
        for (std::span<const PairOfAtoms> rest = pairs[rank]; Runs & piece : runs[rank]) {
            work.emplace_back(rest.first(std::min(pairs_in_piece, rest.size())), &piece);
            rest = rest.subspan(work.back().first.size());
        }
    }
    parallel_for(int(work.size()), [&](int i) { *work[i].second = runs_of(layout.on_host(), work[i].first); });
    return runs;
}

}  // namespace hayate
