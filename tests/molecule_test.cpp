#include "chem/molecule.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "chem/elements.hpp"
#include "core/text.hpp"
#include "input_support.hpp"

namespace hayate {
namespace {

Molecule right_angled_water(int charge = 0, int multiplicity = 1) {
    return {{{8, {0, 0, 0}}, {1, {3, 0, 0}}, {1, {0, 4, 0}}}, charge, multiplicity};
}

TEST(Elements, PeriodsEndInNobleGases) {
    for (const auto& [element, symbol] :
         {std::pair{2, "He"}, {10, "Ne"}, {18, "Ar"}, {36, "Kr"}, {54, "Xe"}, {86, "Rn"}, {118, "Og"}}) {
        EXPECT_EQ(element_symbol(element), symbol);
    }
    EXPECT_THROW(static_cast<void>(element_symbol(0)), std::out_of_range);
}

TEST(Elements, AreFoundInAnyCase) {
    for (int element = 1; element <= heaviest_element; ++element) {
        EXPECT_EQ(find_element(lower_case(element_symbol(element))), element);
    }
    EXPECT_EQ(find_element("CL"), 17);
    EXPECT_FALSE(find_element("Xx"));
    EXPECT_FALSE(find_element(""));
}

TEST(Molecule, CountsElectronsAndElements) {
    EXPECT_EQ(right_angled_water().electrons(), 10);
    EXPECT_EQ(right_angled_water(-2).electrons(), 12);
    EXPECT_EQ(right_angled_water().elements(), (std::vector{1, 8}));
}

TEST(Molecule, NucleiRepelByCoulombsLaw) {
    EXPECT_DOUBLE_EQ(right_angled_water().nuclear_repulsion(), 8.0 / 3 + 8.0 / 4 + 1.0 / 5);
}

TEST(Molecule, ManyNucleiWithGhostsAndCoresRepelPairByPair) {
    Molecule helix;
    for (int k = 0; k < 301; ++k)
        helix.atoms.push_back({3 + k % 7, {9 * std::cos(k), 9 * std::sin(k), 0.1 * k}, k % 11 == 0, k % 3});
    long double energy = 0;
    std::vector<Vec3> expected(helix.atoms.size()), found = expected;
    for (std::size_t a = 0; a < expected.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const Vec3 r = helix.atoms[a].position - helix.atoms[b].position;
            const double own = helix.atoms[a].charge() * helix.atoms[b].charge() / norm(r);
            energy += own;
            expected[a] -= own / squared_norm(r) * r;
            expected[b] += own / squared_norm(r) * r;
        }
    }
    EXPECT_NEAR(helix.nuclear_repulsion(found), double(energy), 1e-10);
    for (std::size_t a = 0; a < expected.size(); ++a) EXPECT_LT(norm(found[a] - expected[a]), 1e-12);
}

TEST(Molecule, RefusesImpossibleChargeAndMultiplicity) {
    const auto check = [](int charge, int multiplicity) {
        return [=] { check_electrons(right_angled_water(charge, multiplicity)); };
    };
    for (const auto& possible : {check(0, 1), check(0, 11), check(1, 2), check(9, 2), check(-2, 3)})
        EXPECT_NO_THROW(possible());
    EXPECT_TRUE(refuses(check(1, 1), "9 electrons: an odd number needs an even multiplicity"));
    EXPECT_TRUE(refuses(check(0, 2), "needs an odd multiplicity"));
    EXPECT_TRUE(refuses(check(0, 13), "at most 11"));
    EXPECT_TRUE(refuses(check(1, 0), "the least is 1"));
    EXPECT_TRUE(refuses(check(10, 1), "no electrons"));
    EXPECT_TRUE(refuses(check(std::numeric_limits<int>::min(), 1), "too many electrons"));
}

TEST(Molecule, FindsAClosePairExactlyWhenThereIsOne) {
    std::mt19937_64 random(2);
    std::uniform_real_distribution<double> uniform(-5, 5);
    for (int trial = 0; trial < 100; ++trial) {
        std::vector<Atom> atoms(40);
        for (Atom& atom : atoms) atom = {1, {uniform(random), uniform(random), uniform(random)}};
        double least = std::numeric_limits<double>::infinity();
        std::pair<std::size_t, std::size_t> closest;
        for (std::size_t b = 0; b < atoms.size(); ++b) {
            for (std::size_t a = 0; a < b; ++a) {
                const double distance = norm(atoms[a].position - atoms[b].position);
                if (distance < least) least = distance, closest = {a, b};
            }
        }
        ASSERT_EQ(find_close_pair(atoms, least * (1 + 1e-9)), closest);
        ASSERT_FALSE(find_close_pair(atoms, least * (1 - 1e-9)));
    }
}

}  // namespace
}  // namespace hayate
