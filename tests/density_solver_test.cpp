// The SCF and what follows it must not need orbitals: a solver that has none gives what diagonalisation gives.
#include <gmock/gmock.h>

#include "backends.hpp"
#include "core/components.hpp"
#include "molecules.hpp"
#include "properties/populations.hpp"
#include "scf/diis.hpp"
#include "scf/exchange_range.hpp"
#include "scf/solution.hpp"
#include "spools.hpp"

namespace hayate::support {
namespace {

using WithoutOrbitals = OnEachBackend;
HAYATE_ON_EACH_BACKEND(WithoutOrbitals);

KohnShamModel tight(const Molecule& molecule, const std::string& method) {
    KohnShamModel model = model_of(molecule, method, "6-31g", "30,86", Precision::double_only);
    model.accuracy.convergence = 1e-12;
    return model;
}

KohnShamModel purifying(KohnShamModel model, DensitySolverChoice choice = DensitySolverChoice::dense) {
    model.density_solver = choice;
    return model;
}

/// As for a molecule whose dense matrices do not fit.
Machine without_dense(Machine machine) {
    machine.holds_dense = false;
    machine.purifies = true;
    return machine;
}

ScfSettings unchecked(double convergence = 1e-12) {
    return {.convergence = convergence, .stability = StabilityCheck::never};
}

/// The energy, the frontier levels, the gradient and the populations, in a row.
std::vector<double> all_numbers(Hamiltonian& hamiltonian, const ScfResult& state) {
    std::vector<double> numbers{state.energy};
    const auto append = [&](std::span<const double> more) { numbers.insert(numbers.end(), more.begin(), more.end()); };
    for (const Levels& levels : state.levels) append(std::array{levels.homo().value(), levels.lumo().value()});
    if (const auto spin = basic_properties(hamiltonian, state).spin) {
        numbers.push_back(spin->s_squared);
        append(spin->populations);
    }
    const Populations found = populations(hamiltonian, state);
    for (const auto& charges : {found.mulliken, found.lowdin, found.hirshfeld}) append(charges);
    for (const auto& bond : found.mayer) numbers.push_back(bond.order);
    Timings timings;
    std::vector<Vec3> gradient = energy_gradient(hamiltonian, state, timings);
    append(components(gradient));
    return numbers;
}

TEST_P(WithoutOrbitals, TheEnergyTheGradientAndThePopulationsAreTheSame) {
    const Machine here = machine();
    for (const KohnShamModel& model : {tight(waters(2, 6), "pbe"), tight(water_cation(), "b3lyp")}) {
        Timings timings;
        Hamiltonian first(here, purifying(model), timings), second(here, model, timings);
        const ScfResult purified = run_scf(first, unchecked()), diagonalised = run_scf(second, {1e-12});
        ASSERT_TRUE(purified.converged);
        EXPECT_EQ(purified.diagonalisations, 0);
        EXPECT_TRUE(purified.orbitals.empty());
        EXPECT_NEAR(purified.energy, diagonalised.energy, 1e-10);
        EXPECT_LT(largest_difference(all_numbers(first, purified), all_numbers(second, diagonalised)), 5e-6);
    }
}

TEST_P(WithoutOrbitals, SparseMatricesGiveWhatDenseOnesDoOnAChainAndItsRadical) {
    const Machine here = machine(), small = without_dense(here);
    Molecule radical = waters(40, 5.5);
    for (const Atom& atom : in_angstrom({{7, {-3, 0, 0}}, {1, {-3.6, 0.8, 0}}, {1, {-3.6, -0.8, 0}}}).atoms)
        radical.atoms.push_back(atom);
    radical.multiplicity = 2;
    for (const Molecule& chain : {waters(40, 5.5), radical}) {
        const KohnShamModel model = model_of(chain, "hf", "6-31g", "coarse", Precision::mixed);
        Timings timings;
        const auto [solved, sparse] = ExchangeRange().solve(small, model, unchecked(1e-8), timings, nullptr);
        Hamiltonian &first = *solved, second(here, model, timings);
        const ScfResult dense = run_scf(second, unchecked(1e-8));
        ASSERT_TRUE(sparse.converged && dense.converged);
        EXPECT_LT(first.pairs().layout().size(), second.pairs().layout().size() / 2);
        EXPECT_EQ(sparse.diagonalisations, 0);
        EXPECT_LT(sparse.fill.value(), 0.5);
        EXPECT_NEAR(sparse.energy, dense.energy, 3e-9 * double(chain.atoms.size()));
        EXPECT_LT(largest_difference(all_numbers(first, sparse), all_numbers(second, dense)), 2e-5);
    }
}

/// Its bonds are nearly alike, so its density matrix decays slowly.
Molecule hydrogen_chain() {
    Molecule chain;
    for (int i = 0; i < 120; ++i) chain.atoms.push_back({1, {2.0 * i - 0.1 * (i % 2), 0, 0}});
    return chain;
}

// Across a long bond, the density matrix does not decay at all.
TEST_P(WithoutOrbitals, ExactExchangeReachesAsFarAsTheDensity) {
    const Molecule stretched{{{1, {0, 0, 0}}, {1, {0, 0, 40}}, {2, {0, 5, 0}}}};
    for (const auto& [molecule, ends_cut] : {std::pair{hydrogen_chain(), true}, {stretched, false}}) {
        const KohnShamModel model = model_of(molecule, "hf", "sto-3g", "coarse", Precision::mixed);
        const Machine here = machine();
        Timings timings;
        std::vector<double> ranges;
        const auto [solved, sparse] =
            ExchangeRange().solve(here, purifying(model, DensitySolverChoice::sparse), unchecked(1e-8), timings,
                                  nullptr, {}, [&](Hamiltonian& next) {
                                      ranges.push_back(next.exchange_range());
                                      return std::span<const DensityMatrix>();
                                  });
        EXPECT_TRUE(sparse.converged);
        EXPECT_LT(ranges.front(), 40);
        EXPECT_GT(ranges.back(), 40);
        EXPECT_EQ(std::isfinite(ranges.back()), ends_cut);
        EXPECT_NEAR(sparse.energy, solve(here, model, unchecked(1e-8)).energy, 3e-9 * double(molecule.atoms.size()));
    }
}

TEST_P(WithoutOrbitals, AStateThatOnlyNewtonsMethodMayFollowHasAllOfExactExchange) {
    const Molecule stretched{{{1, {0, 0, 0}}, {1, {0, 0, 40}}, {2, {0, 5, 0}}}};
    const KohnShamModel model = model_of(stretched, "hf", "sto-3g", "coarse", Precision::mixed);
    const Machine here = machine();
    Timings timings;
    const auto [hamiltonian, first] = ExchangeRange().solve(here, model, unchecked(1e-8), timings, nullptr);
    NearbyOrbitals orbitals = occupied_orbitals(*hamiltonian, first);
    orbitals.delicate = true;
    const ExchangeRange::Solved again =
        ExchangeRange().solve(here, purifying(model, DensitySolverChoice::sparse), unchecked(1e-8), timings, &orbitals);
    EXPECT_TRUE(again.state.converged);
    EXPECT_NEAR(again.state.energy, first.energy, 1e-8);
}

TEST_P(WithoutOrbitals, TheStabilityCheckHasAllOfExactExchange) {
    Molecule molecule = diatomic(6, 6, 1.25);
    molecule.atoms.push_back({2, {50, 0, 0}});
    const KohnShamModel model = model_of(molecule, "hf", "6-31g", "coarse", Precision::mixed);
    const Machine here = machine();
    Timings timings;
    const auto [solved, state] =
        ExchangeRange().solve(here, purifying(model, DensitySolverChoice::sparse), {}, timings, nullptr);
    EXPECT_TRUE(solved->pairs().layout().is_whole());
    EXPECT_GT(state.saddle_points, 0);
    EXPECT_NEAR(state.energy, solve(here, model).energy, 1e-7);
}

TEST_P(WithoutOrbitals, NoGapAndLinearDependenceLeadToDiagonalisation) {
    // A square of hydrogen atoms has two levels for its second pair of electrons.
    const KohnShamModel square =
        tight(in_angstrom({{1, {0, 0, 0}}, {1, {1.2, 0, 0}}, {1, {0, 1.2, 0}}, {1, {1.2, 1.2, 0}}}), "pbe");
    KohnShamModel dependent = tight(water(), "hf");
    dependent.overlap_cut = 0.1;
    for (const KohnShamModel& model : {square, dependent}) {
        const Solution asked = solve(machine(), purifying(model, DensitySolverChoice::sparse)),
                       usual = solve(machine(), model);
        EXPECT_TRUE(asked.converged);
        EXPECT_GT(asked.diagonalisations, 0);
        EXPECT_NEAR(asked.energy, usual.energy, 1e-9);
    }
}

TEST_P(WithoutOrbitals, WhereTheyDoNotFitNoGapIsAnErrorAndAnUncheckedStateSaysSo) {
    const Machine small = without_dense(machine());
    const KohnShamModel square =
        tight(in_angstrom({{1, {0, 0, 0}}, {1, {1.2, 0, 0}}, {1, {0, 1.2, 0}}, {1, {1.2, 1.2, 0}}}), "pbe");
    EXPECT_THAT([&] { solve(small, square); },
                testing::ThrowsMessage<MachineError>(testing::HasSubstr("gap has closed")));
    for (const KohnShamModel& model : {tight(water_cation(), "hf"), tight(diatomic(7, 7, 1.9), "hf")}) {
        const Solution solution = solve(small, model);
        EXPECT_TRUE(solution.converged);
        EXPECT_EQ(solution.stability.value().verdict, Stability::Verdict::undecided);
    }
}

TEST_P(WithoutOrbitals, AClosedShellIsCheckedForStabilityOnlyIfItGivesCause) {
    const auto sparse = [](const Molecule& molecule, const std::string& method) {
        return purifying(model_of(molecule, method, "6-31g", "40,110"), DensitySolverChoice::sparse);
    };
    for (const Molecule& molecule : {waters(12, 5.5), diatomic(7, 7, 1.1), diatomic(6, 8, 1.13)}) {
        for (const std::string method : {"hf", "b3lyp"})
            EXPECT_FALSE(solve(machine(), sparse(molecule, method)).stability) << method;
    }
    std::mt19937 random(5);
    for (int i = 0; i < 12; ++i) {
        const auto [first, second] = std::array<std::pair<int, int>, 4>{{{6, 6}, {7, 7}, {5, 7}, {6, 8}}}[i % 4];
        Molecule molecule = diatomic(first, second, std::uniform_real_distribution(1.1, 2.0)(random));
        if (i == 1) {  // among spectators, in several blocks
            for (const Atom& atom : waters(10, 5.5).atoms)
                molecule.atoms.push_back({atom.element, atom.position + Vec3{12, 12, 12}});
        }
        const KohnShamModel model = sparse(molecule, "hf");
        EXPECT_NEAR(solve(machine(), model).energy,
                    solve(machine(), model, {.stability = StabilityCheck::always}).energy, 1e-6)
            << i;
    }
}

/// Stops an SCF after some builds, and keeps what a checkpoint would.
struct Interruption final : ScfWatch {
    bool must_stop() override { return --builds_left < 0; }
    bool wants_orbitals(bool last) override { return last; }
    void keep(NearbyOrbitals orbitals) override { kept = std::move(orbitals); }

    int builds_left = 6;
    NearbyOrbitals kept;
};

TEST_P(WithoutOrbitals, AStoppedOrAFinishedScfIsTakenUpAgain) {
    const Machine here = without_dense(machine());
    const KohnShamModel model = tight(water_cation(), "hf");
    Timings timings;
    const auto run = [&](ScfWatch* watch, const NearbyOrbitals* from) {
        Hamiltonian hamiltonian(here, model, timings);
        ScfSettings settings = unchecked();
        settings.watch = watch;
        const ScfResult state = run_scf(hamiltonian, settings, {}, {from});
        EXPECT_EQ(state.converged, watch == nullptr);
        EXPECT_TRUE(state.orbitals.empty());
        return std::tuple(state.energy, state.cycles, occupied_orbitals(hamiltonian, state));
    };
    const auto [energy, cycles, finished] = run(nullptr, nullptr);
    Interruption interruption;
    run(&interruption, nullptr);
    const auto resumed = run(nullptr, &interruption.kept), repeated = run(nullptr, &finished);
    EXPECT_NEAR(std::get<0>(resumed), energy, 1e-10);
    EXPECT_EQ(std::get<1>(resumed), cycles - 7);
    EXPECT_NEAR(std::get<0>(repeated), energy, 1e-10);
    EXPECT_LE(std::get<1>(repeated), 3);
}

/// The cycles of an SCF that is stopped after each `builds` of them, and taken up again.
std::vector<Cycle> cycles_in_pieces(const Machine& machine, const KohnShamModel& model, int builds,
                                    const std::function<void(ScfHistory&)>& alter = {}) {
    std::vector<Cycle> cycles;
    const auto report = [&](const Cycle& cycle) { cycles.push_back(cycle); };
    for (std::optional<NearbyOrbitals> from; cycles.size() < 100;) {
        Timings timings;
        Hamiltonian hamiltonian(machine, model, timings);
        Interruption interruption;
        interruption.builds_left = builds - 1;
        ScfSettings settings = unchecked(model.accuracy.convergence);
        settings.watch = &interruption;
        if (run_scf(hamiltonian, settings, report, {from ? &*from : nullptr}).converged) break;
        ScfHistory history = *interruption.kept.history;
        if (alter) alter(history);
        from = std::move(interruption.kept);
        from->history = std::make_shared<ScfHistory>(std::move(history));
    }
    return cycles;
}

/// In the cycles whose gradient is over `least`.
void expect_same_course(const std::vector<Cycle>& pieces, const std::vector<Cycle>& whole, double least) {
    EXPECT_NEAR(pieces.back().energy / whole.back().energy, 1, 1e-10);
    for (std::size_t i = 1; i < whole.size() && whole[i].gradient_norm > least; ++i) {
        const Cycle& cycle = pieces.at(i);
        EXPECT_EQ(std::tie(cycle.step, cycle.smeared, cycle.rough),
                  std::tie(whole[i].step, whole[i].smeared, whole[i].rough))
            << i;
        EXPECT_NEAR(cycle.gradient_norm.value() / whole[i].gradient_norm.value(), 1, 0.1) << i;
    }
}

TEST_P(WithoutOrbitals, AnScfThatIsStoppedInEveryCycleTakesTheSameCycles) {
    const Machine here = without_dense(machine());
    const KohnShamModel model = tight(water_cation(), "hf");
    const std::vector<Cycle> pieces = cycles_in_pieces(here, model, 1), whole = cycles_in_pieces(here, model, 100);
    EXPECT_EQ(pieces.size(), whole.size());
    expect_same_course(pieces, whole, 1e-5);
}

// In mixed precision, a restart's first energies are off by more than the convergence.
TEST_P(WithoutOrbitals, AStopInTheLastCyclesLosesNone) {
    const Machine here = without_dense(machine());
    const KohnShamModel model = model_of(waters(6, 5.5), "pbe", "6-31g", "coarse");
    const int whole = int(cycles_in_pieces(here, model, 100).size());
    for (const int stop : {whole - 2, whole - 1}) EXPECT_EQ(cycles_in_pieces(here, model, stop).size(), whole) << stop;
}

// A diatomic has so few directions that DIIS ends with leaps, which are beyond the three digits of a history.
TEST_P(WithoutOrbitals, AStopKeepsTheCourseOfSmearingAndEdiis) {
    const Machine here = without_dense(machine());
    const KohnShamModel ionic = tight(diatomic(3, 9, 2.5), "pbe"), stretched = tight(diatomic(7, 7, 2.2), "pbe");
    const std::vector<Cycle> climbing = cycles_in_pieces(here, ionic, 100),
                             cooling = cycles_in_pieces(here, stretched, 100);
    EXPECT_GT(std::ranges::count(climbing, Cycle::Step::ediis, &Cycle::step), 0);
    EXPECT_GT(std::ranges::count(cooling, true, &Cycle::smeared), 1);
    expect_same_course(cycles_in_pieces(here, ionic, 1), climbing, 1e-3);
    expect_same_course(cycles_in_pieces(here, stretched, 1), cooling, 5e-4);
}

TEST_P(WithoutOrbitals, AStoppedScfWhoseErrorsAreFoldedTakesTheSameCycles) {
    const Machine here = without_dense(machine());
    const KohnShamModel model = model_of(waters(48, 5.5), "pbe", "6-31g", "20,50");
    const auto check = [](const ScfHistory& history) { EXPECT_GT(history.error_blocks * block_elements, folded_size); };
    const std::vector<Cycle> pieces = cycles_in_pieces(here, model, 4, check),
                             whole = cycles_in_pieces(here, model, 100);
    EXPECT_EQ(pieces.size(), whole.size());
    expect_same_course(pieces, whole, 1e-4);
}

TEST_P(WithoutOrbitals, AStoppedScfKeepsTheRangeOfExchangeThatItHasReached) {
    const Machine here = without_dense(machine());
    const KohnShamModel model = model_of(hydrogen_chain(), "hf", "sto-3g", "coarse", Precision::mixed);
    const auto cycles = [&](ScfWatch* watch, const NearbyOrbitals* from) {
        ScfSettings settings = unchecked(1e-8);
        settings.watch = watch;
        Timings timings;
        return ExchangeRange().solve(here, model, settings, timings, from).state.cycles;
    };
    Interruption interruption;
    interruption.builds_left = 5;
    const int before = cycles(&interruption, nullptr);
    ASSERT_GT(interruption.kept.history->exchange_range, 40);
    EXPECT_EQ(before + cycles(nullptr, &interruption.kept), cycles(nullptr, nullptr));
}

TEST_P(WithoutOrbitals, AHistoryInAnotherLayoutGivesWayToTheDensity) {
    const Machine here = without_dense(machine());
    const KohnShamModel model = tight(water(), "hf");
    const double energy = solve(here, model, unchecked()).energy;
    for (const auto& alter : std::vector<std::function<void(ScfHistory&)>>{
             [](ScfHistory& history) { history.subspaces[0].next_fock = shortened(history.subspaces[0].next_fock); },
             [](ScfHistory& history) { history.subspaces[0].entries[0].error.pop_back(); },
             [](ScfHistory& history) { ++history.error_blocks; }}) {
        const std::vector<Cycle> cycles = cycles_in_pieces(here, model, 8, alter);
        EXPECT_EQ(cycles.at(8).step, Cycle::Step::guess);
        EXPECT_NEAR(cycles.back().energy, energy, 1e-10);
    }
}

TEST_P(WithoutOrbitals, FoldedErrorsKeepTheirProductsAndRoundedVectorsThreeDigits) {
    std::mt19937 random(3);
    const Blocking blocking(MatrixDistribution::alone(backend()), std::vector<Vec3>(std::size_t{17} * block_order));
    const BlockPattern all = blocking.whole_pattern();
    const ErrorFolding folding(blocking, all);
    std::vector<double> x(all.lower.size() * block_elements), y(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {  // over ten decades, as in a packed matrix
        const double size = 1e-6 * std::pow(10, -std::uniform_real_distribution(0.0, 10.0)(random));
        x[i] = size * std::normal_distribution(0.0, 1.0)(random);
        y[i] = x[i] / 2 + size * std::normal_distribution(0.0, 1.0)(random);
    }
    Backend& memory = backend();
    const Buffer<double> a(memory, x), b(memory, y), folded_a = folding.folded(a);
    const double square = memory.dot(a, a);
    EXPECT_NEAR(memory.dot(folded_a, folded_a), square, 0.02 * square);
    EXPECT_NEAR(memory.dot(folded_a, folding.folded(b)), memory.dot(a, b), 0.02 * square);

    const SingleRank alone;
    const PackedLayout layout(memory, std::vector<int>(x.size()));
    const PackedBands bands(alone, layout, 100'003);
    const RoundedVector rounded = RoundedVector::of(memory, bands, a, {});
    const Buffer<double> error = memory.difference(rounded.in(memory, bands), a);
    EXPECT_LT(std::sqrt(memory.dot(error, error) / square), 1e-3);
    EXPECT_LT(rounded.halves.size(), x.size() / 2);
    const Buffer<double> zeros = Buffer<double>::zeros(memory, x.size());
    EXPECT_EQ(RoundedVector::of(memory, bands, zeros, {}).in(memory, bands).download(), zeros.download());
}

TEST_P(WithoutOrbitals, ASmallGapNewtonsMethodAndTheStabilityCheckGetTheirOrbitals) {
    KohnShamModel hydroxyl = tight(diatomic(8, 1, 0.97), "hf");  // the guess has two π levels for one electron
    hydroxyl.molecule.multiplicity = 2;
    for (const KohnShamModel& model : {hydroxyl, tight(water_cation(), "rohf"), tight(water_cation(), "hf")}) {
        const Solution purified = solve(machine(), purifying(model), {.stability = StabilityCheck::usual});
        EXPECT_TRUE(purified.converged);
        EXPECT_EQ(purified.stability.value().verdict, Stability::Verdict::minimum);
        EXPECT_NEAR(purified.energy, solve(machine(), model).energy, 1e-9);
    }
}

}  // namespace
}  // namespace hayate::support
