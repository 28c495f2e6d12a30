#include "integrals/coulomb/site_sums.hpp"

#include "integrals/coulomb/steps.hpp"

namespace hayate {

SiteTree::SiteTree(Backend& backend, std::span<const Site> sites, double error, Share share) {
    if (error == 0) {
        list.emplace(backend, sites);
        far_field.emplace(backend, Octree({}, {{}}, 0));
        return;
    }
    const Lattice lattice = Lattice{sites.front().centre, leaf_edge}.covering(sites, &Site::centre);
    std::vector<BoxContent> leaves;
    const std::vector<int> leaf_of = add_leaves(lattice, sites, 0, leaves);
    list.emplace(backend, sites, leaf_of, int(leaves.size()));
    far_field.emplace(backend, Octree(lattice, std::move(leaves), error)).take(share);
}

SiteSums::SiteSums(const CoulombContraction& contraction, const SiteTree& tree, Form form, Precision precision,
                   Share share)
    : contraction_(contraction),
      sites_(*tree.list),
      far_field_(*tree.far_field),
      form_(form),
      tiles_(sites_.tiles(share, form.order)),
      kets_(sites_, form.ket_axes != nullptr ? 1 : 0) {
    constexpr double never = 1e30;
    QuartetCount uncounted;
    walks_ = contraction.plan(far_field_.near(), tiles_.all(), kets_, {0, precision == Precision::mixed ? never : 0},
                              uncounted);
}

Buffer<double> SiteSums::operator()(const Buffer<double>& strengths) {
    Backend& backend = sites_.backend();
    const Tiles tiles = tiles_.all();
    kets_.write(sites_, strengths, form_.ket_axes);
    auto potentials = Buffer<double>::zeros(backend, tiles.layout.values());
    contraction_.walk(far_field_.near(), sites_.distributions(), tiles, kets_, walks_, potentials, [&] {
        if (far_field_.empty()) return;
        Buffer<double> moments = far_field_.zero_moments();
        far_field_.add_moments(kets_, 0, moments);
        Buffer<double> derivatives = far_field_.translate(std::move(moments));
        contraction_.reduction().sum(derivatives);
        far_field_.add_potentials(far_field_.locals_of(derivatives), sites_.distributions(), tiles, potentials.data());
    });
    auto values =
        Buffer<double>::zeros(backend, strengths.size() * (form_.bra_axes != nullptr ? 1 : hermite_count(form_.order)));
    backend.for_each(tiles.lanes(), step::GatherSites{sites_.distributions(), tiles, potentials.data(), form_.bra_axes,
                                                      values.data()});
    contraction_.reduction().sum(values);
    return values;
}

}  // namespace hayate
