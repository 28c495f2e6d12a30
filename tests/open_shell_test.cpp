#include <numeric>
#include <random>

#include "backends.hpp"
#include "molecules.hpp"

namespace hayate::support {
namespace {

class OpenShell : public OnEachBackend {};
HAYATE_ON_EACH_BACKEND(OpenShell);

// PySCF 2.15, on an unpruned (99,590) grid.
TEST_P(OpenShell, TheWaterCationMatchesPySCF) {
    struct Case {
        std::string method;
        double energy, s_squared, on_oxygen;
    };
    const std::vector<Case> cases{
        {"hf", -75.561871795, 0.756341, 1.09396},   {"rohf", -75.557281578, 0.75, 0.98577},
        {"pbe", -75.817208418, 0.751982, 1.04410},  {"b3lyp", -75.901925791, 0.752297, 1.04788},
        {"tpss", -75.910963842, 0.752393, 1.04797}, {"wb97x", -75.882123153, 0.752586, 1.04214}};
    for (const Case& c : cases) {
        SCOPED_TRACE(c.method);
        KohnShamModel model = model_of(water_cation(), c.method, "def2-svp", "99,590");
        model.accuracy.convergence = 1e-10;
        const Solution solution = solve(machine(), model);
        const auto& [s_squared, populations] = solution.properties.spin.value();
        EXPECT_TRUE(solution.converged);
        EXPECT_NEAR(solution.energy, c.energy, 1e-6);
        EXPECT_NEAR(s_squared, c.s_squared, 1e-5);
        EXPECT_NEAR(populations.front(), c.on_oxygen, 1e-4);
        EXPECT_NEAR(std::reduce(populations.begin(), populations.end()), 1, 1e-9);
    }
}

TEST_P(OpenShell, UnrestrictedEqualsRestrictedForAClosedShell) {
    for (const std::string method : {"hf", "svwn5", "b3lyp", "tpssh", "cam-b3lyp"}) {
        KohnShamModel model = model_of(water(), method, "6-31g*", "40,110", Precision::double_only);
        const Solution restricted = solve(machine(), model);
        model.unrestricted = true;
        const Solution unrestricted = solve(machine(), model);
        EXPECT_NEAR(unrestricted.energy, restricted.energy, 1e-9) << method;
        EXPECT_LT(norm(unrestricted.properties.dipole - restricted.properties.dipole), 1e-6) << method;
        EXPECT_NEAR(unrestricted.properties.spin.value().s_squared, 0, 1e-9) << method;
    }
}

// Dunning, J. Chem. Phys. 90, 1007 (1989), gives the energy.
TEST_P(OpenShell, OneElectronDoesNotRepelItself) {
    for (const std::string method : {"hf", "rohf"}) {
        const Solution atom = solve(machine(), model_of({{{1, {}}}, 0, 2}, method, "cc-pvtz", "fine"));
        EXPECT_TRUE(atom.converged) << method;
        EXPECT_NEAR(atom.energy, -0.499810, 1e-6) << method;
        EXPECT_NEAR(atom.properties.spin.value().s_squared, 0.75, 1e-12) << method;
    }
}

TEST_P(OpenShell, AMixedGuessLetsHydrogenPartIntoAtoms) {
    const double atom = solve(machine(), model_of({{{1, {}}}, 0, 2}, "hf", "6-31g", "fine")).energy;
    KohnShamModel model = model_of(diatomic(1, 1, 7), "hf", "6-31g", "fine");
    model.mixed_guess = true;
    const Solution apart = solve(machine(), model);
    const auto& [s_squared, populations] = apart.properties.spin.value();
    EXPECT_NEAR(apart.energy, 2 * atom, 1e-7);
    EXPECT_NEAR(s_squared, 1, 1e-5);
    EXPECT_NEAR(populations.front() * populations.back(), -1, 1e-5);
}

// The π and π* levels are degenerate. The energy is PySCF 2.15's, after following its instabilities; a state with the
// two π bonds broken in opposite senses is a minimum too, 0.116 hartree higher.
TEST_P(OpenShell, AMixedGuessPartsNitrogenIntoQuartetsHoweverItLies) {
    std::mt19937 random(5);
    std::normal_distribution<double> normal;
    for (int trial = 0; trial < 8; ++trial) {
        const Vec3 axis = unit(Vec3{normal(random), normal(random), normal(random)});
        KohnShamModel model = model_of(in_angstrom({{7, {}}, {7, 2.2 * axis}}), "hf", "cc-pvdz", "fine");
        model.mixed_guess = true;
        const Solution apart = solve(machine(), model);
        EXPECT_NEAR(apart.energy, -108.774537, 1e-6) << trial;
        EXPECT_GT(apart.properties.spin.value().populations.front(), 2.5) << trial;
    }
}

TEST_P(OpenShell, AMixedGuessPartsTheSpinsOfALoneAtom) {
    KohnShamModel model = model_of({{{4, {}}}}, "hf", "6-31g", "fine");
    const double closed = solve(machine(), model).energy;
    model.mixed_guess = true;
    const Solution parted = solve(machine(), model);
    EXPECT_LT(parted.energy, closed - 1e-4);
    EXPECT_GT(parted.properties.spin.value().s_squared, 0.05);
}

TEST_P(OpenShell, AMixedGuessReturnsToAStableClosedShell) {
    KohnShamModel model = model_of(water(), "hf", "6-31g", "fine");
    const double closed = solve(machine(), model).energy;
    model.mixed_guess = true;
    EXPECT_NEAR(solve(machine(), model).energy, closed, 2e-8);
}

}  // namespace
}  // namespace hayate::support
