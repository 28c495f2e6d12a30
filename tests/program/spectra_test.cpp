// Hessians, Raman activities and NMR shifts, as users ask for them.
#include "program/running.hpp"

namespace hayate {
namespace {

using ::testing::DoubleNear, ::testing::ElementsAre, ::testing::Pointwise;

class Spectra : public InAFolder {
protected:
    static std::vector<double> list(const Finished& job, const char* key = "frequencies") { return job.extra(key); }

    [[nodiscard]] Finished done(const std::string& arguments, int ranks = 1) const {
        Finished finished = job(arguments, ranks);
        EXPECT_EQ(finished.status, 0) << arguments << finished.err;
        return finished;
    }

    /// Without the last two atoms of four.
    static Checkpoint half_done(Checkpoint stopped) {
        SecondDerivatives& sums = stopped.hessians.at("start");
        std::fill(sums.done.begin() + 12, sums.done.end(), 0);
        std::fill(sums.slopes.values.begin() + 72, sums.slopes.values.end(), 0);
        std::fill(sums.dipole_slopes.begin() + 6, sums.dipole_slopes.end(), Vec3());
        stopped.ended = "signal";
        return stopped;
    }

    /// Of a CSV file's curve, by the rectangle rule.
    [[nodiscard]] double area(const std::string& name) const {
        std::istringstream text(read(name));
        text.ignore(1000, '\n');
        double sum = 0, step = 0, last = 0;
        char comma = 0;
        for (double x = 0, y = 0; text >> x >> comma >> y; step = x - std::exchange(last, x)) sum += y;
        return sum * step;
    }
};

TEST_F(Spectra, AnalyticFrequenciesAreThoseOfDifferences) {
    for (const std::string level :
         {" --method b3lyp --basis 6-31g --grid coarse --dispersion d3bj", " --method hf --basis def2-svp --fit jk"}) {
        const std::string task = "peroxide.xyz --task frequencies" + level;
        const Finished analytic = done(task), differences = done(task + " --hessian-method differences");
        EXPECT_EQ(analytic.extra("hessian_method"), "analytic");
        EXPECT_THAT(differences.out, HasSubstr("24 displaced gradients"));
        EXPECT_THAT(list(analytic), Pointwise(DoubleNear(1), list(differences))) << level;
        EXPECT_THAT(list(analytic, "ir_intensities"), Pointwise(DoubleNear(0.3), list(differences, "ir_intensities")));
    }
}

TEST_F(Spectra, FastFrequenciesAreCloseToTheExactOnes) {
    const std::string task = "peroxide.xyz --task frequencies --method hf --basis def2-svpd";
    EXPECT_THAT(list(done(task + " --fast --density-solver sparse")), Pointwise(DoubleNear(1), list(done(task))));
}

TEST_F(Spectra, RanksShareTheHessianTheRamanActivitiesAndTheShieldings) {
    const std::string task = "peroxide.xyz --task raman+nmr --method tpssh --basis 6-31g --grid 30,86 --solvent water";
    const Finished alone = done(task);
    for (const auto& [ranks, more] : {std::pair(2, ""), {3, " --eigensolver scalapack"}}) {
        const Finished shared = done(task + more, ranks);
        for (const char* key : {"frequencies", "raman_activities", "shieldings"})
            EXPECT_THAT(list(shared, key), Pointwise(DoubleNear(0.1), list(alone, key))) << key;
    }
}

// Each rank would choose its own degenerate orbitals. With one free atom, some ranks have no perturbation.
TEST_F(Spectra, RanksThatShareThePerturbationsAgreeOnTheOrbitals) {
    write("methane.xyz", "5\n\nC 0 0 0\nH .63 .63 .63\nH .63 -.63 -.63\nH -.63 .63 -.63\nH -.63 -.63 .63\n");
    const std::string task = "methane.xyz --task frequencies --method b3lyp --basis 6-31g --grid 30,86";
    for (const auto& [ranks, more] :
         {std::pair(3, ""), {2, " --fit j --exchange seminumerical"}, {7, " --freeze 'atoms 1-4'"}}) {
        const Finished alone = done(task + more), shared = done(task + more, ranks);
        EXPECT_EQ(shared.extra("hessian_method"), "analytic");
        for (const char* key : {"frequencies", "ir_intensities"})
            EXPECT_THAT(list(shared, key), Pointwise(DoubleNear(0.05), list(alone, key))) << key << more;
    }
}

TEST_F(Spectra, WhatHasNoAnalyticHessianTakesDifferencesAndSaysWhy) {
    const std::string task = "water.xyz --task frequencies --method rohf --basis sto-3g --charge 1 --multiplicity 2";
    const Finished rohf = done(task);
    EXPECT_EQ(rohf.extra("hessian_method"), "differences");
    EXPECT_THAT(rohf.out, HasSubstr("since the state is a restricted open shell"));
    EXPECT_THAT(job(task + " --hessian-method analytic").err, HasSubstr("restricted open shell"));
}

TEST_F(Spectra, AStoppedHessianGoesOnAsItHasBegun) {
    const std::string task = "peroxide.xyz --task frequencies" + minimal + resumes;
    for (const std::string method : {"analytic", "differences"}) {
        remove(folder / "c.h5");
        const Finished whole = done(fmt::format("{} --hessian-method {}", task, method));
        write_checkpoint(folder / "c.h5", half_done(checkpoint()));
        const Finished rest = done(task);
        EXPECT_THAT(rest.out, HasSubstr(method == "analytic" ? "for 2 of 4 atoms" : "from 12 displaced gradients"));
        EXPECT_THAT(list(rest), Pointwise(DoubleNear(0.1), list(whole)));
    }
}

TEST_F(Spectra, RunsThatAreTooShortForAnAnalyticRowTurnToDifferences) {
    const std::string task = "ethanol.xyz --task frequencies --method pbe --basis 6-31g" + resumes;
    for (const char* begun : {"The analytic Hessian", "The analytic Hessian", "since two runs have ended"}) {
        Running running = start(task);
        ASSERT_TRUE(running.until_logged(begun));
        running.send(SIGUSR1);
        ASSERT_EQ(running.finish().status, 3);
    }
}

TEST_F(Spectra, DifferencesCompleteAnalyticRows) {
    const std::string task = "peroxide.xyz --task frequencies" + minimal + resumes;
    const Finished whole = done(task);
    write_checkpoint(folder / "c.h5", half_done(checkpoint()));
    EXPECT_THAT(list(done(task + " --hessian-method differences")), Pointwise(DoubleNear(0.5), list(whole)));
}

TEST_F(Spectra, AJobComputesNoHessianTwice) {
    std::ignore = done("water.xyz --task optimize --thresholds tight" + minimal);
    const Finished again =
        done("water_final.xyz --task optimize+frequencies --compute-hessian first --prefix w" + minimal);
    EXPECT_THAT(again.out, HasSubstr("The Hessian is the last one"));
    EXPECT_EQ(again.out.find("The analytic Hessian"), again.out.rfind("The analytic Hessian"));
}

TEST_F(Spectra, FrozenAtomsHaveAPartialHessian) {
    write("whole.gjf",
          "# HF/STO-3G Freq\n\nwhole\n\n0 1\nO 0 0.75 0\nO 0 -0.75 0.05\nH 0.8 1.0 0.5\nH -0.2 -0.9 1.0\n\n");
    const std::vector<double> whole = done("whole.gjf").result().at("properties").at("return_hessian");
    for (const std::string method : {"analytic", "differences"}) {
        const Finished part =
            done("peroxide.xyz --task frequencies --freeze 'atoms 1-3' --hessian-method " + method + minimal);
        const std::vector<double> hessian = part.result().at("properties").at("return_hessian"), modes = list(part);
        for (int i = 0; i < 144; ++i) EXPECT_NEAR(hessian[i], i % 12 >= 9 && i / 12 >= 9 ? whole[i] : 0, 1e-4);
        ASSERT_EQ(modes.size(), 3);
        double trace = 0;  // a force constant of 1 hartree/bohr² gives a dalton 5140.5 cm⁻¹
        for (const double wavenumber : modes)
            trace += std::copysign(1.007825 * std::pow(wavenumber / 5140.487, 2), wavenumber);
        EXPECT_NEAR(trace, whole[117] + whole[130] + whole[143], 2e-4);
    }
    const Finished relaxed = done("peroxide.xyz --task optimize+frequencies --freeze 'atoms 1,2'" + minimal);
    EXPECT_EQ(list(relaxed).size(), 5);  // the turn about the two frozen atoms is free
    EXPECT_EQ(relaxed.extra("thermochemistry").at("vibrations_only"), true);
    write("part.json", relaxed.json);
    EXPECT_THAT(job("peroxide.xyz --task optimize --hessian part.json" + minimal).err, HasSubstr("partial"));
}

TEST_F(Spectra, PointChargesHoldAMoleculeThatThenHasAllItsModes) {
    write("two.charges", "0 0 2.2 0.5\n1.5 2 -1.5 -0.4\n");
    const std::string task = "water.xyz --task frequencies --point-charges two.charges" + minimal;
    const std::vector<double> modes = list(done(task));
    EXPECT_EQ(modes.size(), 9);
    EXPECT_THAT(modes, Pointwise(DoubleNear(1), list(done(task + " --hessian-method differences"))));
}

// A diatomic's activity follows from the polarizabilities at two distances, and by symmetry a linear molecule's band is
// either in the infrared or in the Raman spectrum.
TEST_F(Spectra, RamanActivitiesFollowFromThePolarizabilityAndFromSymmetry) {
    const auto tensor = [&](double distance, const std::string& task) {
        write("h2.xyz", fmt::format("2\n\nH 0 0 0\nH 0 0 {}\n", distance));
        return done("h2.xyz --method hf --basis cc-pvdz --task " + task);
    };
    const std::vector<double> far = list(tensor(0.745, "polarizability"), "polarizability"),
                              near = list(tensor(0.735, "polarizability"), "polarizability");
    const double scale = std::pow(0.529177, 3) / 0.01, across = scale * (far[0] - near[0]),
                 along = scale * (far[8] - near[8]);
    const double mean = (2 * across + along) / 3, anisotropy = std::pow(along - across, 2);
    const Finished raman = tensor(0.74, "raman");
    EXPECT_THAT(list(raman, "raman_activities"),
                ElementsAre(DoubleNear((45 * mean * mean + 7 * anisotropy) / (1.007825 / 2), 0.2)));
    EXPECT_THAT(list(raman, "depolarization_ratios"),
                ElementsAre(DoubleNear(3 * anisotropy / (45 * mean * mean + 4 * anisotropy), 1e-3)));

    write("co2.gjf", "# HF/3-21G Opt Freq=Raman\n\nCO2\n\n0 1\nC 0 0 0\nO 0 0 1.16\nO 0 0 -1.16\n\n");
    const Finished dioxide = done("co2.gjf");
    for (int mode = 0; mode < 4; ++mode) {
        EXPECT_EQ(list(dioxide, "raman_activities").at(mode) > 0.01, mode == 2);
        EXPECT_EQ(list(dioxide, "ir_intensities").at(mode) > 0.01, mode != 2);
    }
}

TEST_F(Spectra, ShiftsAreAgainstAReferenceAtTheSameLevel) {
    write("methane.gjf",
          "# HF/STO-3G NMR\n\nmethane\n\n0 1\nC 0 0 0\nH .63 .63 .63\nH -.63 -.63 .63\nH .63 -.63 -.63\nH -.63 .63 "
          "-.63\n\n");
    const Finished methane = done("methane.gjf");
    write("methane.json", methane.json);
    const Finished ethanol = done("ethanol.xyz --task nmr --nmr-reference methane.json --spectra" + minimal);
    std::vector<std::size_t> protons;
    for (const Json& signal : ethanol.extra("nmr_signals")) {
        const std::vector<int> atoms = signal.at("atoms");
        double mean = 0;
        for (const int atom : atoms) mean += list(ethanol, "shieldings")[atom] / double(atoms.size());
        EXPECT_EQ(signal.at("shift").is_null(), signal.at("element") == "O");
        if (signal.at("element") != "H") continue;
        EXPECT_NEAR(signal.at("shift"), list(methane, "shieldings")[1] - mean, 1e-3);
        protons.push_back(atoms.size());
    }
    EXPECT_THAT(protons, testing::UnorderedElementsAre(1, 2, 3));
    EXPECT_NEAR(area("ethanol_nmr_H.csv"), 6, 0.1);
    EXPECT_THAT(read("ethanol_nmr_C.svg"), HasSubstr("chemical shift"));
    EXPECT_THAT(job("ethanol.xyz --task nmr --nmr-reference methane.json --method hf").err,
                HasSubstr("it is in hf/sto-3g"));
}

TEST_F(Spectra, ABandsAreaIsItsIntensity) {
    const Finished both = done("water.xyz --task raman --spectra --line-width 4" + minimal);
    const auto sum = [&](const char* key) {
        const std::vector<double> numbers = list(both, key);
        return std::reduce(numbers.begin(), numbers.end());
    };
    EXPECT_NEAR(area("water_ir.csv") * std::log(10) / 100 / sum("ir_intensities"), 1, 0.01);
    EXPECT_NEAR(area("water_raman.csv") / sum("raman_activities"), 1, 0.01);
    EXPECT_THAT(both.out, HasSubstr("Normal modes"));
}

TEST_F(Spectra, ANucleusWithAnEcpHasNoShielding) {
    write("hi.xyz", "2\n\nI 0 0 0\nH 0 0 1.61\n");
    const Finished iodide = done("hi.xyz --task nmr --method hf");
    EXPECT_TRUE(iodide.extra("shieldings")[0].is_null());
    EXPECT_EQ(iodide.extra("nmr_signals").size(), 1);
    EXPECT_THAT(iodide.extra("warnings").dump(), HasSubstr("meaningless"));
}

TEST_F(Spectra, WhatCannotBeDoneIsRefusedByName) {
    write("energy.json", done("water.xyz" + minimal).json);
    for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
             {"--task nmr --charge 1 --multiplicity 2", "closed shell"},
             {"--task nmr --method b3lyp --fit jk", "--fit jk"},
             {"--task nmr --method ri-mp2", "no NMR shieldings"},
             {"--task nmr --nmr-reference energy.json", "no shieldings"},
             {"--task nmr --nmr-reference water.xyz", "not a JSON result"},
             {"--task polarizability --wavelengths 589 --solvent water", "solvent"},
             {"--task polarizability --wavelengths 589,x", "--wavelengths"},
             {"--task polarizability --wavelengths 589 --method rohf --multiplicity 3", "restricted open shell"},
             {"--spectra", "--spectra needs"},
             {"--task frequencies --line-width 3", "--line-width needs"},
             {"--task frequencies --freeze 'atoms 1-3'", "no atom"},
             {"--task frequencies --freeze 'atoms 1; bond 2 3'", "only atoms"},
             {"--hessian-method analytic", "--hessian-method needs"}}) {
        const Finished refused = job("water.xyz " + arguments);
        EXPECT_EQ(refused.status, 2) << arguments;
        EXPECT_THAT(refused.err, HasSubstr(cause));
    }
}

}  // namespace
}  // namespace hayate
