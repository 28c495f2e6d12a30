#include <numeric>

#include "backends.hpp"
#include "xc_system.hpp"

namespace hayate::support {
namespace {

using Layouts = OnEachBackend;
HAYATE_ON_EACH_BACKEND(Layouts);

/// Helium atoms along a rod of 4 by 4, in no order.
Molecule rod(int atoms) {
    Molecule molecule;
    for (int i = 0; i < atoms; ++i)
        molecule.atoms.push_back({2, 6 * Vec3{double(i % 4), double(i / 4 % 4), std::floor(i / 16.0)}});
    std::mt19937 random(1);
    std::ranges::shuffle(molecule.atoms, random);
    return molecule;
}

TEST_P(Layouts, PagesGiveEachKeptElementAPlaceOfItsOwnAndNoOtherAny) {
    const Molecule molecule = rod(PackedLayout::paged_from + 21);
    const Basis basis(molecule, basis_for(molecule, "6-31g"));
    const PairList pairs(backend(), basis, {}, CoulombChoice::direct, {20});
    const PackedIndex index = pairs.layout().on_host().index();
    const std::vector<Vec3> centres = basis.centres();
    Index next = 0, wrong = 0;
    for (int mu = 0; mu < basis.size(); ++mu) {
        for (int nu = 0; nu <= mu; ++nu) {
            const Index expected = norm(centres[mu] - centres[nu]) <= 20 ? next++ : -1;
            wrong += int(index(mu, nu) != expected) + int(index(nu, mu) != expected);
        }
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(pairs.layout().size(), next);
}

TEST_P(Layouts, TheIndexGrowsLinearly) {
    const auto entries = [&](int atoms) {
        const Molecule molecule = rod(atoms);
        const PairList pairs(backend(), Basis(molecule, basis_for(molecule, "sto-3g")), {});
        return std::array{double(pairs.layout().on_host().shifts.size()),
                          double(pairs.layout().on_host().page_of.size())};
    };
    const std::array few = entries(4096), many = entries(8192);
    for (int i = 0; i < 2; ++i) EXPECT_NEAR(std::log2(many[i] / few[i]), 1, 0.1);
}

// The atoms of a gas hardly touch, so each has the energy and the potential of one alone.
TEST_P(Layouts, TheGridFindsItsElementsThroughPages) {
    const auto for_each_atom = [&](int atoms) {
        Molecule molecule = rod(atoms);
        for (Atom& atom : molecule.atoms) atom.position = 3 * atom.position;
        const XcSystem system(backend(), molecule, basis_for(molecule, "6-31g"), "20,26");
        XcTerm term = system.term("pbe", Precision::mixed);
        const DensityMatrix density = 1.2 * system.atoms.density();
        const XcBuild build = system.evaluate(term, std::span(&density, 1));
        return std::array{build.energy / atoms, expectation(density, build.matrices.front()) / atoms};
    };
    const std::array many = for_each_atom(PackedLayout::paged_from), one = for_each_atom(1);
    for (int i = 0; i < 2; ++i) EXPECT_NEAR(many[i], one[i], 1e-6);
}

// A GPU stages large copies in pinned memory, once there have been enough of them.
TEST_P(Layouts, LargeBuffersComeBackAsTheyWent) {
    std::vector<int> values((10 << 20) + 12345);
    for (int turn = 0; turn < 15; ++turn) {
        std::iota(values.begin(), values.end(), turn);
        ASSERT_TRUE(Buffer(backend(), values).clone().download() == values) << turn;
    }
}

}  // namespace
}  // namespace hayate::support
