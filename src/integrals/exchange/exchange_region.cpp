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

/// This rank's pairs, once the regions have been cut for a portion.
AtomPartners pairs_in_portion(const PairList& pairs, const Basis& basis, double portion) {
    if (!pairs.division().has_regions()) return pairs.plan().partners;
    const Communicator& ranks = pairs.division().holders.ranks;
    const Regions regions = regions_of_pairs(basis, pairs.plan().primitives, ranks, portion);
    PairsByRank moved(ranks.size());
    for (const PairOfAtoms pair : atom_pairs_of(pairs.plan().partners)) {
        const Vec3 midpoint = 0.5 * (basis.atom(pair.atom).position + basis.atom(pair.partner).position);
        moved[regions.owner_of(midpoint)].push_back(pair);
    }
    return joined_partners(basis.atom_count(), ranks.trade(std::move(moved)));
}

ExchangePlan plan_within(const AtomPartners& kept, const AtomPartners& kets, const Communicator& ranks,
                         const Basis& basis) {
    if (ranks.size() == 1) return {basis, kets, kept};
    return {basis, pairs_among(ranks, kets, paired_atoms(kept)), ranks.rank(), kept};
}

}  // namespace

ExchangeRegion::ExchangeRegion(const PairList& pairs, const Basis& basis, double portion)
    : ExchangeRegion(pairs, basis, pairs_in_portion(pairs, basis, portion)) {}

ExchangeRegion::ExchangeRegion(const PairList& pairs, const Basis& basis, const AtomPartners& kets)
    : halo(pairs.division().has_regions() ? std::optional(PackedHalo::around(pairs.layout(), paired_atoms(kets)))
                                          : std::nullopt),
      layout(halo ? halo->layout() : pairs.layout()),
      plan(plan_within(layout.on_host().partners, kets, pairs.division().holders.ranks, basis)) {}

}  // namespace hayate
