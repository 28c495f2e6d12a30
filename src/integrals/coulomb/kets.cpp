#include "integrals/coulomb/kets.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/errors.hpp"
#include "integrals/coulomb/steps.hpp"
#include "linalg/steps.hpp"

namespace hayate {
namespace {

int classes_in(const KetLayout& layout) { return int(std::ranges::find(layout.first, layout.items()) - layout.first); }

}  // namespace

std::vector<Kets::Batch> Kets::batches(const PairList& pairs, int densities) {
    // Both precisions, and a part of its ket's key and of the sort's work space.
    constexpr std::size_t quad_bytes = sizeof(Quad<double>) + sizeof(Quad<float>) + 8;
    const std::size_t with_halo = pairs.division().has_regions() ? 4 : 1;
    return batches_of(pairs.ket_layout(), pairs.backend().available() / 2 / quad_bytes / densities / with_halo);
}

Kets::Kets(const PairList& pairs, const Batch& batch, std::span<const DensityMatrix> of, int bins)
    : layout(batch.layout),
      classes(classes_in(layout)),
      boxes(int(pairs.plan().own_leaves.size())),
      densities(int(of.size())),
      used_bins(bins),
      keys(pairs.backend(), layout.items()) {
    Backend& backend = pairs.backend();
    const Distribution* distributions = pairs.view().distributions + batch.first;
    for (int which = 0; which < densities; ++which) {
        for_each_tier([&]<class Tier>(Tier) {
            backend.for_each(Tier::count(layout), step::WeighKets<Tier>{pairs.view(), distributions, of[which].data(),
                                                                        layout, index(), which == 0, keys.data()});
        });
    }
    sort(backend);
    for (int which = 0; which < densities; ++which) {
        const KetRecords records{doubles.data() + which * layout.values(), singles.data() + which * layout.values()};
        for_each_tier([&]<class Tier>(Tier) {
            backend.for_each(Tier::count(layout),
                             step::WriteKets<Tier>{pairs.view(), distributions, of[which].data(), keys.data(),
                                                   order_.data(), used_bins, layout, records});
        });
    }
}

Kets::Kets(const SiteList& sites, int l, const double* charges)
    : layout(KetLayout::of([&](int any) { return any == l ? sites.size() : 0; })),
      classes(l + 1),
      boxes(sites.leaves()),
      keys(sites.backend(), sites.size()) {
    sites.backend().for_each(sites.size(), step::WeighSites{sites.distributions(), charges, l, index(), keys.data()});
    sort(sites.backend());
}

Kets::Kets(Backend& backend, const KetLayout& of, int leaves, int density_count, Buffer<KetKey> unsorted)
    : layout(of), classes(classes_in(layout)), boxes(leaves), densities(density_count), keys(std::move(unsorted)) {
    sort(backend);
}

Kets::Kets(Backend& backend, const Kets& own, int leaves, const KetLayout& arrived, const Buffer<KetRun>& runs,
           const Buffer<double>& parcels)
    : layout(arrived),
      classes(classes_in(layout)),
      boxes(leaves),
      densities(own.densities),
      used_bins(own.used_bins),
      keys(backend, layout.items()),
      places_(backend, keys.size()) {
    backend.for_each(
        layout.items(),
        step::LocateKets{
            runs.data(), int(runs.size()), {densities}, parcels.data(), index(), places_.data(), keys.data()});
    sort(backend);
}

void Kets::unpack(Backend& backend, const Buffer<double>& parcels) {
    backend.for_each(
        layout.items(),
        step::UnpackKets{
            parcels.data(), places_.data(), order_.data(), {densities}, layout, {doubles.data(), singles.data()}});
}

void Kets::write(const SiteList& sites, const Buffer<double>& strengths, const Vec3* axes) {
    sites.backend().for_each(
        sites.size(),
        step::WriteSites{
            sites.distributions(), order_.data(), strengths.data(), axes, {doubles.data(), singles.data()}});
}

KetKey Kets::key_limit() const {
    const Index limit = index().key(classes, 0, 0);
    if (limit >= std::numeric_limits<KetKey>::max())
        throw MachineError(fmt::format("{} boxes are more than can be indexed", boxes));
    return KetKey(limit);
}

void Kets::sort(Backend& backend) {
    if (layout.items() > 0) order_ = backend.sort(keys, key_limit());
    starts = {backend, std::size_t(key_limit()) + 1};
    backend.for_each(Index(starts.size()), step::FindFirstOfKeys{keys.data(), layout.items(), 1, starts.data()});
    doubles = {backend, std::size_t(densities * layout.values())};
    singles = {backend, std::size_t(densities * layout.values())};
}

}  // namespace hayate
