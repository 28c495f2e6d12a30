#include "program/program.hpp"

#include <sched.h>

#include "core/text.hpp"

namespace hayate {
namespace {

TEST_F(Program, ReportsInTheLogAndTheJsonResult) {
    const Finished job = run(water + " --method BLYP --basis '6-31G(d)' --grid ultrafine --benchmark");
    ASSERT_EQ(job.status, 0) << job.err;
    EXPECT_NEAR(job.energy(), -76.387489760, 2e-6);  // PySCF 2.15
    EXPECT_EQ(job.result().at("success"), true);
    EXPECT_EQ(job.result().at("properties").at("calcinfo_nbasis"), 19);
    EXPECT_GT(job.extra("fock_build").at("coulomb_s"), 0);
    EXPECT_GT(job.extra("timings").at("wall_s"), job.extra("timings").at("scf_s"));
    for (const char* word :
         {"H2O", "Cartesian d", "Converged", "HOMO", "LUMO", "dipole", "electrons on the grid", "Time by step"}) {
        EXPECT_THAT(job.out, HasSubstr(word));
    }
}

TEST_F(Program, HartreeFockHasExchangeAndNoGrid) {
    const Finished job = run(water + " --method HF --basis cc-pvtz --benchmark");
    ASSERT_EQ(job.status, 0) << job.err;
    EXPECT_NEAR(job.energy(), -76.056185079, 2e-8);  // PySCF 2.15
    EXPECT_EQ(job.extra("grid_points"), 0);
    EXPECT_GT(job.extra("fock_build").at("exchange_s"), 0);
    EXPECT_EQ(job.extra("fock_build").at("xc_s"), 0);
}

TEST_F(Program, ReportsARadicalsSpinAndItsHybridsParts) {
    const Finished job = run(water + " --method b3lyp --charge 1 --multiplicity 2 --grid ultrafine", on_ranks(3));
    ASSERT_EQ(job.status, 0) << job.err;
    EXPECT_NEAR(job.energy(), -75.901925791, 2e-6);  // PySCF 2.15
    EXPECT_NEAR(job.extra("s_squared"), 0.752297, 1e-5);
    EXPECT_NEAR(job.extra("spin_populations").at(0), 1.04788, 2e-4);
    EXPECT_EQ(job.result().at("properties").at("calcinfo_nbeta"), 4);
    for (const char* word : {"unrestricted", "<S^2>", "Mulliken spins", "LUMO, beta", "vwn_rpa", "20% exact exchange"})
        EXPECT_THAT(job.out, HasSubstr(word));
}

TEST_F(Program, AClosingGapIsNamedWithAdvice) {
    const TemporaryFile stretched("h2.xyz", "2\n\nH 0 0 0\nH 0 0 4\n");
    const Finished job = run(stretched.path() + " --basis 6-31g --grid coarse --stability");
    EXPECT_EQ(job.status, 0) << job.err;
    for (const char* word : {"the gap is closing", "hybrid", "solvent", "an unrestricted state lies lower"})
        EXPECT_THAT(job.out, HasSubstr(word));
}

TEST_F(Program, AMetaGgaTakesTheUltrafineGridUnlessToldOtherwise) {
    const auto grid_of = [&](const std::string& options) {
        return run(water + " --basis sto-3g --max-cycles 1" + options).result().at("keywords").at("grid");
    };
    EXPECT_EQ(grid_of(""), "fine");
    EXPECT_EQ(grid_of(" --method tpss"), "ultrafine");
    EXPECT_EQ(grid_of(" --method tpss --grid fine"), "fine");
}

TEST_F(Program, MultipolesOnThreeRanksGiveTheDirectEnergy) {
    std::string atoms;
    for (int i = 0; i < 8; ++i) atoms += fmt::format("H {0} 0 0\nH {0} 0.5 0.55\n", 4 * i);
    const TemporaryFile chain("chain.xyz", "16\n\n" + atoms);
    const std::string arguments = chain.path() + " --basis 6-31g --grid coarse --device cpu --coulomb ";
    const Finished direct = run(arguments + "direct"), fmm = run(arguments + "fmm", on_ranks(3));
    ASSERT_EQ(fmm.status, 0) << fmm.err;
    EXPECT_EQ(direct.extra("coulomb"), "direct");
    EXPECT_EQ(fmm.extra("coulomb"), "fmm");
    EXPECT_LT(fmm.extra("far_field").at("near_fraction").get<double>(), 0.6);
    EXPECT_NEAR(fmm.energy(), direct.energy(), 1e-7);
}

TEST_F(Program, AnUnconvergedJobHasStatusThree) {
    const Finished job = run(water + " --max-cycles 2");
    EXPECT_EQ(job.status, 3);
    EXPECT_EQ(job.result().at("success"), false);
    EXPECT_EQ(job.extra("stop_reason"), "not_converged");
    EXPECT_THAT(job.out, HasSubstr("NOT CONVERGED"));
}

TEST_F(Program, BadInputHasStatusTwoAndLeavesAnEarlierResult) {
    const TemporaryFile twins("twins.xyz", "2\n\nH 0 0 0\nH 0 0 0\n"), helium("he.xyz", "1\n\nHe 0 0 0\n");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"nowhere.xyz", "nowhere.xyz"},
        {twins.path(), "twins.xyz"},
        {helium.path() + " --basis sto-3g --multiplicity 3", "do not fit"},
        {helium.path() + " --basis sto-3g --guess mix", "nothing to mix"},
        {water + " --charge 1", "electrons"},
        {water + " --charge -6 --basis sto-3g", "do not fit"},
        {water + " --method bylp", "blyp"},
        {water + " --method hf --model-potential", "--model-potential"},
        {water + " --method wb97x-d --dispersion d4", "has its own"},
        {water + " --method wb97m-v --dispersion d3bj", "has its own"},
        {water + " --method pbe --vv10-grid fine", "has no VV10"},
        {water + " --method pbe --exchange seminumerical", "has no exact exchange"},
        {water + " --method hf --exchange seminumerical --fit jk", "contradicts --fit jk"},
        {water + " --method hf --exchange-grid fine", "needs --exchange seminumerical"},
        {water + " --method hf --exchange seminumerical --exchange-grid 40,74", "weigh less than 0"},
        {water + " --multiplicity 2", "electrons"},
        {water + " --basis def2-tzpv", "def2-"},
        {water + " --grid 10,6", "too coarse"},
        {water + " --bassis sto-3g", "--basis"},
        {water + " --json /nowhere/result.json", "cannot be written"}};
    for (const auto& [arguments, cause] : cases) {
        const Finished job = run(arguments);
        EXPECT_EQ(job.status, 2) << arguments;
        EXPECT_THAT(job.err, HasSubstr(cause));
        EXPECT_EQ(job.json, "an earlier result");
    }
}

TEST_F(Program, AFullDiskIsAFailureOfTheMachine) {
    const Finished job = run(water + " --basis sto-3g --json /dev/full");
    EXPECT_EQ(job.status, 1);
    EXPECT_THAT(job.err, HasSubstr("No space"));
}

TEST_F(Program, WhatNeedsAGpuFailsWithoutOne) {
    for (const char* option : {"--device gpu", "--reduction nccl", "--eigensolver cusolver", "--gpu-memory 1GB"}) {
        const Finished job = run(water + " " + option, "env CUDA_VISIBLE_DEVICES= " HAYATE_PROGRAM);
        EXPECT_EQ(job.status, 1);
        EXPECT_THAT(job.err, HasSubstr("needs a GPU"));
        EXPECT_THAT(job.err, HasSubstr(std::string(split(option).front())));
    }
}

TEST_F(Program, OneToFourRanksAgree) {
    for (const std::string options : {" --precision double --eigensolver scalapack", " --model-potential"}) {
        const double alone = run(water + " --grid coarse" + options).energy();
        for (int ranks = 1; ranks <= 4; ++ranks) {
            const Finished job = run(water + " --grid coarse" + options, on_ranks(ranks));
            ASSERT_EQ(job.status, 0) << job.err;
            EXPECT_NEAR(job.energy(), alone, 1e-8) << ranks << options;
            EXPECT_EQ(job.extra("ranks"), ranks);
            EXPECT_EQ(job.extra("eigensolver") == "scalapack", options.ends_with("scalapack"));
        }
    }
}

TEST_F(Program, ReportsEachRanksPlaceAndTimes) {
    const Finished job = run(water + " --grid coarse --device cpu", "env OMP_NUM_THREADS=1 " + on_ranks(2));
    ASSERT_EQ(job.status, 0) << job.err;
    const Json timings = job.extra("timings"), places = job.extra("placement").at("ranks");
    ASSERT_EQ(timings.at("ranks").size(), 2);
    for (const int rank : {0, 1}) {
        double total = 0;
        for (const char* key : {"computing_s", "waiting_s", "reducing_s", "diagonalising_s"}) {
            EXPECT_GT(timings["ranks"][rank].at(key), 0) << key;
            total += timings["ranks"][rank].at(key).get<double>();
        }
        if (rank == 0) {
            EXPECT_NEAR(total, timings.at("scf_s"), 1e-9);
        }
        EXPECT_EQ(places.at(rank).at("gpu"), nullptr);
        EXPECT_EQ(places.at(rank).at("threads"), 1);
        EXPECT_THAT(job.out, testing::ContainsRegex(fmt::format("rank {} +{}, CPU[^\n]* 1 thread on cores? {}\n", rank,
                                                                places[rank].at("host").get<std::string>(),
                                                                places[rank].at("cores").get<std::string>())));
    }
    EXPECT_EQ(timings.at("cycles_s").size(), job.result().at("properties").at("scf_iterations"));
}

TEST_F(Program, WarnsOfMoreThreadsThanCores) {
    const std::string one_core = fmt::format("env OMP_NUM_THREADS=2 taskset -c {} {}", sched_getcpu(), HAYATE_PROGRAM);
    const Finished job = run(water + " --basis sto-3g --grid coarse --device cpu", one_core);
    EXPECT_EQ(job.status, 0);
    EXPECT_THAT(job.out, HasSubstr("rank 0 has 1 core on"));
    EXPECT_THAT(job.extra("placement").at("warnings").dump(), HasSubstr("for 2 threads"));
}

TEST_F(Program, WarnsOfOpenBlasOnItsOldestKernels) {
    const auto on = [&](const char* core) {
        return run(water + " --basis sto-3g --method hf",
                   fmt::format("env OPENBLAS_VERBOSE=2 OPENBLAS_CORETYPE={} {}", core, HAYATE_PROGRAM));
    };
    const Finished slow = on("Prescott");
    if (slow.err.find("Core: Prescott") == std::string::npos) GTEST_SKIP() << "the BLAS has no such kernels";
    EXPECT_THAT(slow.out, HasSubstr("set OPENBLAS_CORETYPE"));
    EXPECT_THAT(on("Haswell").out, testing::Not(HasSubstr("OPENBLAS_CORETYPE")));
}

TEST_F(Program, RefusesSrunsTasksWithoutMpiButNotABatchScript) {
    const Finished step = run(water, "env SLURM_NTASKS=4 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 " HAYATE_PROGRAM);
    EXPECT_EQ(step.status, 2);
    EXPECT_THAT(step.err, HasSubstr("srun started 4 tasks"));
    EXPECT_EQ(run(water + " --basis sto-3g", "env SLURM_NTASKS=4 SLURM_PROCID=0 " HAYATE_PROGRAM).status, 0);
}

TEST_F(Program, PassesItsSelfTestAloneAndOnThreeRanks) {
    for (const int ranks : {1, 3}) {
        const Finished job = run("--self-test", ranks == 1 ? HAYATE_PROGRAM : on_ranks(ranks));
        EXPECT_EQ(job.status, 0) << job.out << job.err;
        for (const auto& subject : {fmt::format("device of rank {}", ranks - 1), {"sums by mpi"}, {"ScaLAPACK"}}) {
            EXPECT_THAT(job.out, testing::ContainsRegex(subject + " +passed"));
        }
    }
}

TEST_F(Program, MoreRanksThanWorkIsFine) {
    const TemporaryFile helium("helium.xyz", "1\n\nHe 0 0 0\n");
    const std::string arguments = helium.path() + " --basis sto-3g --grid 30,6 --eigensolver scalapack";
    EXPECT_NEAR(run(arguments, on_ranks(4)).energy(), run(arguments).energy(), 1e-12);
}

TEST_F(Program, OneRankReportsBadInputForAll) {
    const Finished job = run(water + " --charge 1", on_ranks(3));
    EXPECT_EQ(job.status, 2);
    EXPECT_EQ(job.messages(), 1) << job.err;
}

TEST_F(Program, AnErrorOnOneRankEndsThemAll) {
    const Finished job =
        run(fmt::format("{0} --json /dev/null : -n 1 {1} {0} --json /dev/null --memory 1kg", water, HAYATE_PROGRAM),
            on_ranks(2));
    EXPECT_EQ(job.status, 2);
    EXPECT_THAT(job.err, HasSubstr("rank 2: --memory"));
}

}  // namespace
}  // namespace hayate
