#include <map>

#include "backends.hpp"
#include "molecules.hpp"

namespace hayate::support {
namespace {

class Scf : public OnEachBackend {};
HAYATE_ON_EACH_BACKEND(Scf);

// PySCF 2.15, with basis sets from the Basis Set Exchange, on an unpruned (150,974) grid.
TEST_P(Scf, EnergiesAndDipolesMatchPySCF) {
    struct Case {
        Molecule molecule;
        std::string method, basis;
        double energy;
        Vec3 dipole;
    };
    const std::vector<Case> cases{
        {water(), "svwn5", "sto-3g", -74.732865094, {-0.0011769, 0.0063299, -0.6794849}},
        {water(), "blyp", "6-31g*", -76.387489760, {-0.0007123, 0.0200050, -0.7961878}},
        {water(), "pbe", "cc-pvtz", -76.372477666, {-0.0004894, 0.0218741, -0.7405188}},
        {water(), "gga_x_rpbe+gga_c_pbe_sol", "def2-svp", -76.404296304, {-0.0005911, 0.0205389, -0.7544477}},
        {in_angstrom({{8, {}}, {1, {0, 0, 0.97}}}, -1), "pw91", "def2-svpd", -75.728935715, {0, 0, 0.3408195}},
        {in_angstrom({{10, {}}}), "pbe", "cc-pvqz", -128.860302638, {}},
        {in_angstrom({{11, {}}}, 1), "blyp", "def2-tzvp", -162.081797883, {}},
        {in_angstrom({{30, {}}, {8, {0, 0, 1.7}}}), "pbe", "def2-svp", -1853.834333619, {0, 0, -1.9628075}}};
    for (const Case& c : cases) {
        SCOPED_TRACE(c.method + "/" + c.basis);
        KohnShamModel model = model_of(c.molecule, c.method, c.basis, "150,974");
        model.accuracy.convergence = 1e-10;
        const Solution solution = solve(machine(), model);
        EXPECT_TRUE(solution.converged);
        EXPECT_NEAR(solution.energy, c.energy, 1e-6);
        EXPECT_LT(norm(solution.properties.dipole - c.dipole), 1e-4);
        EXPECT_NEAR(solution.properties.grid_electrons.value(), c.molecule.electrons(), 1e-5);
    }
}

// PySCF 2.15, on an unpruned (99,590) grid.
TEST_P(Scf, HybridsAndMetaGgasMatchPySCF) {
    EXPECT_NEAR(solve(machine(), model_of(water(), "hf", "cc-pvtz", "fine")).energy, -76.056185079, 2e-8);
    const std::map<std::string, double> energies{
        {"b3lyp", -76.384480685},  {"b3lyp5", -76.347349049}, {"pbe0", -76.300478710},      {"tpss", -76.387793196},
        {"tpssh", -76.380047095},  {"r2scan", -76.342267575}, {"m06-l", -76.376727870},     {"m06", -76.350629371},
        {"m06-2x", -76.348316917}, {"mn15", -76.301376005},   {"cam-b3lyp", -76.354960041}, {"wb97x", -76.362655214},
        {"hse06", -76.307280879}};
    for (const auto& [method, energy] : energies)
        EXPECT_NEAR(solve(machine(), model_of(water(), method, "6-31g", "99,590")).energy, energy, 2e-6) << method;
}

TEST_P(Scf, MixedPrecisionAnywhereMatchesDoublePrecisionOnTheCpu) {
    Molecule molecule = waters(3, 5.2);
    const auto cpu = make_cpu_backend(SimdWidth::baseline);
    const auto lapack = make_lapack_eigensolver();
    const Machine here = machine();
    const double exact = solve({here.ranks, *cpu, here.reduction, *lapack, false},
                               model_of(molecule, "pbe", "def2-svp", "coarse", Precision::double_only))
                             .energy;
    for (const double shift : {0.0, 500 / angstrom_per_bohr}) {
        for (Atom& atom : molecule.atoms) atom.position = atom.position + shift * Vec3{0.6, -0.48, 0.64};
        const Solution in_double = solve(here, model_of(molecule, "pbe", "def2-svp", "coarse", Precision::double_only));
        const Solution mixed = solve(here, model_of(molecule, "pbe", "def2-svp", "coarse"));
        EXPECT_NEAR(in_double.energy, exact, 1e-8);
        EXPECT_NEAR(mixed.energy, exact, 1e-7);
        EXPECT_EQ(in_double.properties.flops.in_single, 0);
        EXPECT_GT(mixed.properties.whole_build_quartets.single_share(), 0.5);
    }
}

TEST_P(Scf, DistantMoleculesAddUp) {
    const Molecule atom{{{10, {}}}}, pair{{{10, {}}, {10, {4000.3, -10.1, 7.7}}}};
    EXPECT_NEAR(solve(machine(), model_of(pair, "pbe", "def2-svp", "fine")).energy,
                2 * solve(machine(), model_of(atom, "pbe", "def2-svp", "fine")).energy, 2e-8);
}

TEST_P(Scf, RotatingOrbitalsGivesTheSameEnergyWithFewerDiagonalisations) {
    const KohnShamModel model = model_of(waters(2, 5.2), "blyp", "6-31g", "coarse", Precision::double_only);
    const Solution rotated = solve(machine(true), model), diagonalised = solve(machine(false), model);
    EXPECT_NEAR(rotated.energy, diagonalised.energy, 1e-8);
    EXPECT_LT(2 * rotated.diagonalisations, diagonalised.diagonalisations);
}

TEST_P(Scf, TheModelPotentialChangesOnlyTheQuadrature) {
    KohnShamModel model = model_of(water(), "blyp", "6-31g*", "120,590");
    const double plain = solve(machine(), model).energy;
    model.model_potential = true;
    const double split = solve(machine(), model).energy;
    EXPECT_NEAR(split, plain, 1e-6);
    EXPECT_NE(split, plain);
}

TEST_P(Scf, RepeatedFunctionsAreProjectedOut) {
    KohnShamModel model = model_of(water(), "pbe", "6-31g", "coarse");
    const double plain = solve(machine(), model).energy;
    std::vector<Shell>& oxygen = model.basis_set.shells[8];
    oxygen.push_back(*std::ranges::find(oxygen, 1, &Shell::l));
    const Solution solution = solve(machine(), model);
    EXPECT_EQ(solution.dropped, 3);
    EXPECT_NEAR(solution.energy, plain, 1e-7);
}

TEST_P(Scf, AnIllConditionedBasisTightensTheThresholds) {
    std::vector<Atom> chain;
    for (int i = 0; i < 4; ++i) chain.insert(chain.end(), {{1, {0, 0, 1.74 * i}}, {1, {0, 0, 1.74 * i + 0.74}}});
    const Solution mixed = solve(machine(), model_of(in_angstrom(chain), "pbe", "aug-cc-pvdz", "coarse"));
    const Solution exact =
        solve(machine(), model_of(in_angstrom(chain), "pbe", "aug-cc-pvdz", "coarse", Precision::double_only));
    EXPECT_TRUE(mixed.converged);
    EXPECT_NEAR(mixed.energy, exact.energy, 2e-8);
    EXPECT_LT(mixed.properties.flops.single_share(), 0.5);
}

TEST_P(Scf, ConvergesTightlyInMixedPrecision) {
    KohnShamModel model = model_of(waters(2, 5.2), "pbe", "def2-svp", "coarse");
    model.accuracy.convergence = 1e-12;
    EXPECT_TRUE(solve(machine(), model).converged);
}

TEST_P(Scf, ABasisWithNoVirtualOrbitalWorks) {
    const Solution helium = solve(machine(), model_of({{{2, {}}}}, "svwn5", "sto-3g", "fine"));
    EXPECT_TRUE(helium.converged);
    EXPECT_NEAR(helium.properties.grid_electrons.value(), 2, 1e-8);
}

TEST(Accuracy, TightensDownToDoublePrecisionButKeepsTheUsersValues) {
    const Accuracy usual({}, 1e-2), poor({}, 5e-6), worst({}, 1e-8);
    EXPECT_LT(poor.change.skip, usual.change.skip);
    EXPECT_LT(poor.change.double_above, usual.change.double_above);
    EXPECT_EQ(poor.grid, Precision::double_only);
    EXPECT_EQ(worst.change.double_above, 0);

    EXPECT_EQ(Accuracy({}, 1e-2, 400).change.skip, usual.change.skip);
    EXPECT_DOUBLE_EQ(Accuracy({}, 1e-2, 1500).change.skip, usual.change.skip / 9);

    Accuracy stalled({Precision::mixed, 1e-8, 1e-9, {}}, 1);
    int steps = 0;
    while (stalled.tighten()) ++steps;
    EXPECT_EQ(steps, 2);
    EXPECT_EQ(stalled.change.skip, 1e-9);
    EXPECT_EQ(stalled.change.double_above, 0);
}

}  // namespace
}  // namespace hayate::support
