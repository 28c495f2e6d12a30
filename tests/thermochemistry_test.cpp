#include "geometry/thermochemistry.hpp"

#include <gtest/gtest.h>

#include "core/units.hpp"
#include "geometry/symmetry.hpp"
#include "io/structures/xyz.hpp"

namespace hayate {
namespace {

constexpr double joules = joule_per_mole_per_hartree;

Molecule from_lines(int atoms, const std::string& lines) {
    return parse_xyz_frames(std::to_string(atoms) + "\n\n" + lines, "test").front().molecule;
}

Thermochemistry gas_of(const Molecule& molecule, const std::vector<double>& wavenumbers, Conditions conditions = {}) {
    std::vector<Vibration> modes;
    for (const double wavenumber : wavenumbers) modes.push_back({wavenumber, 1, 0, {}});
    return thermochemistry(Inertia(molecule.positions(), molecule.masses()), modes,
                           symmetry_number(molecule.positions(), molecule.masses()), molecule.multiplicity, conditions);
}

const std::string water = "O 0 0 0.1173\nH 0 0.7572 -0.4692\nH 0 -0.7572 -0.4692\n";

// PySCF 2.15's hessian.thermo, with the same masses, geometry and frequencies.
TEST(Thermochemistry, OfWaterMatchesPySCF) {
    const Thermochemistry gas = gas_of(from_lines(3, water), {1595, 3657, 3756}, {350, 2});
    EXPECT_NEAR(gas.zero_point, 0.020521734, 1e-8);
    EXPECT_NEAR(gas.enthalpy, 0.024965615, 1e-8);
    EXPECT_NEAR(gas.gibbs, -0.000120445, 1e-8);
    EXPECT_NEAR(gas.heat_capacity, 1.286155e-05, 1e-11);
}

// CODATA's key values at 298.15 K and 1 bar. Argon's and oxygen's mixes of isotopes, and oxygen's anharmonicity, are
// within the tolerance.
TEST(Thermochemistry, OfAnAtomAndALinearTripletMatchCodata) {
    const Conditions bar{298.15, 1 / 1.01325};
    EXPECT_NEAR(joules * gas_of(from_lines(1, "Ar 0 0 0"), {}, bar).entropy, 154.846, 0.01);
    Molecule oxygen = from_lines(2, "O 0 0 0\nO 0 0 1.2107");
    oxygen.multiplicity = 3;
    EXPECT_NEAR(joules * gas_of(oxygen, {1556}, bar).entropy, 205.152, 0.05);
}

TEST(Thermochemistry, OneMolarCostsTheKnownGibbsEnergy) {
    const Molecule molecule = from_lines(3, water);
    const double cost =
        gas_of(molecule, {}, {298.15, Conditions().pressure_of_one_molar()}).gibbs - gas_of(molecule, {}).gibbs;
    EXPECT_NEAR(kcal_per_mole_per_hartree * cost, 1.894, 1e-3);
}

TEST(Thermochemistry, AQuasiHarmonicModeIsHalfAFreeRotorAtAHundredWavenumbers) {
    const Molecule molecule = from_lines(3, water);
    const auto entropy = [&](double wavenumber, bool quasi) {
        return joules *
               (gas_of(molecule, {-500, wavenumber}, {298.15, 1, quasi, 0}).entropy - gas_of(molecule, {}).entropy);
    };
    EXPECT_NEAR(entropy(100, true), (entropy(100, false) + 11.9441) / 2, 1e-3);
    EXPECT_NEAR(entropy(1000, true), entropy(1000, false), 1e-3);
    EXPECT_NEAR(entropy(1e-6, true), entropy(1e-8, true), 0.1);
}

TEST(Thermochemistry, TheFreeEnergyDoesNotJumpAsASoftModeChangesSign) {
    const Molecule molecule = from_lines(3, water);
    for (const bool quasi : {false, true}) {
        const auto gibbs = [&](double wavenumber) {
            return kcal_per_mole_per_hartree * gas_of(molecule, {wavenumber}, {298.15, 1, quasi}).gibbs;
        };
        for (int wavenumber = -45; wavenumber < 100; ++wavenumber)
            EXPECT_NEAR(gibbs(wavenumber), gibbs(wavenumber + 1), 0.02) << wavenumber;
        EXPECT_NEAR(gibbs(-28), gibbs(18), 0.03);
    }
    const Conditions no_floor{.frequency_floor = 0};
    EXPECT_EQ(gas_of(molecule, {-28}, no_floor).gibbs, gas_of(molecule, {}).gibbs);
    EXPECT_EQ(gas_of(molecule, {36}, no_floor).gibbs, gas_of(molecule, {36}).gibbs);
}

TEST(Symmetry, FindsEveryOperationOfAPointGroup) {
    const std::tuple<int, std::string, std::size_t> cases[] = {
        {3, water, 4},
        {4, "N 0 0 0\nH 1 0 0\nH -0.5 0.866 0\nH -0.5 -0.866 0", 12},
        {4, "N 0 0 0.4\nH 1 0 0\nH -0.5 0.866 0\nH -0.5 -0.866 0", 6},
        {5, "C 0 0 0\nH 0.63 0.63 0.63\nH -0.63 -0.63 0.63\nH -0.63 0.63 -0.63\nH 0.63 -0.63 -0.63", 24},
        {5, "C 0 0 0\nH 0.63 0.63 0.63\nF -0.8 -0.8 0.8\nCl -1 1 -1\nBr 1.1 -1.1 -1.1", 1}};
    for (const auto& [atoms, lines, order] : cases) {
        const Molecule molecule = from_lines(atoms, lines);
        EXPECT_EQ(symmetry_operations(molecule.positions(), molecule.masses(), 0.01).size(), order) << lines;
    }
}

TEST(Symmetry, CountsTheRotations) {
    std::string benzene;
    for (int i = 0; i < 12; ++i) {
        const double radius = i < 6 ? 1.39 : 2.48;
        benzene += (i < 6 ? "C " : "H ") + std::to_string(radius * std::cos(i * pi / 3)) + " " +
                   std::to_string(radius * std::sin(i * pi / 3)) + " 0\n";
    }
    const std::string methyl = "C 0 0 0\nH 0.63 0.63 0.63\nH -0.63 -0.63 0.63\nH -0.63 0.63 -0.63\n";
    const std::tuple<int, std::string, int> cases[] = {
        {3, water, 2},
        {3, "O 0 0 0.1173\nH 0 0.7572 -0.4692\nD 0 -0.7572 -0.4692", 1},
        {3, "O 0 0 0.1173\nH 0 0.8 -0.5\nH 0 -0.7572 -0.4692", 1},
        {3, "C 0 0 0\nO 0 0 1.16\nO 0 0.001 -1.16", 2},
        {3, "C 0 0 0\nH 0 0 1.06\nN 0 0 -1.16", 1},
        {5, methyl + "H 0.632 -0.63 -0.63", 12},
        {5, methyl + "F 0.8 -0.8 -0.8", 3},
        {12, benzene, 12},
        {7, "S 0 0 0\nF 1.56 0 0\nF -1.56 0 0\nF 0 1.56 0\nF 0 -1.56 0\nF 0 0 1.56\nF 0 0 -1.56", 24}};
    for (const auto& [atoms, lines, number] : cases) {
        const Molecule molecule = from_lines(atoms, lines);
        EXPECT_EQ(symmetry_number(molecule.positions(), molecule.masses()), number) << lines;
    }
}

// A spring between opposite charges, askew and away from the origin.
TEST(Vibrations, OfADiatomicAreTheTextbooks) {
    constexpr double stiffness = 0.5, charge = 0.3;
    const Molecule molecule = from_lines(2, "D 1 2 3\nF 1.4 2.5 3.6");
    const Positions at = molecule.positions();
    SecondDerivatives differences(at);
    for (int i = 0; i < std::ssize(differences.done); ++i) {
        const Vec3 r = displaced(at, i)[0] - displaced(at, i)[1];
        const Vec3 slope = stiffness * (norm(r) - norm(at[0] - at[1])) * unit(r);
        const std::vector gradient{slope, -slope};
        differences.record(i, components(gradient), charge * r);
    }
    const Sample centre{at, 0, {}};
    const auto modes = vibrations({centre, differences.hessian()}, molecule.masses(), differences.dipole_slopes);
    const double mass = 1 / (1 / 2.014102 + 1 / 18.998403);
    ASSERT_EQ(modes.size(), 1);
    EXPECT_NEAR(modes[0].wavenumber, 5140.487 * std::sqrt(stiffness / mass), 0.05);
    EXPECT_NEAR(modes[0].intensity, 42.2561 * std::pow(4.80320 * charge, 2) / mass, 1e-2);  // from debye per ångström
}

}  // namespace
}  // namespace hayate
