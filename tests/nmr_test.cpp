// Shielding tensors against those of PySCF 2.14's integrals. For them, a script differentiated the matrices of the
// functional, the surroundings and the ECP numerically, with complex London orbitals on a dense grid.
#include "backends.hpp"
#include "core/components.hpp"
#include "molecules.hpp"
#include "properties/shieldings.hpp"

namespace hayate::support {
namespace {

KohnShamModel nmr_model(const Molecule& molecule, const std::string& method, const std::string& basis = "6-31g") {
    KohnShamModel model = model_of(molecule, method, basis, "75,302");
    model.accuracy.convergence = 1e-10;
    return model;
}

class Shieldings : public OnEachBackend {
protected:
    std::vector<Vec3> tensors(const KohnShamModel& model) {
        const Machine on = machine();
        Timings timings;
        Hamiltonian hamiltonian(on, model, timings);
        return shieldings(hamiltonian, run_scf(hamiltonian, {model.accuracy.convergence}), {}, timings).value();
    }

    std::vector<double> isotropic(const KohnShamModel& model) {
        const std::vector<Vec3> rows = tensors(model);
        std::vector<double> means;
        for (std::size_t i = 0; i < rows.size(); i += 3)
            means.push_back((rows[i].x + rows[i + 1].y + rows[i + 2].z) / 3);
        return means;
    }
};
HAYATE_ON_EACH_BACKEND(Shieldings);

TEST_P(Shieldings, AProtonsWholeTensorInHartreeFock) {
    const std::vector<Vec3> rows = tensors(nmr_model(water(), "hf"));
    const std::span<const double> found = components(rows).subspan(9, 9);
    EXPECT_LT(largest_difference({found.begin(), found.end()},
                                 {25.4117, 0.7055, -0.4031, 0.7023, 38.9666, -7.8777, -0.3281, -6.4617, 31.7175}),
              1e-3);
}

TEST_P(Shieldings, OfAMetaGgaAndOfARangeSeparatedHybridWithVv10) {
    EXPECT_LT(largest_difference(isotropic(nmr_model(water(), "tpss")), {311.3241, 32.7213, 33.6111}), 0.01);
    EXPECT_LT(largest_difference(isotropic(nmr_model(water(), "wb97x-v")), {320.0485, 32.4734, 33.4169}), 0.01);
}

TEST_P(Shieldings, InASolventAndAmongPointCharges) {
    KohnShamModel solvated = nmr_model(water(), "hf"), embedded = solvated;
    solvated.continuum = {SolventModel::cpcm, 10};
    embedded.point_charges =
        std::make_shared<std::vector<PointCharge>>(std::vector<PointCharge>{{{9, 1, 0}, -2}, {{0, 9, 1}, 1.5}});
    EXPECT_LT(largest_difference(isotropic(solvated), {336.5281, 30.9997, 32.2312}), 0.01);
    EXPECT_LT(largest_difference(isotropic(embedded), {315.3271, 33.3575, 32.1974}), 0.01);
}

TEST_P(Shieldings, BesideAnEcpAndWithShellsUpToG) {
    EXPECT_NEAR(isotropic(nmr_model(in_angstrom({{53, {}}, {1, {0.5, 0.7, 1.35}}}), "hf", "def2-svp")).back(), 31.316,
                2e-3);
    KohnShamModel high = nmr_model(in_angstrom({{1, {}}, {9, {0.3, 0.4, 0.77}}}), "hf");
    for (const auto& [element, l, exponent] : {std::tuple{9, 3, 1.0}, {9, 4, 1.2}, {1, 2, 0.8}, {1, 4, 0.9}})
        high.basis_set.shells[element].push_back({l, true, {exponent}, {1}});
    EXPECT_LT(largest_difference(isotropic(high), {29.7977, 412.7084}), 0.005);
}

// A helium atom far away moves the origin of the phases too. With a fit and a coarse grid for exchange, the SCF's
// matrix is far from the exact one.
TEST_P(Shieldings, DoNotMoveWithTheMoleculeOrWithTheOrigin) {
    const auto rough = [](const Molecule& molecule) {
        KohnShamModel model = fitted(nmr_model(molecule, "pbe0", "def2-svp"), FitChoice::j);
        model.exchange_grid = GridChoice("30,86");
        return model;
    };
    const std::vector<double> at_rest = isotropic(rough(water()));
    EXPECT_LT(largest_difference(at_rest, isotropic(nmr_model(water(), "pbe0", "def2-svp"))), 0.1);
    Molecule moved = water();
    for (Atom& atom : moved.atoms) atom.position += {300, -500, 200};
    EXPECT_LT(largest_difference(isotropic(rough(moved)), at_rest), 0.002);
    moved.atoms.push_back({2, {380, -450, 160}});
    std::vector<double> with_helium = isotropic(rough(moved));
    with_helium.pop_back();
    EXPECT_LT(largest_difference(with_helium, at_rest), 0.005);
}

// Each patch has an origin of its own, or single precision would lose the products of two distant positions.
TEST_P(Shieldings, OfSeminumericalExchangeAreTheAnalyticOnesWhateverTheMoleculesExtent) {
    for (const std::string method : {"hf", "cam-b3lyp"}) {
        const std::vector<double> analytic = isotropic(nmr_model(water(), method, "def2-tzvp"));
        Molecule wide = water();
        wide.atoms.push_back({2, {900, -700, 800}});
        KohnShamModel model = nmr_model(wide, method, "def2-tzvp");
        model.accuracy = {Precision::mixed, 1e-12, {}, {}};  // what the SCF leaves counts times the extent too
        model.exchange_grid = GridChoice("75,302");
        std::vector<double> on_grid = isotropic(model);
        on_grid.pop_back();
        EXPECT_LT(largest_difference(on_grid, analytic), 0.005) << method;
    }
}

// Lamb's formula, α² ⟨1/r⟩ / 3, with Hartree and Fock's ⟨1/r⟩ = 1.6873 for each of helium's electrons.
TEST_P(Shieldings, OfHeliumIsLambs) {
    EXPECT_NEAR(isotropic(nmr_model({{{2, {1, 2, 3}}}}, "hf", "cc-pvqz")).front(),
                1e6 * fine_structure * fine_structure * 2 * 1.6873 / 3, 0.01);
}

}  // namespace
}  // namespace hayate::support
