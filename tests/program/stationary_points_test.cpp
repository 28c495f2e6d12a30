// A search must end on the kind of point that it was after, in the lowest state, and give that point's free energy.
#include "core/units.hpp"
#include "program/program.hpp"

namespace hayate {
namespace {

using testing::Contains;
using testing::Not;

class StationaryPoints : public Program {
protected:
    ~StationaryPoints() override {
        for (const char* name : {"trajectory", "final", "scan"})
            std::remove(fmt::format("{}_{}.xyz", water, name).c_str());
    }

    /// In Hartree-Fock. The atoms are the lines of an XYZ file.
    Finished job(const std::string& atoms, const std::string& options, const std::string& command = HAYATE_PROGRAM) {
        const TemporaryFile input("atoms.xyz", fmt::format("{}\n\n{}\n", std::ranges::count(atoms, '\n') + 1, atoms));
        const std::string prefix = options.ends_with("--task frequencies") ? "" : "--prefix " + water;
        return run(fmt::format("{} --method hf {} {}", input.path(), prefix, options), command);
    }
    static std::vector<double> frequencies(const Finished& job) { return job.extra("frequencies"); }
    static std::vector<std::string> warnings(const Finished& job) { return job.extra("warnings"); }
    static double gibbs(const Finished& job) { return job.extra("thermochemistry").at("gibbs_energy"); }

    const std::string flat_ammonia = "N 0 0 0\nH 1 0 0\nH -0.5 0.8660254 0\nH -0.5 -0.8660254 0",
                      linear_water = "O 0 0 0\nH 0 0 0.96\nH 0 0 -0.96";
};

// The minima are those of Baker, J. Comput. Chem. 14, 1085 (1993).
TEST_F(StationaryPoints, AMinimisationLeavesASymmetricSaddlePoint) {
    for (const std::string task : {"optimize", "optimize+frequencies"}) {
        const std::string options = "--basis sto-3g --task " + task;
        EXPECT_NEAR(job(flat_ammonia, options, on_ranks(2)).energy(), -55.45542, 1e-5);
        EXPECT_NEAR(job(linear_water, options).energy(), -74.96590, 1e-5);
    }
    const Finished kept = job(flat_ammonia, "--basis sto-3g --task optimize+frequencies --keep-symmetry");
    EXPECT_EQ(kept.status, 0);
    EXPECT_GT(kept.energy(), -55.44);
    EXPECT_THAT(warnings(kept), Contains(HasSubstr("no minimum")));
    EXPECT_THAT(kept.out, testing::EndsWith("1 imaginary mode, 1 warning.\n"));
}

TEST_F(StationaryPoints, AMinimisationThatHasLeftASaddlePointRestarts) {
    const std::string file = water + ".h5";
    const std::string options = fmt::format("--basis sto-3g --task optimize --checkpoint {0} --restart {0}", file);
    const int steps = job(flat_ammonia, "--basis sto-3g --task optimize").extra("optimization_steps");
    for (int most = 1; most < steps; most += 2)
        EXPECT_EQ(job(flat_ammonia, fmt::format("{} --max-steps {}", options, most)).status, 3) << most;
    const Finished last = job(flat_ammonia, options);
    std::remove(file.c_str());
    EXPECT_NEAR(last.energy(), -55.45542, 1e-5);
    EXPECT_EQ(last.extra("optimization_steps"), steps);
}

// Baker and Chan, J. Comput. Chem. 17, 888 (1996). Vinylidene's barrier is so flat that a search may slide off it.
TEST_F(StationaryPoints, AFlatTransitionStateIsFound) {
    const Finished found =
        job("C 0 0 0\nC 0 0 1.24\nH -1.44 0 0.82\nH 0.526 0 -0.924", "--basis 3-21g --task ts+frequencies");
    ASSERT_EQ(found.status, 0) << found.out;
    EXPECT_NEAR(found.energy(), -76.29343, 3e-5);
    EXPECT_THAT(frequencies(found), Contains(testing::Lt(0)).Times(1));
}

// Water's only stationary points are its minimum and its linear form, which has two imaginary modes.
TEST_F(StationaryPoints, ASaddlePointOfSecondOrderIsNoTransitionState) {
    for (const std::string task : {"ts", "ts+frequencies"}) {
        const Finished failed = job(linear_water, "--basis sto-3g --task " + task);
        EXPECT_EQ(failed.status, 3) << failed.out;
        EXPECT_EQ(failed.result().at("success"), false);
        EXPECT_THAT(failed.err, HasSubstr("ot converged"));
    }
}

// PySCF 2.15's energy, from a spin on each atom.
TEST_F(StationaryPoints, AScanPartsTheSpinsWhenThatBeginsToPay) {
    const Finished scan =
        job("H 0 0 0\nH 0 0 0.74", "--basis 6-31g --guess mix --task optimize --scan 'bond 1 2 0.74 3.74 4'");
    ASSERT_EQ(scan.status, 0) << scan.out;
    EXPECT_NEAR(scan.extra("scan").back().at("energy"), -0.996505573, 1e-7);
}

TEST_F(StationaryPoints, FarFromOneThereAreFrequenciesButNoThermochemistry) {
    const Finished far = job("O 0 0 0\nH 0 0.9 0.7\nH 0 -0.9 0.7", "--basis sto-3g --task frequencies");
    EXPECT_EQ(frequencies(far).size(), 3);
    EXPECT_FALSE(far.result().at("extras").contains("thermochemistry"));
    EXPECT_THAT(warnings(far), Contains(HasSubstr("no thermochemistry")));
}

TEST_F(StationaryPoints, ALinearMinimumHasAllItsModesFromABentStart) {
    const std::string options = "--basis 3-21g --task optimize+frequencies";
    const Finished straight = job("H 0 0 -1.07\nC 0 0 0\nN 0 0 1.15\nH 0 0 3\nF 0 0 3.9", options);
    for (const std::string thresholds : {"normal", "loose"}) {
        const Finished bent = job("H 0.1 0 -1.07\nC 0 0 0\nN 0 0 1.15\nH 0.3 0.1 3\nF 0.5 0 3.9",
                                  fmt::format("{} --thresholds {}", options, thresholds));
        EXPECT_EQ(frequencies(bent).size(), 10);
        EXPECT_NEAR(kcal_per_mole_per_hartree * (gibbs(bent) - gibbs(straight)), 0, 0.1) << thresholds;
    }
}

// PySCF 2.14's analytic Hessian of the water dimer. The differences' own error is 0.5 cm⁻¹.
TEST_F(StationaryPoints, SoftModesAreThoseOfAnAnalyticHessian) {
    for (const std::string method : {"analytic", "differences"}) {
        std::vector<double> modes =
            frequencies(job("O -0.0027106 0.25328519 0.00614309\nH 0.2693238 -0.0561148 -0.84940018\n"
                            "H -0.6126747 -0.3416093 0.42532734\nO -0.25769396 3.05030971 0.44990185\n"
                            "H -0.17321579 2.10927776 0.29762715\nH 0.42697125 3.37485145 1.02040075",
                            "--basis 6-31g --hessian-method " + method + " --task frequencies"));
        modes.resize(4);
        EXPECT_THAT(modes, testing::Pointwise(testing::DoubleNear(1), {125.71, 168.10, 176.97, 205.32}));
    }
}

// Sackur and Tetrode's formula gives -6.275 kcal/mol.
TEST_F(StationaryPoints, ABareProtonHasOnlyItsTranslation) {
    const Finished proton = job("H 0 0 0", "--charge 1 --task optimize+frequencies --populations all");
    ASSERT_EQ(proton.status, 0) << proton.err;
    EXPECT_EQ(proton.energy(), 0);
    EXPECT_NEAR(gibbs(proton), -0.010000, 1e-6);
    EXPECT_NEAR(proton.extra("charges").at("hirshfeld").at(0), 1, 1e-4);
}

TEST_F(StationaryPoints, TheLastLineSaysHowTheJobEnded) {
    const Finished good = run(water + " --method hf --basis sto-3g --task optimize+frequencies --prefix " + water);
    EXPECT_THAT(good.out, testing::EndsWith(
                              fmt::format("\nFinished: E = {:.8f} hartree, G = {:.8f} hartree, 0 imaginary modes.\n",
                                          good.energy(), gibbs(good))));
    EXPECT_TRUE(warnings(good).empty());
    EXPECT_THAT(good.err, Not(HasSubstr("hayate:")));

    const Finished cut = run(water + " --basis sto-3g --max-cycles 2", on_ranks(2));
    EXPECT_EQ(cut.status, 3);
    EXPECT_THAT(cut.out, HasSubstr("\nNot converged: the SCF has used up its 2 cycles"));
    EXPECT_THAT(cut.err, HasSubstr("the SCF has used up its 2 cycles"));
    EXPECT_EQ(cut.messages(), 1);
}

}  // namespace
}  // namespace hayate
