#include "integrals/coulomb/site_engine.hpp"

#include "integrals/coulomb/nuclei.hpp"

namespace hayate {
namespace {

std::optional<PairList> pairs_in_leaves(const Electrons& electrons, std::size_t sites) {
    const PairList& pairs = electrons.pairs;
    if (pairs.plan().multipoles || electrons.choice == CoulombChoice::direct ||
        !SiteEngine::multipoles_pay(double(sites), pairs.distributions()))
        return std::nullopt;
    return std::optional<PairList>(std::in_place, pairs.backend(), electrons.basis, pairs.share(), CoulombChoice::fmm,
                                   pairs.kept());
}

/// The pairs' leaves under their old numbers, and then the sites'. `leaves` gets each site's.
Octree tree_with_sites(const PairPlan& plan, std::span<const Site> sites, double error, std::vector<int>& leaves) {
    const Lattice lattice = plan.lattice.covering(sites, &Site::centre);
    std::vector<BoxContent> contents = plan.leaves;
    for (BoxContent& leaf : contents) leaf.key = lattice.key(plan.lattice.centre(leaf.key), leaf.key.branch());
    leaves = add_leaves(lattice, sites, BoxKey::of_sites, contents);
    Octree tree(lattice, std::move(contents), error);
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
    std::vector<int> leaves;
    far_field_.emplace(pairs_.backend(), plan.multipoles ? tree_with_sites(plan, sites, far_error, leaves)
                                                         : Octree(plan.lattice, plan.leaves, 0));
    sites_.emplace(pairs_.backend(), sites, leaves, far_field_->leaves());
}

const FarField& SiteEngine::from_sites() {
    far_field_->take(pairs_.share(), int(pairs_.plan().leaves.size()), far_field_->leaves());
    return *far_field_;
}

const FarField& SiteEngine::from_pairs() {
    far_field_->take(pairs_.share(), 0, int(pairs_.plan().leaves.size()));
    return *far_field_;
}

OperatorMatrix SiteEngine::matrix(const Buffer<double>& charges, CoulombThresholds thresholds) {
    QuartetCount uncounted;
    return std::move(
        contraction_.matrices(from_sites(), pairs_, pairs_.tiles(), sources_of(*sites_, charges, thresholds), uncounted)
            .front());
}

void SiteEngine::add_gradient(const Buffer<double>& charges, const DensityMatrix& density, CoulombThresholds thresholds,
                              std::span<Vec3> gradient) {
    contraction_.add_gradient(from_sites(), pairs_, pairs_.share(), sources_of(*sites_, charges, thresholds), density,
                              gradient);
}

Buffer<double> SiteEngine::potentials_of(const Sources& sources, int order) {
    Buffer<double> values = contraction_.potentials(from_pairs(), *sites_, pairs_.share(), order, sources);
    contraction_.reduction().sum(values);
    return values;
}

Buffer<double> SiteEngine::potentials(const DensityMatrix& density, int order, CoulombThresholds thresholds) {
    return potentials_of(sources_of({{pairs_, density, thresholds}}, sites_->largest_bound()), order);
}

Buffer<double> SiteEngine::nuclear_potentials(int order) {
    return potentials_of(Nuclei(pairs_, atoms_).sources(), order);
}

void SiteEngine::add_nuclear_gradient(const Buffer<double>& charges, std::span<Vec3> gradient) {
    const SitePotentials at_nuclei(contraction_.potentials(from_sites(), *Nuclei(pairs_, atoms_).sites, pairs_.share(),
                                                           1, sources_of(*sites_, charges, {0, 0})),
                                   1);
    for (int atom = 0; atom < std::ssize(atoms_); ++atom)
        gradient[atom] += atoms_[atom].charge() * at_nuclei.slope(atom);
}

}  // namespace hayate
