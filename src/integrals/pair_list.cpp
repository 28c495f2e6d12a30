#include "integrals/pair_list.hpp"

#include <algorithm>

#include "backend/gradient_buffer.hpp"
#include "core/parallel_for.hpp"
#include "integrals/loaded_cells.hpp"
#include "integrals/one_electron/steps.hpp"

namespace hayate {
namespace {

AtomPartners kept_partners(const Basis& basis, const PairPlan& plan, KeptBlocks kept) {
    AtomPartners partners = plan.partners;
    if (kept.range == 0) return partners;
    const AtomCells cells(basis.atoms());
    parallel_for(basis.atom_count(), [&](int atom) {
        const Vec3 here = basis.atom(atom).position;
        std::vector<int>& own = partners[atom];
        if (!plan.regions.is_near(here, kept.range / 2)) return;
        cells.view().for_each_within(here, kept.range, [&](int other, Vec3 there) {
            if (other < atom && plan.regions.is_own(0.5 * (here + there))) own.push_back(other);
        });
        std::ranges::sort(own);
        own.erase(std::ranges::unique(own).begin(), own.end());
    });
    return partners;
}

}  // namespace

PairList::PairList(const Division& division, const Basis& basis, CoulombChoice choice, KeptBlocks kept)
    : backend_(division.holders.backend),
      division_(division),
      plan_(basis, choice, division.holders.ranks, division.portion),
      kept_(kept),
      layout_(division.holders, basis, kept_partners(basis, plan_, kept)),
      tiles_(backend_, plan_, share()) {
    load();
}

PairList::PairList(Backend& backend, Primitives singles, std::span<const Atom> atoms, std::vector<int> atom_of,
                   Share share)
    : backend_(backend),
      division_(Division::of_work(backend, share)),
      plan_(std::move(singles), atoms),
      layout_(backend, std::move(atom_of)),
      tiles_(backend, plan_, share) {
    load();
}

PairList::PairList(const PairList& singles, const PairList& pairs)
    : backend_(pairs.backend_),
      division_(pairs.division_),
      plan_(singles.plan_, pairs.plan_, division_.holders.ranks),
      layout_(backend_, singles.layout_),
      tiles_(backend_, plan_, share()) {
    load();
}

void PairList::load() {
    primitives_ = Buffer(backend_, plan_.primitives.list);
    components_ = Buffer(backend_, plan_.primitives.components);
    distributions_ = Buffer(backend_, plan_.distributions);
    ket_layout_ = KetLayout::of(
        [&](int l) { return int(std::ranges::equal_range(plan_.distributions, l, {}, &Distribution::l).size()); });
    plan_.distributions = std::vector<Distribution>();
}

PairsView PairList::view() const {
    return {primitives_.data(), components_.data(), distributions_.data(), layout_.index()};
}

OperatorMatrix PairList::one_electron(OneElectronOperator kind) const {
    OperatorMatrix matrix = OperatorMatrix::zeros(layout_);
    backend_.for_each(tiles_.all().lanes(), step::AddOneElectron{view(), tiles_.all(), kind, matrix.data()});
    return matrix;
}

void PairList::add_overlap_gradient(const DensityMatrix& density, std::span<Vec3> gradient) const {
    add_gradient(false, density, gradient);
}

void PairList::add_kinetic_gradient(const DensityMatrix& density, std::span<Vec3> gradient) const {
    add_gradient(true, density, gradient);
}

void PairList::add_gradient(bool kinetic, const DensityMatrix& density, std::span<Vec3> gradient) const {
    GradientBuffer sums(backend_, gradient.size());
    backend_.for_each(tiles_.all().lanes(),
                      step::DifferentiateOneElectron{view(), tiles_.all(), kinetic, density.data(), sums.view()});
    sums.add_to(gradient);
}

void PairList::add_moment_gradient(Vec3 field, const DensityMatrix& density, std::span<Vec3> gradient) const {
    GradientBuffer sums(backend_, gradient.size());
    backend_.for_each(tiles_.all().lanes(),
                      step::DifferentiateMoment{view(), tiles_.all(), field, density.data(), sums.view()});
    sums.add_to(gradient);
}

template <class Use>
void PairList::in_gaussian_potential(const Buffer<Gaussian>& gaussians, const TileShare& share, const Use& use) const {
    std::vector<Atom> centres;
    double least_exponent = INFINITY;
    for (const Gaussian& gaussian : gaussians.download()) {
        centres.push_back({0, gaussian.centre});
        least_exponent = std::min(least_exponent, gaussian.exponent);
    }
    const LoadedCells cells(backend_, AtomCells(centres));
    const GaussiansView near{gaussians.data(), cells.view(), least_exponent};

    for (const Tiles& tiles : share.batches()) {
        auto potentials = Buffer<double>::zeros(backend_, tiles.layout.values());
        backend_.for_each(tiles.lanes(), step::AddGaussianPotential{view(), tiles, near, potentials.data()});
        use(tiles, potentials, near);
    }
}

OperatorMatrix PairList::gaussian_potential(const Buffer<Gaussian>& gaussians) const {
    OperatorMatrix matrix = OperatorMatrix::zeros(layout_);
    in_gaussian_potential(gaussians, tiles_, [&](const Tiles& tiles, const Buffer<double>& potentials, GaussiansView) {
        contract(tiles, potentials.data(), matrix);
    });
    return matrix;
}

void PairList::add_gaussian_gradient(const Buffer<Gaussian>& gaussians, const Buffer<int>& atom_of_gaussian,
                                     const DensityMatrix& density, std::span<Vec3> gradient) const {
    const TileShare raised(backend_, plan_.tiles, plan_.costs, share(), 1);
    GradientBuffer sums(backend_, gradient.size());
    in_gaussian_potential(
        gaussians, raised, [&](const Tiles& tiles, const Buffer<double>& potentials, GaussiansView near) {
            backend_.for_each(tiles.lanes(),
                              step::DifferentiateBras{view(), tiles, potentials.data(), density.data(), sums.view()});
            backend_.for_each(tiles.lanes(), step::DifferentiateGaussians{view(), tiles, near, atom_of_gaussian.data(),
                                                                          density.data(), sums.view()});
        });
    sums.add_to(gradient);
}

void PairList::for_each_raised(const Buffer<Gaussian>& gaussians, const UsePotentials& use) const {
    in_gaussian_potential(
        gaussians, TileShare(backend_, plan_.tiles, plan_.costs, share(), 1),
        [&](const Tiles& tiles, const Buffer<double>& potentials, GaussiansView) { use(tiles, potentials); });
}

void PairList::contract(const Tiles& tiles, const double* potentials, OperatorMatrix& matrix) const {
    for_each_tier([&]<class Tier>(Tier) {
        backend_.for_each(Tier::count(tiles.layout) * Tier::parts * tile_size,
                          step::ContractPotentials<Tier>{view(), tiles, potentials, matrix.data()});
    });
}

}  // namespace hayate
