// Each term's gradient against differences of its energy, at fixed densities, and whole gradients against the SCF's.
#include "backends.hpp"
#include "environment/core_integrals.hpp"
#include "fit_system.hpp"
#include "scf/solution.hpp"
#include "slope.hpp"
#include "xc_system.hpp"

namespace hayate::support {
namespace {

/// Four atoms with one shell each, and a seeded density.
struct FourShells {
    FourShells(std::array<int, 4> l, std::mt19937& random) {
        const bool spherical = random() % 2 == 0;
        std::uniform_real_distribution<double> place(-0.9, 0.9), exponent(0.4, 2.0);
        for (int i = 0; i < 4; ++i) {
            molecule.atoms.push_back({i + 1, {place(random), place(random), place(random)}});
            set.shells[i + 1] = {{l[i], spherical, {exponent(random)}, {1}}};
        }
        density = random_symmetric(Basis(molecule, set).size(), 1, random());
    }

    Molecule molecule;
    BasisSet set;
    std::vector<double> density;
};

class Gradient : public OnEachBackend {
protected:
    Energy one_electron(const FourShells& system, OneElectronOperator kind) {
        return [=, this](const Molecule& molecule, std::span<Vec3> gradient) {
            const PairList pairs(backend(), Basis(molecule, system.set), {});
            const DensityMatrix density = pack_density(pairs, system.density);
            if (!gradient.empty() && kind == OneElectronOperator::overlap)
                pairs.add_overlap_gradient(density, gradient);
            if (!gradient.empty() && kind == OneElectronOperator::kinetic)
                pairs.add_kinetic_gradient(density, gradient);
            return backend().dot(density, pairs.one_electron(kind));
        };
    }

    Energy electrostatic(const FourShells& system, bool of_nuclei) {
        return [=, this](const Molecule& molecule, std::span<Vec3> gradient) {
            const PairList pairs(backend(), Basis(molecule, system.set), {});
            const DensityMatrix density = pack_density(pairs, system.density);
            CoulombEngine engine(pairs, machine().reduction);
            if (!gradient.empty() && of_nuclei)
                engine.add_attraction_gradient(density, molecule.atoms, {0, 0}, gradient);
            if (!gradient.empty() && !of_nuclei)
                engine.add_coulomb_gradient(density, DensityMatrix::zeros(pairs.layout()), {0, 0}, {0, 0}, gradient);
            QuartetCount count;
            return of_nuclei ? backend().dot(density, engine.nuclear_attraction(molecule.atoms, 0))
                             : backend().dot(density, engine.coulomb_matrix(density, {0, 0}, count)) / 2;
        };
    }

    /// The gradient takes the thresholds, and the energy is in double precision.
    Energy exchange(const FourShells& system, ExactExchange form, CoulombThresholds thresholds) {
        return [=, this](const Molecule& molecule, std::span<Vec3> gradient) {
            const Basis basis(molecule, system.set);
            const PairList pairs(backend(), basis, {}, CoulombChoice::direct, KeptBlocks::all);
            const DensityMatrix density = pack_density(pairs, system.density);
            const ExchangeEngine engine(pairs, basis);
            if (!gradient.empty()) engine.add_gradient(std::span(&density, 1), form, thresholds, gradient);
            QuartetCount count;
            return backend().dot(density, engine.matrices(std::span(&density, 1), form, {0, 0}, count).front()) / 2;
        };
    }

    Energy scf(const KohnShamModel& model) { return scf_energy(machine(), model); }
};
HAYATE_ON_EACH_BACKEND(Gradient);

TEST_P(Gradient, OfTheOneElectronAndCoulombTermsForEveryPairOfShells) {
    std::mt19937 random(11);
    for (const std::array<int, 4> l :
         {std::array{0, 0, 1, 1}, {2, 2, 0, 1}, {3, 3, 2, 1}, {4, 4, 3, 0}, {0, 1, 2, 4}, {3, 0, 3, 0}}) {
        SCOPED_TRACE(::testing::PrintToString(l));
        const FourShells system(l, random);
        for (const auto kind : {OneElectronOperator::overlap, OneElectronOperator::kinetic})
            expect_slope(system.molecule, one_electron(system, kind), 1e-8);
        for (const bool of_nuclei : {true, false})
            expect_slope(system.molecule, electrostatic(system, of_nuclei), 1e-7);
    }
}

// Each set of shells meets in all its classes.
TEST_P(Gradient, OfExactExchangeForEveryClass) {
    std::mt19937 random(12);
    for (const std::array<int, 4> l :
         {std::array{0, 0, 1, 1}, {2, 2, 0, 1}, {3, 2, 1, 0}, {4, 2, 1, 0}, {4, 3, 2, 1}, {4, 3, 1, 0}, {4, 3, 2, 0}}) {
        SCOPED_TRACE(::testing::PrintToString(l));
        const FourShells system(l, random);
        expect_slope(system.molecule, exchange(system, {1, 0, 0}, {0, 0}), 1e-8);
        expect_slope(system.molecule, exchange(system, {0.2, 0.6, 0.4}, {0, 1e30}), 2e-5);
    }
}

TEST_P(Gradient, OfExactExchangeInGeneralAndLongContractions) {
    std::mt19937 random(13);
    FourShells system({0, 0, 0, 1}, random);
    system.set.shells[1] = {{0, true, {9.0, 2.0, 0.5}, {0.4, 0.7, 0.2}}, {0, true, {2.0, 0.5}, {-0.9, 1.1}}};
    system.set.shells[2] = {{2, true, {4.0, 1.5, 0.6}, {0.3, 0.6, 0.4}}, {2, true, {0.6}, {1}}};
    system.density = random_symmetric(Basis(system.molecule, system.set).size(), 1, random());
    expect_slope(system.molecule, exchange(system, {1, 0, 0}, {0, 0}), 1e-8);
    expect_slope(system.molecule, exchange(system, {0.2, 0.6, 0.4}, {0, 1e30}), 2e-5);
}

TEST_P(Gradient, OfBothFitsForEveryClassOfPairAndOfAuxiliaryShell) {
    std::mt19937 random(13);
    for (const std::array<int, 4> l : {std::array{0, 0, 1, 1}, {2, 2, 0, 1}, {3, 3, 2, 1}, {4, 4, 3, 0}}) {
        SCOPED_TRACE(::testing::PrintToString(l));
        FourShells system(l, random);
        system.density = random_density(Basis(system.molecule, system.set).size(), 3, random());
        BasisSet set;
        for (int shell = 0; shell <= max_auxiliary_l; ++shell)
            set.shells[1 + shell % 4].push_back({shell, true, {1.7, 0.9}, {0.4, 0.6}});
        for (const ExactExchange form : {ExactExchange(), coulomb_form, {0.2, 0.6, 0.4}}) {
            const auto energy = [&](const Molecule& molecule, std::span<Vec3> gradient) {
                const Machine here = machine();
                FitSystem fit(here, molecule, system.set, set, form);
                const DensityMatrix density = pack_density(fit.pairs, system.density);
                if (!gradient.empty()) fit.term->add_gradient({&density, 1}, gradient);
                return fit.build(density).energy;
            };
            expect_slope(system.molecule, energy, 1e-7);
        }
    }
}

TEST_P(Gradient, OfTwoCorePotentialsAndOfAWholeEnergyWithOne) {
    std::mt19937 random(14);
    FourShells system({2, 1, 4, 3}, random);
    for (Atom& atom : system.molecule.atoms) atom.position = 4 * atom.position;
    system.set.cores = {{1, basis_for({{{53, {}}}}, "lanl2dz").cores.at(53)},
                        {2, basis_for({{{46, {}}}}, "def2-svp").cores.at(46)}};
    const auto term = [&](const Molecule& molecule, std::span<Vec3> gradient) {
        const Basis basis(molecule, system.set);
        const PairList pairs(backend(), basis, {});
        const DensityMatrix density = pack_density(pairs, system.density);
        if (!gradient.empty()) add_core_potential_gradient(basis, pairs, machine().ranks, density, gradient);
        return backend().dot(density, core_potential_matrix(basis, pairs, machine().ranks));
    };
    expect_slope(system.molecule, term, 1e-8);
    const KohnShamModel model = model_of(diatomic(53, 1, 1.5), "hf", "lanl2dz", "fine", Precision::double_only);
    expect_slope(model.molecule, scf(model), 1e-6);
}

TEST_P(Gradient, OfWholeFittedEnergies) {
    for (const auto& [molecule, method, choice] : {std::tuple{water(), "pbe", FitChoice::j},
                                                   {water(), "hse06", FitChoice::jk},
                                                   {water_cation(), "hf", FitChoice::jk},
                                                   {water_cation(), "rohf", FitChoice::j}}) {
        SCOPED_TRACE(method);
        expect_slope(molecule,
                     scf(fitted(model_of(molecule, method, "6-31g", "30,50", Precision::double_only), choice)), 1e-6);
    }
}

TEST_P(Gradient, OfTheFunctionalWithItsWeightsInBothSpins) {
    const Molecule start = waters(2, 4.8);
    for (const auto& [method, spins, basis] :
         {std::tuple{"svwn5", 1, "6-31g*"}, {"blyp", 2, "sto-3g"}, {"tpss", 2, "6-31g"}, {"pbe", 1, "cc-pvqz"}}) {
        SCOPED_TRACE(method);
        const auto energy = [&, name = method, count = spins, set = basis_for(start, basis)](const Molecule& molecule,
                                                                                             std::span<Vec3> gradient) {
            const XcSystem system(backend(), molecule, set, "20,26");
            XcTerm term = system.term(name);
            const std::vector<DensityMatrix> densities = system.densities(count, 3);
            if (!gradient.empty()) term.add_gradient(densities, gradient);
            return system.evaluate(term, densities).energy;
        };
        expect_slope(start, energy, 1e-6, 3e-4);
    }
}

TEST_P(Gradient, OfWholeEnergiesOfEveryKindOfState) {
    const std::vector<std::pair<Molecule, std::string>> cases{{water(), "hf"},
                                                              {water(), "wb97x-d"},
                                                              {water_cation(), "hf"},
                                                              {water_cation(), "rohf"},
                                                              {water_cation(), "tpssh"},
                                                              {{diatomic(8, 1, 1).atoms, -1}, "pbe"},
                                                              {{diatomic(1, 1, 1).atoms, 1, 2}, "pbe0"}};
    for (const auto& [molecule, method] : cases) {
        SCOPED_TRACE(method);
        expect_slope(molecule, scf(model_of(molecule, method, "6-31g", "30,50", Precision::double_only)), 1e-6);
    }
}

TEST_P(Gradient, MixedPrecisionWithMultipolesMatchesDoublePrecisionWithout) {
    const Molecule molecule = waters(8, 5.5);
    KohnShamModel exact = model_of(molecule, "pbe0", "6-31g", "30,50", Precision::double_only), fast = exact;
    exact.coulomb = CoulombChoice::direct;
    fast.coulomb = CoulombChoice::fmm;
    fast.accuracy.precision = Precision::mixed;
    Timings timings;
    const Machine here = machine();
    Hamiltonian reference(here, exact, timings), hamiltonian(here, fast, timings);
    ASSERT_LT(hamiltonian.far_field().near_share, 0.8);
    const ScfResult result = run_scf(reference, {});
    const Vectors expected = energy_gradient(reference, result, timings),
                  found = energy_gradient(hamiltonian, result, timings);
    for (std::size_t atom = 0; atom < found.size(); ++atom) EXPECT_LT(norm(found[atom] - expected[atom]), 5e-7);
}

TEST_P(Gradient, NearbyOrbitalsGiveTheSameEnergyInFewerCycles) {
    for (const std::string method : {"b3lyp", "rohf"}) {
        KohnShamModel model = model_of(water_cation(), method, "6-31g", "30,50");
        Timings timings;
        const Machine here = machine();
        Hamiltonian before(here, model, timings);
        const NearbyOrbitals nearby = occupied_orbitals(before, run_scf(before, {}));
        model.molecule.atoms[1].position.y += 0.01;
        const Solution cold = solve(here, model);
        Hamiltonian after(here, model, timings);
        const ScfResult warm = run_scf(after, {}, {}, {&nearby});
        EXPECT_TRUE(warm.converged);
        EXPECT_NEAR(warm.energy, cold.energy, 2e-8);
        EXPECT_LT(warm.cycles, std::ssize(cold.cycles) - 1);
    }
}

TEST(GeometricGradient, OfTheNucleiAndOfEachDispersion) {
    const Molecule molecule = waters(3, 5.5);
    expect_slope(
        molecule, [](const Molecule& at, std::span<Vec3> gradient) { return at.nuclear_repulsion(gradient); }, 1e-8);
    const auto of = [](const Dispersion& dispersion) {
        return [=](const Molecule& at, std::span<Vec3> gradient) { return dispersion.energy(at, gradient); };
    };
    expect_slope(molecule, of(Dispersion(Functional("wb97x-d"))), 1e-10);
    for (const auto choice : {DispersionChoice::d3bj, DispersionChoice::d3zero, DispersionChoice::d4})
        expect_slope(molecule, of(Dispersion(Functional("blyp"), choice)), 1e-10);
}

// Two copies beyond every cutoff, with a ghost between them. They are enough atoms for threads, and for several groups.
TEST(GeometricGradient, OfDispersionInDistantCopiesIsThatOfOne) {
    const Molecule one = waters(50, 5.5);
    Molecule two = one;
    two.atoms.push_back({6, {1, 1, 1}, true});
    for (const Atom& atom : one.atoms) two.atoms.push_back({atom.element, atom.position + Vec3{0, 0, 1e5}});
    const Functional blyp("blyp");
    for (const Dispersion& dispersion :
         {Dispersion(Functional("wb97x-d")), Dispersion(blyp, DispersionChoice::d3bj),
          Dispersion(blyp, DispersionChoice::d3zero), Dispersion(blyp, DispersionChoice::d4)}) {
        std::vector<Vec3> expected(one.atoms.size()), found(two.atoms.size());
        EXPECT_NEAR(dispersion.energy(two, found), 2 * dispersion.energy(one, expected), 1e-10);
        EXPECT_EQ(norm(found[expected.size()]), 0);
        for (std::size_t atom = 0; atom < expected.size(); ++atom) {
            EXPECT_LT(norm(found[atom] - expected[atom]), 1e-10);
            EXPECT_LT(norm(found[expected.size() + 1 + atom] - expected[atom]), 1e-10);
        }
    }
}

}  // namespace
}  // namespace hayate::support
