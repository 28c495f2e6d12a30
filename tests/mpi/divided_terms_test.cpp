// Ranks that each hold a region of a molecule get what one rank gets alone, and hold only their part.
#include "core/components.hpp"
#include "distributions.hpp"
#include "made_up_clock.hpp"
#include "molecules.hpp"
#include "properties/hirshfeld.hpp"
#include "scf/solution.hpp"
#include "vv10_atoms.hpp"

namespace hayate::support {
namespace {

class SparseRegions : public OnEachDistribution {
protected:
    Machine machine_of(const MatrixDistribution& ranks) {
        Machine machine{ranks.ranks, ranks.backend, ranks.reduction, eigensolver(), true, ranks};
        machine.shares_sparse = true;
        return machine;
    }

    /// Calls `find` with the model's Hamiltonian in regions, and with that of one rank.
    void expect_one_ranks(KohnShamModel model, double tolerance,
                          const std::function<std::vector<double>(Hamiltonian&)>& find,
                          KeptBlocks kept = KeptBlocks::all) {
        model.accuracy.convergence = 1e-11;  // screening depends on how the pairs fall into tiles
        model.density_solver = DensitySolverChoice::sparse;
        const auto on = [&](const MatrixDistribution& ranks) {
            const Machine machine = machine_of(ranks);
            Timings timings;
            Hamiltonian hamiltonian(machine, model, timings, kept, true);
            EXPECT_EQ(hamiltonian.pairs().layout().is_divided(), ranks.ranks.size() > 1);
            return find(hamiltonian);
        };
        const std::vector<double> found = on(distribution());
        if (world().rank() > 0) return;
        const std::vector<double> expected = on(MatrixDistribution::alone(distribution().backend));
        ASSERT_EQ(found.size(), expected.size());
        EXPECT_LT(largest_difference(found, expected), tolerance);
    }
};
HAYATE_ON_EACH_DISTRIBUTION(SparseRegions);

void append(std::vector<double>& all, std::span<const double> more) { all.insert(all.end(), more.begin(), more.end()); }

/// At densities that have every element: each term's energy, the Fock matrices and their response, and the gradient.
std::vector<double> all_terms(Hamiltonian& hamiltonian) {
    const Machine& machine = hamiltonian.machine();
    const PackedLayout& layout = hamiltonian.pairs().layout();
    const PackedHalo whole = PackedHalo::whole(layout);
    const int n = layout.functions(), spins = hamiltonian.model().spins().count();
    std::vector<DensityMatrix> densities;
    DensityBatch trials{spins};
    for (int spin = 0; spin < spins; ++spin) {
        const Matrix root(Buffer(machine.backend, random_symmetric(n, 0.3 / n, spin + 1)), n, n);
        const double part = 1.0 / machine.ranks.size();
        trials.matrices.push_back(whole.collect(pack_density(whole.layout(), root, part)));
        densities.push_back(whole.collect(pack_density(whole.layout(), machine.backend.product(root, root), part)));
        densities.back().add(1.0 / spins, hamiltonian.promolecule().density());
    }
    Timings timings;
    Terms& terms = hamiltonian.terms();
    const Fock fock = terms.build(densities, timings);
    std::vector all{hamiltonian.report().grid_electrons.value()};
    for (const PartValue& energy : fock.energies) all.push_back(energy.value);
    for (const OperatorMatrix& matrix : fock.matrices) append(all, whole.spread(matrix).download());
    const OperatorBatch responses = terms.linearise(densities, {1e-9}, timings)(trials);
    for (const OperatorMatrix& matrix : responses.matrices) append(all, whole.spread(matrix).download());
    std::vector<Vec3> gradient(hamiltonian.basis().atom_count());
    if (!hamiltonian.model().model_potential) terms.add_gradient(densities, gradient, timings);
    machine.ranks.sum(components(gradient));
    append(all, components(gradient));
    std::vector<Vec3> forces = hamiltonian.forces_on_charges(densities);
    append(all, components(forces));
    ScfResult state;
    state.densities = std::move(densities);
    append(all, hirshfeld_charges(hamiltonian, state));
    return all;
}

TEST_P(SparseRegions, AChainWithMultipolesInASolventHasOneRanksTerms) {
    KohnShamModel model = model_of(waters(4, 14), "pbe", "sto-3g", "20,50", Precision::double_only);
    model.coulomb = CoulombChoice::fmm;
    for (const SolventModel solvent : {SolventModel::cpcm, SolventModel::iefpcm}) {
        model.continuum = {solvent, 20};
        expect_one_ranks(model, 1e-7, all_terms);
    }
}

// Most ranks have no pair, no point of the grid and none of the surface.
TEST_P(SparseRegions, AHybridRadicalWithACorePotentialHasOneRanksTerms) {
    Molecule molecule = diatomic(53, 8, 1.9);
    molecule.multiplicity = 2;
    KohnShamModel model = model_of(molecule, "pbe0", "def2-svp", "20,50", Precision::double_only);
    model.continuum = {SolventModel::cpcm, 20};
    expect_one_ranks(model, 1e-7, all_terms);
}

TEST_P(SparseRegions, PointChargesAndGhostsGiveOneRanksTerms) {
    Molecule molecule = waters(4, 8);
    for (int atom = 3; atom < 6; ++atom) molecule.atoms[atom].ghost = true;
    KohnShamModel model = model_of(molecule, "tpss", "6-31g", "20,50", Precision::double_only);
    model.point_charges = std::make_shared<std::vector<PointCharge>>(
        std::vector<PointCharge>{{{4, 3, 0}, 1}, {{20, 4, 9}, -2}, {{-300, 0, 0}, 3}});
    for (const CoulombChoice choice : {CoulombChoice::direct, CoulombChoice::fmm}) {
        model.coulomb = choice;
        expect_one_ranks(model, 1e-9, all_terms);
    }
}

// Ranks trade points, and both kinds of proxies. In the radical most of them have no point.
TEST_P(SparseRegions, NonLocalCorrelationGivesOneRanksTerms) {
    for (const Molecule& molecule : {waters(5, 9), Molecule{diatomic(8, 1, 1).atoms, 0, 2}}) {
        KohnShamModel model = model_of(molecule, "b97m-v", "sto-3g", "20,50", Precision::double_only);
        model.vv10_grid = GridChoice("14,26");
        expect_one_ranks(model, 1e-8, all_terms);
    }
}

// The atoms are so far apart that the meshes have most of the gradient.
TEST_P(SparseRegions, NonLocalCorrelationsMeshesGiveOneRanksSums) {
    const Vv10Atoms atoms({{1, 2, -3}, {-9, 12, 21}, {30, -25, 41}, {-150, 90, 130}});
    std::vector<Vec3> found(4), expected(4);
    const double energy = world().total(atoms.energy(distribution(), Vv10Sum::Coarsest::meshes, found));
    world().sum(components(found));
    if (world().rank() > 0) return;
    const auto alone = MatrixDistribution::alone(distribution().backend);
    EXPECT_NEAR(energy, atoms.energy(alone, Vv10Sum::Coarsest::meshes, expected), 1e-15);
    for (int atom = 0; atom < 4; ++atom) EXPECT_LT(norm(found[atom] - expected[atom]), 1e-3 * norm(expected[atom]));
}

TEST_P(SparseRegions, AFitOfTheDensityGivesOneRanksTerms) {
    for (const auto& [molecule, method] : {std::pair(waters(4, 7), "pbe"), {water_cation(), "pbe0"}})
        expect_one_ranks(fitted(model_of(molecule, method, "sto-3g", "20,50", Precision::double_only), FitChoice::j),
                         1e-7, all_terms);
}

TEST_P(SparseRegions, AFitWithMultipolesGivesOneRanksTerms) {
    KohnShamModel model = model_of(waters(4, 14), "pbe", "sto-3g", "20,50", Precision::double_only);
    model.coulomb = CoulombChoice::fmm;
    expect_one_ranks(fitted(model, FitChoice::j), 1e-7, all_terms);
}

TEST_P(SparseRegions, TheModelPotentialGivesOneRanksTerms) {
    KohnShamModel model = model_of({waters(4, 9).atoms, 0, 3}, "pbe", "sto-3g", "20,50", Precision::double_only);
    model.model_potential = true;
    expect_one_ranks(model, 1e-9, all_terms);
}

// From the second build on, rank 0's clock runs three times as fast as the others'.
TEST_P(SparseRegions, AnScfMovesWorkOffASlowRankAndEndsAsOneRanksDoes) {
    KohnShamModel model = model_of(waters(8, 7), "pbe", "sto-3g", "20,50", Precision::double_only);
    model.coulomb = CoulombChoice::fmm;
    model.continuum = {SolventModel::cpcm, 20};
    MadeUpClock clock;
    expect_one_ranks(model, 1e-7, [&](Hamiltonian& hamiltonian) {
        const Machine& machine = hamiltonian.machine();
        const std::size_t blocks = hamiltonian.grid()->plan().blocks.size();
        std::vector<double> all;
        const ScfResult state = run_scf(hamiltonian, {.convergence = 1e-10}, [&](const Cycle& cycle) {
            clock.tick = world().rank() == 0 ? 3 : 1;
            all.push_back(cycle.energy);
        });
        EXPECT_TRUE(state.converged);
        Timings timings;
        std::vector<Vec3> gradient = energy_gradient(hamiltonian, state, timings);
        append(all, components(gradient));

        const RegionBalances balances = hamiltonian.next_balances();
        const Hamiltonian next(machine, hamiltonian.model(), timings, KeptBlocks::all, true, balances);
        if (machine.ranks.size() > 1 && world().rank() == 0) {
            EXPECT_LT(hamiltonian.grid()->plan().blocks.size(), blocks);
            EXPECT_LT(next.grid()->plan().blocks.size(), blocks);
            EXPECT_LT(next.pairs().distributions(), hamiltonian.pairs().distributions());
            EXPECT_LT(balances.of(Part::solvent, world().size()).portion(0), 0.7);
        }
        return all;
    });
}

TEST_P(SparseRegions, ExactExchangeVv10AndTheSparseMatricesMoveOffASlowRankToo) {
    KohnShamModel model = model_of(waters(4, 7), "wb97x-v", "sto-3g", "20,50", Precision::double_only);
    model.vv10_grid = GridChoice("10,26");
    MadeUpClock clock;
    expect_one_ranks(model, 1e-7, [&](Hamiltonian& hamiltonian) {
        const auto slow_down = [&](const Cycle&) { clock.tick = world().rank() == 0 ? 3 : 1; };
        clock.tick = 0;
        const ScfResult first = run_scf(hamiltonian, {.convergence = 1e-10}, slow_down);
        Timings timings;
        const Machine& machine = hamiltonian.machine();
        Hamiltonian next(machine, hamiltonian.model(), timings, KeptBlocks::all, true, hamiltonian.next_balances());
        const ScfResult second = run_scf(next, {.convergence = 1e-10}, slow_down);
        for (const Part part : {Part::exact_exchange, Part::nonlocal_correlation, Part::orbitals_and_density})
            EXPECT_EQ(next.next_balances().of(part, machine.ranks.size()).portion(0) < 0.8, machine.ranks.size() > 1);
        return std::vector{first.energy, second.energy};
    });
}

// The chain is three times as long as the range, so a rank lacks some atoms. In the radical some ranks have no point.
TEST_P(SparseRegions, SeminumericalExchangeGivesOneRanksTerms) {
    for (const Molecule& molecule : {waters(7, 9), water_cation()}) {
        KohnShamModel model = model_of(molecule, "cam-b3lyp", "sto-3g", "15,26", Precision::double_only);
        model.exchange_grid = GridChoice("15,26");
        expect_one_ranks(model, 1e-7, all_terms, {18});
    }
}

TEST_P(SparseRegions, StandInsMoveOffASlowRankWithTheirTermsAndEndAsOnOneRank) {
    KohnShamModel model = model_of(waters(6, 7), "pbe0", "sto-3g", "30,86", Precision::double_only);
    model.exchange_grid = GridChoice("20,50");
    model.accuracy.fast = true;
    MadeUpClock clock;
    expect_one_ranks(model, 1e-7, [&](Hamiltonian& hamiltonian) {
        const ScfResult state = run_scf(hamiltonian, {.convergence = 1e-11},
                                        [&](const Cycle& /*cycle*/) { clock.tick = world().rank() == 0 ? 3 : 1; });
        EXPECT_TRUE(state.converged);
        return std::vector{state.energy};
    });
}

TEST_P(SparseRegions, SeminumericalExchangeMovesOffASlowRankAndEndsAsOnOneRank) {
    KohnShamModel model = model_of(waters(8, 7), "hf", "sto-3g", "fine", Precision::double_only);
    model.exchange_grid = GridChoice("15,26");
    MadeUpClock clock;
    expect_one_ranks(model, 1e-7, [&](Hamiltonian& hamiltonian) {
        const auto blocks = [&] { return hamiltonian.exchange_grid()->plan().blocks.size(); };
        const std::size_t at_first = blocks();
        const ScfResult state = run_scf(hamiltonian, {.convergence = 1e-11},
                                        [&](const Cycle& /*cycle*/) { clock.tick = world().rank() == 0 ? 3 : 1; });
        EXPECT_TRUE(state.converged);
        if (hamiltonian.machine().ranks.size() > 1 && world().rank() == 0) {
            EXPECT_LT(blocks(), at_first);
        }
        return std::vector{state.energy};
    });
}

TEST_P(SparseRegions, AnScfThatComesToNeedOrbitalsGetsThem) {
    const auto solved = [](Hamiltonian& hamiltonian) {
        const ScfResult state = run_scf(hamiltonian, {.convergence = 1e-10, .stability = StabilityCheck::always});
        EXPECT_TRUE(state.converged);
        EXPECT_FALSE(state.orbitals.empty());
        Timings timings;
        std::vector<Vec3> gradient = energy_gradient(hamiltonian, state, timings);
        std::vector all{state.energy};
        append(all, components(gradient));
        return all;
    };
    expect_one_ranks(model_of(waters(3, 6), "pbe0", "sto-3g", "20,50", Precision::double_only), 1e-6, solved);
}

TEST_P(SparseRegions, EachRankHoldsAboutItsPart) {
    const Molecule chain = waters(96, 6);
    const Basis basis(chain, basis_for(chain, "sto-3g"));
    Backend& backend = distribution().backend;
    const PairList all(backend, basis, {}, CoulombChoice::fmm),
        own(Division::of_space(distribution()), basis, CoulombChoice::fmm);
    EXPECT_EQ(own.layout().total_size(), all.layout().size());
    EXPECT_EQ(own.plan().total_pairs, all.distributions());
    const Continuum water{SolventModel::cpcm, 80};
    const auto points = [&](const MatrixDistribution& holders) {
        return std::pair(
            double(GridPlan(Division::of_space(holders), holders.ranks, basis, GridChoice("20,50")).blocks.size()),
            double(Cavity(chain.atoms, water, holders.ranks).points().size()));
    };
    const auto [own_grid, own_surface] = points(distribution());
    const auto [grid, surface] = points(MatrixDistribution::alone(backend));
    EXPECT_EQ(Cavity::count_points(chain.atoms, water, world()), surface);
    for (const double part :
         {double(own.layout().size()) / double(all.layout().size()), double(own.distributions()) / all.distributions(),
          own_grid / grid, own_surface / surface}) {
        EXPECT_NEAR(world().total(part), 1, 1e-12);
        EXPECT_LT(part, 1.3 / world().size());
    }
}

}  // namespace
}  // namespace hayate::support
