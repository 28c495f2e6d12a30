#include "integrals/coulomb/site_engine.hpp"

#include "integrals/coulomb/nuclei.hpp"

namespace hayate {
namespace {

std::optional<PairList> pairs_in_leaves(const Electrons& electrons, std::size_t own_sites) {
    const PairList& pairs = electrons.pairs;
    const double sites = pairs.division().holders.ranks.total(double(own_sites));
    if (pairs.plan().multipoles || electrons.choice == CoulombChoice::direct ||
        !SiteEngine::multipoles_pay(sites, double(pairs.plan().total_pairs)))
        return std::nullopt;
    return std::optional<PairList>(std::in_place, pairs.division(), electrons.basis, CoulombChoice::fmm, pairs.kept());
}

/// The pairs' leaves under their old numbers, and then the sites'. `leaves` gets each site's.
Octree tree_with_sites(const PairList& pairs, std::span<const Site> sites, double error, std::vector<int>& leaves) {
    const PairPlan& plan = pairs.plan();
    const Communicator& holders = pairs.division().holders.ranks;
    const Lattice lattice = plan.lattice.covering(lowest_corner(sites, holders, plan.lattice.corner));
    std::vector<BoxContent> contents = plan.leaves;
    for (BoxContent& leaf : contents) leaf.key = lattice.key(plan.lattice.centre(leaf.key), leaf.key.branch());
    std::vector<int> own = plan.own_leaves;
    leaves = add_leaves(lattice, sites, BoxKey::of_sites, holders, contents, own);
    Octree tree(lattice, std::move(contents), error, {holders, own});
    for (int& leaf : leaves) leaf = tree.leaf_of[leaf];
    return tree;
}

}  // namespace

// With fewer sites, a direct sum takes less than the plans. With fewer distributions, it takes less than the sites'
// moments.
bool SiteEngine::multipoles_pay(double sites, double distributions) { return sites > 3e4 && distributions > 2e4; }

SiteEngine::SiteEngine(const Electrons& electrons, std::span<const Site> sites, double far_error)
    : contraction_(electrons.contraction),
      atoms_(electrons.basis.atoms()),
      own_pairs_(pairs_in_leaves(electrons, sites.size())),
      pairs_(own_pairs_ ? *own_pairs_ : electrons.pairs) {
    const PairPlan& plan = pairs_.plan();
    std::vector<int> leaves(sites.size());
    const Communicator& holders = pairs_.division().holders.ranks;
    const Octree tree = plan.multipoles ? tree_with_sites(pairs_, sites, far_error, leaves)
                                        : Octree(plan.lattice, plan.leaves, 0, {holders, plan.own_leaves});
    const int of_pairs = int(plan.own_leaves.size());
    from_sites_.emplace(pairs_.division(), tree, LeafRange{plan.multipoles ? of_pairs : 0, tree.leaves()},
                        LeafRange{0, of_pairs});
    from_pairs_.emplace(*from_sites_, tree);
    sites_.emplace(pairs_.backend(), sites, leaves, tree.leaves());
    largest_bound_ = float(holders.largest(sites_->largest_bound()));
}

OperatorMatrix SiteEngine::matrix(const Buffer<double>& charges, CoulombThresholds thresholds) {
    QuartetCount uncounted;
    return std::move(
        contraction_.matrices(*from_sites_, pairs_, pairs_.tiles(), sources_of(*sites_, charges, thresholds), uncounted)
            .front());
}

void SiteEngine::add_gradient(const Buffer<double>& charges, const DensityMatrix& density, CoulombThresholds thresholds,
                              std::span<Vec3> gradient) {
    contraction_.add_gradient(*from_sites_, pairs_, sources_of(*sites_, charges, thresholds), density, gradient);
}

void SiteEngine::for_each_raised(const Buffer<double>& charges, CoulombThresholds thresholds,
                                 const UsePotentialsOn& use) const {
    contraction_.for_each_raised(*from_sites_, pairs_, 1, sources_of(*sites_, charges, thresholds),
                                 std::bind_front(use, std::cref(pairs_)));
}

Buffer<double> SiteEngine::potentials_of(const Sources& sources, int order) {
    Buffer<double> values = contraction_.potentials(*from_pairs_, *sites_, order, sources);
    pairs_.division().complete(values, contraction_.reduction());
    return values;
}

Buffer<double> SiteEngine::potentials(const DensityMatrix& density, int order, CoulombThresholds thresholds) {
    return potentials_of(sources_of({{pairs_, density, thresholds}}, largest_bound_), order);
}

Buffer<double> SiteEngine::nuclear_potentials(int order) {
    return potentials_of(Nuclei(pairs_, atoms_).sources(), order);
}

void SiteEngine::add_nuclear_gradient(const Buffer<double>& charges, std::span<Vec3> gradient) {
    Nuclei(pairs_, atoms_).add_gradient(contraction_, *from_sites_, sources_of(*sites_, charges, {0, 0}), 1, gradient);
}

}  // namespace hayate
