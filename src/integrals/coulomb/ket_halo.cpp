#include "integrals/coulomb/ket_halo.hpp"

#include <ranges>

#include "integrals/coulomb/steps.hpp"

namespace hayate {

KetHalo::KetHalo(const MatrixDistribution& ranks, LentByRank lent, int halo_leaves)
    : ranks_(ranks), lent_(std::move(lent)), halo_leaves_(halo_leaves) {
    std::vector<int> leaves;
    for (const LentBox leaf : std::views::join(lent_)) leaves.push_back(leaf.here);
    lent_leaves_ = Buffer(ranks.backend, leaves);
}

void KetHalo::Manifest::append(int l, KetRange kets, ParcelShape shape, int leaf) {
    if (kets.begin == kets.end) return;
    runs.push_back({l, kets, size, leaf});
    size += Index(kets.end - kets.begin) * shape.of(l);
}

KetHalo::Manifest KetHalo::outgoing(const Kets& own, std::span<ClassCounts> counts) const {
    const std::size_t leaves = lent_leaves_.size();
    Buffer<KetRange> found(ranks_.backend, own.classes * leaves);
    ranks_.backend.for_each(Index(found.size()), step::FindLeafKets{own.index(), own.used_bins, int(leaves),
                                                                    lent_leaves_.data(), found.data()});
    const std::vector<KetRange> ranges = found.download();
    Manifest manifest;
    for (std::size_t rank = 0, first = 0; rank < lent_.size(); first += lent_[rank++].size()) {
        for (int l = 0; l < own.classes; ++l) {
            for (std::size_t place = l * leaves + first; const LentBox leaf : lent_[rank]) {
                const KetRange kets = ranges[place++];
                manifest.append(l, kets, {own.densities}, leaf.there);
                counts[rank][l] += kets.end - kets.begin;
            }
        }
        manifest.end_rank();
    }
    return manifest;
}

KetHalo::Route KetHalo::route_of(const Kets& own) const {
    std::vector<ClassCounts> sent_counts(lent_.size()), counts(lent_.size());
    Route route;
    route.going = outgoing(own, sent_counts);
    route.to_pack = Buffer(ranks_.backend, route.going.runs);
    ranks_.ranks.exchange(one_for_each_rank(sent_counts), one_for_each_rank(counts));

    ClassCounts by_class{};
    for (int kets = 0; const ClassCounts& of_rank : counts) {
        for (int l = 0; l < pair_classes; ++l) {
            route.coming.append(l, {kets, kets + of_rank[l]}, {own.densities});
            kets += of_rank[l];
            by_class[l] += of_rank[l];
        }
        route.coming.end_rank();
    }
    route.layout = KetLayout::of([&](int l) { return by_class[l]; });
    return route;
}

const Kets& KetHalo::fetch(const Kets& own, std::optional<Route>& route, const Reduction::Work& meanwhile) const {
    Backend& backend = ranks_.backend;
    if (!route) route = route_of(own);
    auto& [going, coming, to_pack, layout, arrived] = *route;
    Buffer<double> received(backend, coming.size);
    {
        Buffer<double> sent(backend, going.size);
        backend.for_each(
            Index(to_pack.size()) * step::PackKets::lanes,
            step::PackKets{
                to_pack.data(), {own.densities}, own.layout, own.keys.data(), own.doubles.data(), sent.data()});
        ranks_.reduction.exchange(backend, messages_in(sent.data(), going.first_of_rank),
                                  messages_in(received.data(), coming.first_of_rank), meanwhile);
    }
    if (!arrived) arrived.emplace(backend, own, halo_leaves_, layout, Buffer(backend, coming.runs), received);
    arrived->unpack(backend, received);
    return *arrived;
}

}  // namespace hayate
