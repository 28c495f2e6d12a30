#include <deque>

#include "backends.hpp"
#include "core/components.hpp"
#include "molecules.hpp"
#include "slope.hpp"

namespace hayate::support {
namespace {

class StandIns : public OnEachBackend {
protected:
    struct Run {
        ScfResult state;
        int cycles = 0, anchors = 0;
    };

    /// The Hamiltonian stays for as long as the state's matrices need it.
    Run solve(const KohnShamModel& model, int max_cycles = 100) {
        Hamiltonian& hamiltonian = hamiltonians_.emplace_back(machines_.emplace_back(machine()), model, timings);
        Run run;
        ScfSettings settings{.convergence = model.accuracy.convergence, .stability = StabilityCheck::never};
        settings.max_cycles = max_cycles;
        run.state = run_scf(hamiltonian, settings, [&](const Cycle& cycle) {
            ++run.cycles;
            run.anchors += int(cycle.anchored);
        });
        return run;
    }
    Hamiltonian& last() { return hamiltonians_.back(); }
    std::vector<double> gradient_of(ScfResult& state) {
        const std::vector<Vec3> gradient = energy_gradient(last(), state, timings);
        return {components(gradient).begin(), components(gradient).end()};
    }

    static KohnShamModel rough(KohnShamModel model) {
        model.rough_exchange_from = 0;
        model.accuracy.fast = true;
        return model;
    }

    Timings timings;

private:
    std::deque<Machine> machines_;
    std::deque<Hamiltonian> hamiltonians_;
};

TEST_P(StandIns, LeaveTheEnergyItsPartsAndTheGradientAsTheyAre) {
    for (const auto& [molecule, method] :
         {std::pair{water(), "hf"}, {water(), "pbe"}, {water_cation(), "cam-b3lyp"}, {water(), "wb97m-v"}}) {
        KohnShamModel model = model_of(molecule, method, "def2-svp", "coarse", Precision::mixed);
        model.accuracy.convergence = 1e-10;
        Run plain = solve(model);
        const std::vector<double> expected = gradient_of(plain.state);
        Run run = solve(rough(model));
        ASSERT_TRUE(run.state.converged);
        EXPECT_EQ(plain.anchors, 0);
        EXPECT_GE(run.anchors, 1) << method;
        EXPECT_LE(2 * run.anchors, run.cycles) << method;
        EXPECT_LE(run.cycles, plain.cycles + 2) << method;
        EXPECT_NEAR(run.state.energy, plain.state.energy, 5e-8) << method;
        ASSERT_EQ(run.state.energies.size(), plain.state.energies.size());
        for (std::size_t i = 0; i < run.state.energies.size(); ++i)
            EXPECT_NEAR(run.state.energies[i].value, plain.state.energies[i].value, 1e-4) << method;
        EXPECT_LT(largest_difference(gradient_of(run.state), expected), 3e-6) << method;
    }
}

// Halving a step from the anchor at least quarters the energy's error, and halves the matrix's.
TEST_P(StandIns, AreWrongOnlyInTheSecondOrderOfTheStepFromTheirAnchor) {
    KohnShamModel model = model_of(water(), "b3lyp", "def2-svp", "coarse", Precision::double_only);
    model.exchange_grid = GridChoice("30,110");
    const Run run = solve(model);
    const Machine on = machine();
    Hamiltonian hamiltonian(on, rough(model), timings);
    const DensityMatrix& atoms = hamiltonian.promolecule().density();
    const DensityMatrix solved(atoms.layout(), run.state.densities.front().Buffer::clone());
    const auto build = [&](double step, BuildKind kind) {
        DensityMatrix density = (1 - step) * solved;
        density.add(step, atoms);
        return hamiltonian.terms().build(std::span(&density, 1), timings, kind);
    };
    const Fock loose = build(0, BuildKind::rough), anchored = build(0, BuildKind::anchoring);
    EXPECT_NEAR(anchored.energy, run.state.energy, 1e-8);
    EXPECT_GT(std::abs(loose.energy - anchored.energy), 1e-6);
    EXPECT_LT(squared_norm(anchored.matrices[0] - loose.matrices[0] - anchored.jump[0]), 1e-20);
    const auto errors = [&](double step) {
        const Fock cheap = build(step, BuildKind::rough), fine = build(step, BuildKind::fine);
        return std::pair(cheap.energy - fine.energy, std::sqrt(squared_norm(cheap.matrices[0] - fine.matrices[0])));
    };
    const auto [near_energy, near_matrix] = errors(0.02);
    const auto [far_energy, far_matrix] = errors(0.04);
    EXPECT_GT(std::abs(far_energy / near_energy), 3.6);
    EXPECT_NEAR(far_matrix / near_matrix, 2, 0.2);
}

TEST_P(StandIns, AnScfThatIsCutShortReportsItsModelsOwnEnergy) {
    KohnShamModel model = model_of(water(), "pbe0", "def2-svp", "coarse", Precision::double_only);
    model.exchange_grid = GridChoice("30,110");
    const Run run = solve(rough(model), 3);
    EXPECT_EQ(run.anchors, 1);
    EXPECT_FALSE(run.state.converged);
    EXPECT_FALSE(last().terms().has_rough_builds());
    EXPECT_NEAR(run.state.energy, last().terms().build(run.state.densities, timings).energy, 1e-10);
}

HAYATE_ON_EACH_BACKEND(StandIns);

}  // namespace
}  // namespace hayate::support
