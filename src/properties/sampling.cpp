#include "properties/sampling.hpp"

#include <cmath>

#include "integrals/coulomb/site_engine.hpp"
#include "properties/visit_blocks.hpp"

namespace hayate {
namespace {

/// A function is left out where its value is under a tenth of this.
constexpr double shell_cut = 1e-8;
/// Of the potential's terms, which are all in double precision.
constexpr CoulombThresholds potential_thresholds{1e-12, 0, 1e-9};

double nuclear_potential(std::span<const Atom> atoms, Vec3 point) {
    constexpr double on_top = 1e-6;
    double sum = 0;
    for (const Atom& atom : atoms) {
        if (const double distance = norm(point - atom.position); distance > on_top) sum += atom.charge() / distance;
    }
    return sum;
}

}  // namespace

Sampler::Sampler(const Hamiltonian& hamiltonian, const ScfResult& result, std::vector<Vec3> points)
    : hamiltonian_(hamiltonian),
      machine_(hamiltonian.machine()),
      result_(result),
      grid_(Division::of_work(machine_.backend, machine_.share()), hamiltonian.basis(),
            GridPlan(hamiltonian.basis(), std::move(points), shell_cut)) {}

template <class Compute>
std::vector<double> Sampler::sample(Compute&& compute) const {
    const GridPlan& plan = grid_.plan();
    std::vector<double> all(plan.offsets.size());
    visit_blocks(grid_, compute, [&](std::span<const int> blocks, std::span<const double> values) {
        for (std::size_t b = 0; b < blocks.size(); ++b) {
            for (int p = 0; p < plan.blocks[blocks[b]].points; ++p)
                all[plan.offsets_of(blocks[b])[p]] = values[b * block_points + p];
        }
    });
    machine_.ranks.sum(all);
    return all;
}

std::vector<double> Sampler::sample_density(const DensityMatrix& density) const {
    return sample(field_of(DensityChange::whole(density, Precision::double_only)));
}

std::vector<double> Sampler::density() const { return sample_density(total_density(result_.densities)); }

std::vector<double> Sampler::spin_density() const {
    return sample_density(result_.densities.front() - result_.densities.back());
}

std::vector<double> Sampler::orbital(int spin, int level) const {
    const SharedMatrix& orbitals = result_.orbitals.at(spin);
    std::vector<double> own(orbitals.rows());
    if (const int column = level - orbitals.first; column >= 0 && column < orbitals.slab.columns())
        machine_.distribution.backend.transfer(own.data(), orbitals.slab.column_range(column, 1).data,
                                               own.size() * sizeof(double));
    machine_.distribution.ranks.sum(own);
    if (std::ranges::max(own, {}, [](double c) { return std::abs(c); }) < 0) {
        for (double& c : own) c = -c;
    }
    machine_.ranks.copy_from(0, own);  // ranks that each solve may differ in sign
    const Buffer coefficients(machine_.backend, own);
    return sample([&](const GridBatch& batch) { return batch.orbital_values(coefficients); });
}

std::vector<double> Sampler::potential() const {
    constexpr std::size_t points_at_once = 1 << 18;
    const Basis& basis = hamiltonian_.basis();
    const CoulombContraction contraction(machine_.backend, machine_.reduction);
    const DensityMatrix matrix = total_density(result_.densities);
    const std::span<const Vec3> points = grid_.plan().offsets;
    std::vector<double> all;
    while (all.size() < points.size()) {
        std::vector<Site> sites;
        for (const Vec3 point : points.subspan(all.size(), std::min(points_at_once, points.size() - all.size())))
            sites.push_back({point, 0, 1});
        SiteEngine engine({basis, hamiltonian_.pairs(), contraction}, sites, potential_thresholds.far_error);
        std::ranges::copy(engine.potentials(matrix, 0, potential_thresholds).download(), std::back_inserter(all));
    }
#pragma omp parallel for
    for (std::size_t p = 0; p < all.size(); ++p) all[p] = nuclear_potential(basis.atoms(), points[p]) - all[p];
    return all;
}

}  // namespace hayate
