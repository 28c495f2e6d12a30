#include "integrals/exchange/exchange_region.hpp"

namespace hayate {
namespace {

/// Those that are in any pair, ascending.
std::vector<int> paired_atoms(const AtomPartners& partners) {
    std::vector<bool> is_paired(partners.size());
    for (std::size_t atom = 0; atom < partners.size(); ++atom) {
        for (const int partner : partners[atom]) is_paired[atom] = is_paired[partner] = true;
    }
    std::vector<int> atoms;
    for (int atom = 0; atom < std::ssize(partners); ++atom) {
        if (is_paired[atom]) atoms.push_back(atom);
    }
    return atoms;
}

std::optional<PackedHalo> halo_of_kets(const PairList& pairs) {
    if (!pairs.division().has_regions()) return std::nullopt;
    return PackedHalo::around(pairs.layout(), paired_atoms(pairs.plan().partners));
}

ExchangePlan plan_within(const AtomPartners& kept, const PairList& pairs, const Basis& basis) {
    if (!pairs.division().has_regions()) return {basis, pairs.plan().partners, kept};
    const Communicator& ranks = pairs.division().holders.ranks;
    return {basis, pairs_among(ranks, pairs.plan().partners, paired_atoms(kept)), ranks.rank(), kept};
}

}  // namespace

ExchangeRegion::ExchangeRegion(const PairList& pairs, const Basis& basis)
    : halo(halo_of_kets(pairs)),
      layout(halo ? halo->layout() : pairs.layout()),
      plan(plan_within(layout.on_host().partners, pairs, basis)) {}

}  // namespace hayate
