// VV10's non-local correlation: its sum over pairs, its term, and whole calculations.
#include "backends.hpp"
#include "hamiltonian/vv10_term.hpp"
#include "slope.hpp"
#include "vv10_atoms.hpp"
#include "xc_system.hpp"

namespace hayate::support {
namespace {

using Coarsest = Vv10Sum::Coarsest;

class Vv10 : public OnEachBackend {};
HAYATE_ON_EACH_BACKEND(Vv10);

Vv10Term vv10_term(const XcSystem& system, Precision precision = Precision::double_only, bool with_proxies = true) {
    const auto alone = MatrixDistribution::alone(system.grid.backend());
    const Accuracy& accuracy = precision == Precision::mixed ? system.mixed : system.double_only;
    return {system.grid, alone, system.atoms, system.atoms.density(), {6, 0.01}, accuracy, with_proxies};
}

/// Some of its pairs of atoms are on each ramp, and some at each level.
Molecule far_waters() { return waters(4, 13.2); }

TEST_P(Vv10, ThePairSumIsThePapersFormula) {
    const std::vector<Vec3> atoms{{0, 0, 0}, {1, 2, -1}, {-3, 0.5, 2}};
    const std::vector<Index> counts{136, 0, 304};
    std::mt19937 random(1);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    std::vector<vv10::Site<double>> sites(440);
    for (auto& site : sites)
        site = {between(-2, 2), between(-2, 2), between(-2, 2), between(0, 1), between(0.1, 5), between(2, 20)};
    const auto place = [&](Index i) { return atoms[i < counts[0] ? 0 : 2] + Vec3{sites[i].x, sites[i].y, sites[i].z}; };
    const auto plain_sum = [&](Index i, double more_omega, double more_kappa) {
        double sum = 0;
        for (Index j = 0; j < std::ssize(sites); ++j) {
            const double r2 = squared_norm(place(i) - place(j));
            const double g = (sites[i].omega + more_omega) * r2 + sites[i].kappa + more_kappa;
            const double other = sites[j].omega * r2 + sites[j].kappa;
            sum -= 1.5 * sites[j].q / (g * other * (g + other));
        }
        return sum;
    };
    const Vv10Sum sum(MatrixDistribution::alone(backend()), atoms, counts, Coarsest::proxies);
    for (const auto& [precision, tolerance] : {std::pair(Precision::double_only, 1e-7), {Precision::mixed, 2e-6}}) {
        const std::vector<vv10::Potential> found = sum.potentials(Buffer(backend(), sites), precision).download();
        for (Index i = 0; i < std::ssize(sites); ++i) {
            constexpr double h = 1e-5;
            ASSERT_NEAR(found[i].value / plain_sum(i, 0, 0), 1, tolerance);
            ASSERT_NEAR(found[i].by_omega * 2 * h / (plain_sum(i, h, 0) - plain_sum(i, -h, 0)), 1, tolerance);
            ASSERT_NEAR(found[i].by_kappa * 2 * h / (plain_sum(i, 0, h) - plain_sum(i, 0, -h)), 1, tolerance);
        }
    }
}

// The distances are those at which the proxies first take all, and so are worst.
TEST_P(Vv10, ProxiesGiveTheAttractionOfFarMolecules) {
    for (const auto& [distance, tolerance] : {std::pair(14.5, 0.01), {30.5, 0.03}}) {
        const auto energy = [&](double apart, bool with_proxies) {
            const Molecule pair = waters(2, apart);
            const XcSystem system(backend(), pair, basis_for(pair, "6-31g"), "24,50");
            Vv10Term term = vv10_term(system, Precision::double_only, with_proxies);
            return system.evaluate(term, std::span(&system.atoms.density(), 1)).energy;
        };
        const double exact = energy(distance, false), attraction = exact - energy(1000, false);
        EXPECT_LT(std::abs(energy(distance, true) - exact), tolerance * -attraction);
    }
}

// One pair is their worst case, since the errors of many cancel. The first mesh's are largest on its ramp.
TEST_P(Vv10, MeshesGiveOneAtomsPotentialAtAnother) {
    const auto alone = MatrixDistribution::alone(backend());
    std::mt19937 random(1);
    std::normal_distribution normal;
    const auto somewhere = [&] { return Vec3{normal(random), normal(random), normal(random)}; };
    const auto felt_by_second = [&](Vec3 start, Vec3 apart, Coarsest coarsest) {
        Vv10Atoms atoms({start, start + apart});
        for (auto& site : std::span(atoms.sites).last(Vv10Atoms::points)) site.q = 0;
        const Vv10Sum sum(alone, atoms.positions, std::vector<Index>(2, Vv10Atoms::points), coarsest);
        return sum.potentials(Buffer(backend(), atoms.sites), Precision::mixed).download().back().value;
    };
    for (const double distance : {32, 45, 52, 60, 70, 90, 140, 200, 250, 300, 400, 600}) {
        const Vec3 start = 50 * somewhere(), direction = unit(somewhere()), apart = distance * direction;
        const double attraction = -felt_by_second(start, std::max(distance, 60.0) * direction, Coarsest::points);
        const double by_meshes = felt_by_second(start, apart, Coarsest::meshes);
        EXPECT_NEAR(by_meshes, felt_by_second(start, apart, Coarsest::proxies), 0.025 * attraction) << distance;
        if (distance > 60) {
            EXPECT_NEAR(by_meshes, -attraction, 0.04 * attraction) << distance;
        }
    }
}

TEST_P(Vv10, TheMeshesGradientIsTheirEnergysSlope) {
    const auto alone = MatrixDistribution::alone(backend());
    Vv10Atoms atoms({{0, 16, -3}, {30, -25, 21}});  // the first moves into other cells
    for (const double scale : {1, 4}) {
        atoms.positions[1] = scale * atoms.positions[1];
        const Vectors direction{{0.6, -0.3, 0.7}, {-0.2, 0.9, 0.4}};
        const auto across = [&](double step) {
            Vv10Atoms ahead = atoms, behind = atoms;
            for (int atom = 0; atom < 2; ++atom) {
                ahead.positions[atom] += step * direction[atom];
                behind.positions[atom] -= step * direction[atom];
            }
            return ahead.energy(alone, Coarsest::meshes) - behind.energy(alone, Coarsest::meshes);
        };
        const double step = 0.1 * scale, slope = (8 * across(step) - across(2 * step)) / (12 * step);
        Vectors gradient(2);
        std::ignore = atoms.energy(alone, Coarsest::meshes, gradient);
        EXPECT_NEAR((dot(gradient[0], direction[0]) + dot(gradient[1], direction[1])) / slope, 1, 1e-3) << scale;
    }
}

TEST_P(Vv10, TheWorkGrowsLinearly) {
    const auto counts = [&](int atoms) {
        Vectors line;
        for (int atom = 0; atom < atoms; ++atom) line.push_back({0, 0, 12.0 * atom});
        const Vv10Sum sum(MatrixDistribution::alone(backend()), line, std::vector<Index>(atoms, 8), Coarsest::meshes);
        return std::array{sum.pairs(), sum.looks()};
    };
    const std::array few = counts(500), many = counts(1000);
    for (int i = 0; i < 2; ++i) EXPECT_NEAR(std::log2(many[i] / few[i]), 1, 0.1);
}

TEST_P(Vv10, ThePotentialIsTheEnergysDerivativeAtEveryLevel) {
    const XcSystem system(backend(), far_waters(), basis_for(far_waters(), "6-31g"), "14,26");
    const DensityMatrix direction = system.density(2, 0.3) - system.density(3, 0);
    Vv10Term term = vv10_term(system);
    for (const int spins : {1, 2}) {
        const auto build_at = [&](double step) {
            std::vector<DensityMatrix> densities = system.densities(spins, 2);
            densities.back().add(step, direction);
            return system.evaluate(term, densities);
        };
        constexpr double h = 1e-4;
        EXPECT_NEAR((build_at(h).energy - build_at(-h).energy) / (2 * h),
                    backend().dot(build_at(0).matrices.back(), direction), 1e-10);
    }
}

TEST_P(Vv10, TheGradientIsTheEnergysSlope) {
    for (const Molecule& start : {waters(2, 4.8), far_waters()}) {
        for (const Precision precision : {Precision::double_only, Precision::mixed}) {
            const auto energy = [&, set = basis_for(start, "sto-3g")](const Molecule& molecule,
                                                                      std::span<Vec3> gradient) {
                const XcSystem system(backend(), molecule, set, "14,26");
                Vv10Term term = vv10_term(system, gradient.empty() ? Precision::double_only : precision);
                const std::vector<DensityMatrix> densities = system.densities(2, 3);
                if (!gradient.empty()) term.add_gradient(densities, gradient);
                return system.evaluate(term, densities).energy;
            };
            expect_slope(start, energy, precision == Precision::mixed ? 3e-8 : 1e-9, 3e-4);
        }
    }
}

// An atom is the hardest case, since all points of a shell round alike.
TEST_P(Vv10, SinglePrecisionLeavesLittleNoiseInTheEnergy) {
    const Molecule argon{{{18, {}}}};
    const XcSystem system(backend(), argon, basis_for(argon, "6-31g"), "coarse");
    Vv10Term mixed = vv10_term(system, Precision::mixed), exact = vv10_term(system);
    std::vector<double> errors;
    for (int build = 0; build < 8; ++build) {
        const DensityMatrix density = (1 + 1e-5 * build) * system.atoms.density();
        errors.push_back(system.evaluate(mixed, {&density, 1}).energy - system.evaluate(exact, {&density, 1}).energy);
    }
    const auto [least, most] = std::ranges::minmax(errors);
    EXPECT_LT(std::abs(most), 1e-8);
    EXPECT_LT(most - least, 1e-10);
}

TEST_P(Vv10, TheKernelIsTheMatrixsDerivative) {
    const XcSystem system(backend(), water(), basis_for(water(), "6-31g"), "20,26");
    Vv10Term exact = vv10_term(system);
    DensityBatch trials{2};
    for (const unsigned seed : {2U, 3U}) trials.matrices.push_back(system.density(seed, 0.1) - system.density(4, 0));
    const auto build_at = [&](double step) {
        std::vector<DensityMatrix> densities = system.densities(2, 1);
        for (int spin = 0; spin < 2; ++spin) densities[spin].add(step, trials.matrices[spin]);
        return system.evaluate(exact, densities);
    };
    constexpr double h = 1e-4;
    XcBuild slope = build_at(h);
    for (int spin = 0; spin < 2; ++spin) slope.matrices[spin].add(-1, build_at(-h).matrices[spin]);
    std::vector<double> expected = slope.download();
    for (double& element : expected) element /= 2 * h;
    EXPECT_GT(largest_difference(expected, std::vector<double>(expected.size())), 1e-4);
    for (const auto& [precision, tolerance] : {std::pair(Precision::double_only, 1e-9), {Precision::mixed, 1e-6}}) {
        Vv10Term term = vv10_term(system, precision);
        OperatorBatch responses{2};
        for (int spin = 0; spin < 2; ++spin) responses.matrices.push_back(OperatorMatrix::zeros(system.pairs.layout()));
        term.linearise(system.densities(2, 1), {1e-6})(trials, responses);
        EXPECT_LT(largest_difference(XcBuild{0, std::move(responses.matrices)}.download(), expected), tolerance);
    }
}

// By PySCF 2.15 on an unpruned (75,302) grid, with (60,302) for VV10.
TEST_P(Vv10, AnScfConvergesTightlyToPyscfsEnergy) {
    for (const auto& [molecule, method, energy] :
         {std::tuple(water(), "wb97m-v", -76.32502325), {water_cation(), "wb97x-v", -75.87429623}}) {
        KohnShamModel model = model_of(molecule, method, "def2-svp", "75,302");
        model.vv10_grid = GridChoice("35,86");
        model.accuracy.convergence = 1e-10;
        const Solution found = solve(machine(), model, {.stability = StabilityCheck::never});
        EXPECT_TRUE(found.converged);
        EXPECT_LT(found.cycles.size(), 16);
        EXPECT_NEAR(found.energy, energy, 5e-6);
    }
}

}  // namespace
}  // namespace hayate::support
