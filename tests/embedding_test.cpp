#include "backends.hpp"
#include "environment/point_field.hpp"
#include "input_support.hpp"
#include "io/structures/point_charges.hpp"
#include "slope.hpp"

namespace hayate::support {
namespace {

KohnShamModel embedded(KohnShamModel model, std::vector<PointCharge> charges) {
    model.point_charges = std::make_shared<std::vector<PointCharge>>(std::move(charges));
    return model;
}

const std::vector<PointCharge> two_charges = parse_point_charges("2.5 .2 -.4 -.8\n-2 1 1.5 .5\n", "");

using PointCharges = OnEachBackend;
HAYATE_ON_EACH_BACKEND(PointCharges);

// PySCF 2.15. A charge of 0 on a nucleus changes nothing.
TEST_P(PointCharges, GiveAnotherProgramsEnergyAndForces) {
    std::vector<PointCharge> charges = two_charges;
    charges.push_back({water().atoms[0].position, 0});
    const KohnShamModel model = embedded(model_of(water(), "hf", "6-31g", "fine"), charges);
    Timings timings;
    const Machine here = machine();
    Hamiltonian hamiltonian(here, model, timings);
    const ScfResult result = run_scf(hamiltonian, {1e-11});
    EXPECT_NEAR(result.energy, -75.993903796, 5e-8);
    const Vectors forces = hamiltonian.forces_on_charges(result.densities),
                  expected{{0.00139242, 0.00137225, -0.00792497}, {0.00539752, -0.00409218, -0.00118173}, {}};
    Vec3 net;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_LT(norm(forces.at(i) - expected[i]), 2e-7);
        net += forces[i];
    }
    for (const Vec3 slope : energy_gradient(hamiltonian, result, timings)) net -= slope;
    EXPECT_LT(norm(net), 1e-7);
}

TEST_P(PointCharges, HaveTheGradientOfTheirEnergy) {
    const KohnShamModel model =
        embedded(model_of(water_cation(), "hf", "6-31g*", "fine", Precision::double_only), two_charges);
    expect_slope(model.molecule, scf_energy(machine(), model), 1e-7, 1e-3, false);
}

// From within the molecule out to a thousand times its size, so that leaves of many sizes take part.
TEST_P(PointCharges, ComeThroughMultipolesAsTheyDoDirectly) {
    std::mt19937 random(5);
    std::normal_distribution<double> normal;
    std::vector<PointCharge> charges(400);
    for (double distance = 4; PointCharge & point : charges)
        point = {(distance *= 1.02) * unit({normal(random), normal(random), normal(random)}), normal(random)};
    const Molecule molecule = waters(2, 6);
    const Basis basis(molecule, basis_for(molecule, "6-31g*"));
    const CoulombContraction contraction(backend(), machine().reduction);
    const auto numbers = [&](CoulombChoice choice, double error) {
        const PairList pairs(backend(), basis, {}, choice);
        Embedding embedding({basis, pairs, contraction, choice}, machine().ranks, charges, {0, 0, error});
        const DensityMatrix density = pack_density(pairs, random_symmetric(basis.size(), 1, 5));
        Vectors slopes = embedding.forces(density);
        embedding.add_gradient(density, slopes);
        std::vector<double> all = dense(embedding.matrix());
        std::ranges::copy(components(slopes), std::back_inserter(all));
        return all;
    };
    const std::vector<double> direct = numbers(CoulombChoice::direct, 0);
    EXPECT_LT(largest_difference(numbers(CoulombChoice::fmm, 1e-8), direct), 1e-7);
    EXPECT_GT(largest_difference(numbers(CoulombChoice::fmm, 1e-2), direct), 1e-7);
}

// Two targets share a place, and so do two sources.
TEST(PointField, OfManyChargesAtManyPointsIsCoulombsSum) {
    std::mt19937 random(2);
    const auto any = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
    std::vector<PointCharge> targets(least_for_point_multipoles), sources(targets.size() + 9);
    for (PointCharge& point : targets) point = {70 * Vec3{any(), any(), any()}, any()};
    for (PointCharge& point : sources) point = {40 * Vec3{any(), any(), any()}, 4 + 4 * any()};
    targets[0] = targets[1];
    sources[0] = sources[1];
    const auto [potentials, slopes] = field_at(targets, sources, SingleRank());
    ASSERT_EQ(potentials.size(), targets.size());
    for (std::size_t i = 0; i < targets.size(); i += 17) {
        double potential = 0;
        Vec3 slope;
        for (const auto& [position, charge] : sources) {
            const Vec3 apart = targets[i].position - position;
            potential += charge / norm(apart);
            slope -= charge / std::pow(norm(apart), 3) * apart;
        }
        EXPECT_NEAR(potentials[i], potential, 1e-8);
        EXPECT_LT(norm(slopes[i] - slope), 1e-8);
    }
}

TEST(PointChargeFiles, ReadAsPeopleSaveThem) {
    const std::string saved =
        "\xef\xbb\xbf# x y z q\r\n2.5,0.2,\xe2\x88\x92"
        "0.4,-8D-1 ! O\r\n\r\n-2\t1\t1.5\t+.5";
    EXPECT_TRUE(std::ranges::equal(parse_point_charges(decode_text(saved, "a"), "a"), two_charges,
                                   [](const PointCharge& a, const PointCharge& b) {
                                       return norm(a.position - b.position) == 0 && a.charge == b.charge;
                                   }));
    for (const auto& [text, cause] : {std::pair("\n# none\n", "no point charges"),
                                      {"2\n1 0 0 5\n", "line 1: expected x, y, z and a charge"},
                                      {"0 0 0 1\n0 0 1\n", "line 2"},
                                      {"O 0 0 0 1", "expected x, y, z"},
                                      {"0,5 0,5 0,5 1", "expected x, y, z"},
                                      {"0 0 0 nan", "not a number"},
                                      {"0 1e9 0 1", "beyond"}})
        EXPECT_TRUE(refuses([own = text] { return parse_point_charges(own, "a"); }, cause));
}

}  // namespace
}  // namespace hayate::support
