// What a rank needs for exact exchange. Without regions, that is everything. With them, its kets are the pairs in its
// region, which may differ from that of its matrices. The terms (ab|cd) D_bd of K_ac then need the blocks of D and K
// that have an atom of such a pair cd, and as bras all ranks' pairs ab between the atoms of those blocks.
#pragma once

#include <optional>

#include "integrals/exchange/exchange_plan.hpp"
#include "integrals/pair_list.hpp"
#include "linalg/packed_halo.hpp"

namespace hayate {

struct ExchangeRegion {
    /// Collective. The portion is that of Regions::cut().
    ExchangeRegion(const PairList& pairs, const Basis& basis, double portion = 1);

    std::optional<PackedHalo> halo;  ///< only with regions
    const PackedLayout& layout;      ///< the halo's, or else the pairs'
    ExchangePlan plan;

private:
    ExchangeRegion(const PairList& pairs, const Basis& basis, const AtomPartners& kets);
};

}  // namespace hayate
