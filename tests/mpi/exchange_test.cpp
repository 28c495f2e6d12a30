// Exact exchange on ranks that each hold a region, against one rank alone.
#include "core/components.hpp"
#include "distributions.hpp"
#include "integrals/exchange/exchange_engine.hpp"
#include "molecules.hpp"
#include "scf/exchange_range.hpp"
#include "scf/solution.hpp"

namespace hayate::support {
namespace {

class SparseExchange : public OnEachDistribution {
protected:
    MatrixDistribution alone() { return MatrixDistribution::alone(distribution().backend); }
};
HAYATE_ON_EACH_DISTRIBUTION(SparseExchange);

/// K of two symmetric densities and an antisymmetric one, which are as large at the end of the range as anywhere, and
/// then the gradient for the first two.
std::vector<double> matrices_and_gradient(const MatrixDistribution& ranks, const Basis& basis, KeptBlocks kept,
                                          ExactExchange form) {
    constexpr CoulombThresholds thresholds{1e-13, 0};
    const PairList pairs(Division::of_space(ranks), basis, CoulombChoice::direct, kept);
    const PackedHalo whole = PackedHalo::whole(pairs.layout());
    const int n = basis.size();
    std::vector<DensityMatrix> densities;
    for (const auto symmetry : {MatrixSymmetry::symmetric, MatrixSymmetry::symmetric, MatrixSymmetry::antisymmetric}) {
        std::vector<double> values = random_symmetric(n, 0.1, densities.size());
        for (Index i = 0; i < n && symmetry == MatrixSymmetry::antisymmetric; ++i) values[i * n + i] = 0;
        const Matrix matrix(Buffer(ranks.backend, values), n, n);
        densities.push_back(whole.collect(
            DensityMatrix(whole.layout(), pack_density(whole.layout(), matrix, 1.0 / ranks.ranks.size()), symmetry)));
    }
    const ExchangeEngine engine(pairs, basis, ranks.ranks.rank() == 1 ? 0.6 : 1);  // not the matrices' regions
    QuartetCount count;
    std::vector<double> all;
    for (const OperatorMatrix& matrix : engine.matrices(densities, form, thresholds, count))
        std::ranges::copy(whole.spread(matrix).download(), std::back_inserter(all));
    std::vector<Vec3> gradient(basis.atom_count());
    engine.add_gradient(std::span(densities).first(2), form, thresholds, gradient);
    ranks.ranks.sum(components(gradient));
    std::ranges::copy(components(gradient), std::back_inserter(all));
    return all;
}

// In the long chain a rank has few of the shells. In one molecule most ranks have no pair. In cc-pVDZ, only some
// of a shell's segments may be among a rank's columns.
TEST_P(SparseExchange, MatricesAndGradientsAreOneRanks) {
    constexpr ExactExchange hartree_fock{1, 0, 0}, range_separated{0.2, 0.5, 0.3};
    for (const auto& [molecule, name, kept, form] :
         {std::tuple{waters(160, 14), "sto-3g", KeptBlocks{25}, hartree_fock},
          {waters(7, 5.5), "6-31g*", KeptBlocks{12}, range_separated},
          {waters(7, 7), "cc-pvdz", KeptBlocks{12}, hartree_fock},
          {water(), "def2-svp", KeptBlocks::all, range_separated}}) {
        const Basis basis(molecule, basis_for(molecule, name));
        const std::vector<double> found = matrices_and_gradient(distribution(), basis, kept, form);
        if (world().rank() > 0) continue;
        EXPECT_LT(largest_difference(found, matrices_and_gradient(alone(), basis, kept, form)), 1e-10) << name;
    }
}

// The bonds alternate so little that the density outgrows the first range.
TEST_P(SparseExchange, AnScfWidensItsRangeAsOneRankDoes) {
    Molecule chain;
    for (int i = 0; i < 80; ++i) chain.atoms.push_back({1, {2.0 * i - 0.1 * (i % 2), 0, 0}});
    KohnShamModel model = model_of(chain, "hf", "sto-3g", "coarse", Precision::double_only);
    model.density_solver = DensitySolverChoice::sparse;
    const auto solved_on = [&](const MatrixDistribution& ranks) {
        Machine machine{ranks.ranks, ranks.backend, ranks.reduction, eigensolver(), true, ranks};
        machine.shares_sparse = true;
        Timings timings;
        std::vector<double> ranges;
        const auto [hamiltonian, state] =
            ExchangeRange().solve(machine, model, {.convergence = 1e-10, .stability = StabilityCheck::never}, timings,
                                  nullptr, {}, [&](Hamiltonian& next) {
                                      EXPECT_EQ(next.pairs().layout().is_divided(), ranks.ranks.size() > 1);
                                      ranges.push_back(next.exchange_range());
                                      return std::span<const DensityMatrix>();
                                  });
        EXPECT_TRUE(state.converged);
        std::vector<Vec3> gradient = energy_gradient(*hamiltonian, state, timings);
        const std::span<const double> slopes = components(gradient);
        return std::tuple(ranges, state.energy, std::vector(slopes.begin(), slopes.end()));
    };
    const auto [ranges, energy, gradient] = solved_on(distribution());
    if (world().rank() > 0) return;
    const auto [expected_ranges, expected_energy, expected_gradient] = solved_on(alone());
    EXPECT_GT(ranges.size(), 1);
    EXPECT_EQ(ranges, expected_ranges);
    EXPECT_NEAR(energy, expected_energy, 3e-10 * double(chain.atoms.size()));
    EXPECT_LT(largest_difference(gradient, expected_gradient), 2e-6);
}

TEST_P(SparseExchange, EachRankHoldsAndComputesAboutItsPartOfALongChain) {
    const Molecule chain = waters(640, 6);
    const Basis basis(chain, basis_for(chain, "sto-3g"));
    const auto sizes_on = [&](const MatrixDistribution& ranks) {
        const PairList pairs(Division::of_space(ranks), basis, CoulombChoice::direct, {25});
        const ExchangeRegion region(pairs, basis);
        const ExchangePlan& plan = region.plan;
        const DensityMatrix ones(pairs.layout(), Buffer(ranks.backend, std::vector<double>(pairs.layout().size(), 1)));
        QuartetCount count;
        ExchangeEngine(pairs, basis).count_only(std::span(&ones, 1), {1, 0, 0}, {1e-6, 0}, count);
        return std::array{double(plan.bra_quads.size()), double(plan.ket_layers.size()), double(region.layout.size()),
                          double(CartesianBasis(region.layout, basis, plan).index().size()), count.quartets.in_double};
    };
    const auto own = sizes_on(distribution()), all = sizes_on(alone());
    for (std::size_t i = 0; i < own.size(); ++i) EXPECT_LT(own[i] / all[i], 1.3 / world().size()) << i;
}

}  // namespace
}  // namespace hayate::support
