#include "core/components.hpp"
#include "distributions.hpp"
#include "molecules.hpp"

namespace hayate::support {
namespace {

class ModelsOverRanks : public OnEachDistribution {
protected:
    /// The energy, and then any gradient and polarizability.
    std::vector<double> numbers(const MatrixDistribution& ranks, const KohnShamModel& model) {
        const Machine machine{ranks.ranks, ranks.backend, ranks.reduction, eigensolver(), true, ranks};
        Timings timings;
        Hamiltonian hamiltonian(machine, model, timings);
        ScfResult state = run_scf(hamiltonian, {1e-11});
        EXPECT_TRUE(state.converged);
        std::vector<Vec3> gradient;
        if (!correlate(hamiltonian, state)) {
            gradient = energy_gradient(hamiltonian, state, timings);
            for (const Vec3 row : polarizability(hamiltonian, state))
                gradient.push_back(1e-3 * row);  // its error is of first order in the SCF's
        }
        std::vector all{state.energy};
        std::ranges::copy(components(gradient), std::back_inserter(all));
        return all;
    }
};
HAYATE_ON_EACH_DISTRIBUTION(ModelsOverRanks);

TEST_P(ModelsOverRanks, FitsGiveOneRanksEnergiesAndGradients) {
    KohnShamModel tiny = fitted(model_of(diatomic(1, 1, 0.8), "hf", "6-31g", "fine"), FitChoice::jk);
    tiny.fit->auxiliary.shells.at(1).resize(1);  // so that some ranks have no auxiliary function
    for (const KohnShamModel& model : {fitted(model_of(water_cation(), "hf", "6-31g", "fine"), FitChoice::jk), tiny,
                                       mp2_of(water_cation(), "6-31g")})
        EXPECT_LT(largest_difference(numbers(distribution(), model),
                                     numbers(MatrixDistribution::alone(distribution().backend), model)),
                  1e-7);
}

TEST_P(ModelsOverRanks, ARestrictedOpenShellHasOneRanksPolarizability) {
    KohnShamModel model = model_of(water_cation(), "b3lyp", "6-31g", "30,86", Precision::double_only);
    model.restricted = true;
    EXPECT_LT(largest_difference(numbers(distribution(), model),
                                 numbers(MatrixDistribution::alone(distribution().backend), model)),
              1e-7);
}

TEST_P(ModelsOverRanks, NonLocalCorrelationHasOneRanksGradientAndPolarizability) {
    KohnShamModel model = model_of(water(), "wb97x-v", "6-31g", "30,86");
    model.vv10_grid = GridChoice("20,26");
    EXPECT_LT(largest_difference(numbers(distribution(), model),
                                 numbers(MatrixDistribution::alone(distribution().backend), model)),
              1e-6);
}

TEST_P(ModelsOverRanks, SeminumericalExchangeHasOneRanksGradientAndPolarizability) {
    KohnShamModel model = model_of(water_cation(), "hf", "6-31g", "fine", Precision::double_only);
    model.exchange_grid = GridChoice("20,50");  // three patches, so that a fourth rank has none
    EXPECT_LT(largest_difference(numbers(distribution(), model),
                                 numbers(MatrixDistribution::alone(distribution().backend), model)),
              1e-7);
}

TEST_P(ModelsOverRanks, SurroundingsGiveOneRanksEnergiesAndGradients) {
    KohnShamModel solvated = model_of(water(), "hf", "sto-3g", "fine"), embedded = solvated;
    solvated.continuum = {SolventModel::smd, 5, {}, find_solvent("thf")};
    embedded.point_charges = std::make_shared<std::vector<PointCharge>>(
        std::vector<PointCharge>{{{4, 1, 0}, 1}, {{0, 40, 9}, -2}, {{-300, 0, 0}, 3}});
    embedded.coulomb = CoulombChoice::fmm;
    for (const KohnShamModel& model : {solvated, embedded})
        EXPECT_LT(largest_difference(numbers(distribution(), model),
                                     numbers(MatrixDistribution::alone(distribution().backend), model)),
                  1e-7);
}

}  // namespace
}  // namespace hayate::support
