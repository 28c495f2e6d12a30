// What the SCF does when DIIS alone is not enough. benchmarks/hard_cases.py has the hard molecules.
#include <deque>
#include <numeric>

#include "backends.hpp"
#include "molecules.hpp"
#include "scf/ediis.hpp"
#include "scf/smearing.hpp"

namespace hayate::support {
namespace {

class Convergence : public OnEachBackend {};
HAYATE_ON_EACH_BACKEND(Convergence);

TEST_P(Convergence, NewtonsMethodFindsWhatDiisFindsAndNeverClimbs) {
    for (const Molecule& molecule : {water(), water_cation()}) {
        for (const std::string method : {"hf", "pbe0"}) {
            const KohnShamModel model = model_of(molecule, method, "6-31g", "40,110");
            const Solution diis = solve(machine(), model), newton = solve(machine(), model, {.patience = 0});
            EXPECT_FALSE(diis.took(Cycle::Step::newton));
            EXPECT_TRUE(newton.took(Cycle::Step::newton));
            EXPECT_TRUE(newton.converged);
            EXPECT_NEAR(newton.energy, diis.energy, 2e-8) << method;
            for (const Cycle& cycle : newton.cycles)
                EXPECT_TRUE(cycle.step != Cycle::Step::newton || cycle.change < 1e-8);
        }
    }
}

TEST_P(Convergence, NoStageTakesMoreCyclesThanItMayOrClaimsTooMuch) {
    const KohnShamModel model = model_of(diatomic(7, 7, 2.2), "hf", "sto-3g", "fine");
    const Solution whole = solve(machine(), model, {.stability = StabilityCheck::always});
    ASSERT_TRUE(whole.converged && whole.took(Cycle::Step::downhill));
    for (int most = 1; most < std::ssize(whole.cycles) - 2; ++most) {
        const Solution cut = solve(machine(), model, {.max_cycles = most, .stability = StabilityCheck::always});
        EXPECT_LE(std::ssize(cut.cycles), most);
        EXPECT_TRUE(!cut.converged || std::abs(cut.energy - whole.energy) < 1e-7) << most;
    }
}

// With two orbitals g and u, turning both electrons by θ has the curvature 4 (ε_u - ε_g + 3K - J) at θ = 0, and turning
// the spins against each other by θ / √2 has 2 (ε_u - ε_g - K - J). Szabo and Ostlund, Modern Quantum Chemistry, give
// the levels and integrals in appendix D.
TEST_P(Convergence, TheCurvaturesOfMinimalHydrogenAreTheTextbooks) {
    constexpr double gap = 0.6703 + 0.5782, coulomb = 0.6636, exchange = 0.1813;
    const Molecule hydrogen{{{1, {}}, {1, {0, 0, 1.4}}}};
    const Solution solution =
        solve(machine(), model_of(hydrogen, "hf", "sto-3g", "fine"), {.stability = StabilityCheck::always});
    EXPECT_NEAR(solution.stability.value().curvature.value(), 4 * (gap + 3 * exchange - coulomb), 2e-3);
    EXPECT_NEAR(solution.spin_stability.value().curvature.value(), 2 * (gap - exchange - coulomb), 1e-3);
    EXPECT_EQ(solution.spin_stability.value().verdict, Stability::Verdict::minimum);
}

// The orbitals' signs change with the orientation, and the search's start with them.
TEST_P(Convergence, TheLeastCurvatureDoesNotDependOnTheOrientation) {
    Molecule molecule = water();
    std::vector<double> curvatures;
    for (int turn = 0; turn < 12; ++turn) {
        for (Atom& atom : molecule.atoms) {
            const auto [x, y, z] = atom.position;
            atom.position = {0.8 * y - 0.6 * z, 0.6 * y + 0.8 * z, x};
        }
        const Solution solution =
            solve(machine(), model_of(molecule, "hf", "6-31g", "fine"), {.stability = StabilityCheck::always});
        curvatures.push_back(solution.stability.value().curvature.value());
    }
    EXPECT_NEAR(std::ranges::max(curvatures) / std::ranges::min(curvatures), 1, 0.01);
}

TEST_P(Convergence, AnInstabilityIsFollowedDown) {
    KohnShamModel model = model_of(diatomic(1, 1, 2), "pbe0", "6-31g", "40,110");
    const Solution closed = solve(machine(), model, {.stability = StabilityCheck::always});
    EXPECT_EQ(closed.stability.value().verdict, Stability::Verdict::minimum);
    EXPECT_EQ(closed.spin_stability.value().verdict, Stability::Verdict::saddle);

    model.unrestricted = true;
    const Solution followed = solve(machine(), model, {.stability = StabilityCheck::always});
    EXPECT_TRUE(followed.took(Cycle::Step::downhill));
    EXPECT_EQ(followed.stability.value().verdict, Stability::Verdict::minimum);
    EXPECT_LT(followed.energy, closed.energy - 1e-3);
    model.mixed_guess = true;
    EXPECT_NEAR(followed.energy, solve(machine(), model).energy, 2e-8);
}

TEST_P(Convergence, SmearingEndsBeforeTheResult) {
    const Solution atom = solve(machine(), model_of({{{8, {}}}, 0, 3}, "pbe", "6-31g", "fine"));
    EXPECT_TRUE(atom.converged);
    EXPECT_TRUE(std::ranges::any_of(atom.cycles, &Cycle::smeared));
    EXPECT_FALSE(atom.cycles.back().smeared);
    EXPECT_NEAR(atom.properties.spin.value().s_squared, 2, 5e-3);
}

// For the energy ½ |D|², F is D.
TEST(Ediis, NoMixtureOfTheDensitiesIsLowerThanItsOwn) {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> uniform(0, 1);
    constexpr int depth = 4;
    Ediis ediis(depth);
    std::deque<Vec3> kept;
    const auto energy_of = [&](std::span<const double> weights) {
        Vec3 sum{};
        for (std::size_t i = 0; i < kept.size(); ++i) sum = sum + weights[i] * kept[i];
        return squared_norm(sum) / 2 / std::pow(std::reduce(weights.begin(), weights.end()), 2);
    };
    for (int cycle = 0; cycle < 20; ++cycle) {
        kept.push_back({uniform(random), uniform(random) - 0.5, uniform(random) - 0.5});
        if (kept.size() > depth) kept.pop_front();
        std::vector<double> products;
        for (const Vec3& fock : kept) products.push_back(dot(fock, kept.back()));
        ediis.add(products.back() / 2, 0, products);

        std::vector<double> weights = ediis.weights();
        EXPECT_GE(std::ranges::min(weights), 0);
        EXPECT_NEAR(std::reduce(weights.begin(), weights.end()), 1, 1e-12);
        const double least = energy_of(weights);
        for (int trial = 0; trial < 300; ++trial) {
            for (double& weight : weights) weight = std::pow(uniform(random), 3);
            ASSERT_GT(energy_of(weights), least - 1e-9);
        }
    }
}

TEST(Smearing, KeepsTheElectronsAndSharesThemAmongEqualLevels) {
    const Smeared halves = smear({{-1, 0.2, 0.2, 1}, 2}, 0.01);
    EXPECT_LT(largest_difference(halves.fillings, {1, 0.5, 0.5}), 1e-9);
    EXPECT_NEAR(halves.entropy_term, 0.01 * 2 * std::numbers::ln2, 1e-9);
    for (unsigned seed = 0; seed < 20; ++seed) {
        Levels levels{random_symmetric(4, 0.1, seed), 1 + int(seed % 15)};
        std::ranges::sort(levels.energies);
        const std::vector<double> fillings = smear(levels, 0.01).fillings;
        EXPECT_NEAR(std::reduce(fillings.begin(), fillings.end()), levels.occupied, 1e-9);
        EXPECT_TRUE(std::ranges::is_sorted(fillings, std::greater{}));
    }
}

}  // namespace
}  // namespace hayate::support
