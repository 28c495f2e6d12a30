#include "integrals/coulomb/site_sums.hpp"

#include "integrals/coulomb/steps.hpp"

namespace hayate {

SiteTree::SiteTree(const Division& division, std::span<const Site> sites, double error) {
    const Communicator& holders = division.holders.ranks;
    Lattice lattice{{}, leaf_edge};
    std::vector<BoxContent> leaves(error == 0 ? 1 : 0);
    std::vector<int> own(leaves.size()), leaf_of(sites.size());
    if (error > 0) {
        lattice = lattice.covering(lowest_corner(sites, holders));
        leaf_of = add_leaves(lattice, sites, 0, holders, leaves, own);
    }
    const LeafRange range{0, int(own.size())};
    list.emplace(division.holders.backend, sites, leaf_of, range.end);
    far_field.emplace(division, Octree(lattice, std::move(leaves), error, {holders, own}), range, range);
}

SiteSums::SiteSums(const CoulombContraction& contraction, const SiteTree& tree, Form form, Precision precision)
    : contraction_(contraction),
      sites_(*tree.list),
      far_field_(*tree.far_field),
      form_(form),
      precision_(precision),
      tiles_(sites_.tiles(far_field_.division().share, form.order)),
      kets_(sites_, form.ket_axes != nullptr ? 1 : 0) {}

Buffer<double> SiteSums::operator()(const Buffer<double>& strengths) {
    Backend& backend = sites_.backend();
    const Tiles tiles = tiles_.all();
    kets_.write(sites_, strengths, form_.ket_axes);
    auto potentials = Buffer<double>::zeros(backend, tiles.layout.values());
    const auto add_far_field = [&] {
        Buffer<double> moments = far_field_.zero_moments();
        far_field_.add_moments(kets_, 0, moments);
        far_field_.add_potentials(far_field_.locals_of(std::move(moments), contraction_.reduction()),
                                  sites_.distributions(), tiles, potentials.data());
    };
    far_field_.for_each_near(kets_, route_, [&](NearBoxes near, const Kets& kets) {
        const bool are_own = &kets == &kets_;
        std::optional<CoulombContraction::Walks>& walks = are_own ? own_walks_ : halo_walks_;
        if (!walks) {
            constexpr double never = 1e30;
            QuartetCount uncounted;
            walks = contraction_.plan(near, tiles, kets, {0, precision_ == Precision::mixed ? never : 0}, uncounted);
        }
        contraction_.walk(near, sites_.distributions(), tiles, kets, *walks, potentials, [&] {
            if (are_own && !far_field_.empty()) add_far_field();
        });
    });
    auto values =
        Buffer<double>::zeros(backend, strengths.size() * (form_.bra_axes != nullptr ? 1 : hermite_count(form_.order)));
    backend.for_each(tiles.lanes(), step::GatherSites{sites_.distributions(), tiles, potentials.data(), form_.bra_axes,
                                                      values.data()});
    far_field_.division().complete(values, contraction_.reduction());
    return values;
}

}  // namespace hayate
