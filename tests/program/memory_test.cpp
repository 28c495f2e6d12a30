// The plan of the memory, against what jobs really take.
#include "program/running.hpp"

namespace hayate {
namespace {

using MemoryPlans = InAFolder;

/// The size that follows some words of the log.
double bytes_after(const std::string& log, const std::string& words) {
    std::istringstream rest(log.substr(log.find(words) + words.size()));
    double size = 0;
    std::string unit;
    rest >> size >> unit;
    return size * (unit.starts_with("GB") ? 1e9 : 1e6);
}

TEST_F(MemoryPlans, AJobStaysUnderTheMemoryThatItsPlanAsksFor) {
    for (const std::string task :
         {"ethanol.xyz --method tpss --task gradient", "ethanol.xyz --method hf --multiplicity 3"}) {
        const Finished plan = job(task + " --dry-run --checkpoint c.h5");
        ASSERT_EQ(plan.status, 0) << plan.err;
        EXPECT_EQ(plan.json, "");
        EXPECT_FALSE(exists(folder / "c.h5"));
        const int megabytes = int(bytes_after(plan.out, "each rank needs ") / 1e6) + 2;

        const Finished capped = job(fmt::format("{} --memory {}MB", task, megabytes));
        ASSERT_EQ(capped.status, 0) << capped.err;
        EXPECT_NEAR(capped.energy(), job(task).energy(), 1e-7);
#ifndef __SANITIZE_ADDRESS__  // it keeps what is freed
        EXPECT_LT(capped.extra("peak_host_bytes"), 1e6 * megabytes);
#endif
        const Finished refused = job(fmt::format("{} --memory {}MB", task, megabytes / 2), 2);
        EXPECT_EQ(refused.status, 1);
        EXPECT_EQ(refused.messages(), 1);
        EXPECT_THAT(refused.err, testing::ContainsRegex("each rank needs [0-9]+ MB .* raise --memory"));
        EXPECT_THAT(refused.out, testing::Not(HasSubstr("cycle ")));
    }
}

TEST_F(MemoryPlans, WhatEachKindOfJobWantsIsNearItsPeak) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "the sanitizer keeps what is freed";
#endif
    for (const std::string task :
         {"--method pbe", "--method tpss --task gradient", "--method hf --multiplicity 3", "--method pbe --fit j",
          "--method hf --fit jk --basis def2-tzvp", "--method hf --fit jk --basis def2-tzvp --task gradient",
          "--method ri-mp2 --basis cc-pvdz", "--method hf --solvent water", "--method pbe --task polarizability",
          "--method b97m-v --basis sto-3g --grid coarse --vv10-grid 20,50",
          "--method hf --exchange seminumerical --task gradient",
          "--method hf --basis sto-3g --task optimize+frequencies"}) {
        const Finished plan = job("ethanol.xyz --device cpu --dry-run " + task),
                       real = job("ethanol.xyz --device cpu " + task);
        ASSERT_EQ(real.status, 0) << real.err;
        const double wanted = bytes_after(plan.out, "wants "), peak = real.extra("peak_host_bytes");
        EXPECT_LE(bytes_after(plan.out, "each rank needs "), wanted) << task;
        EXPECT_LT(peak, wanted) << task;
        EXPECT_LT(wanted, 2 * peak + 100e6) << task;
        EXPECT_THAT(plan.out, testing::ContainsRegex(fmt::format("basis functions +{}\n",
                                                                 int(real.result()["properties"]["calcinfo_nbasis"]))));
    }
}

TEST_F(MemoryPlans, APurifiedJobsMatricesGrowLinearlyWithExactExchangeToo) {
    const auto matrices = [&](int atoms, const std::string& options) {
        std::string rod = fmt::format("{}\n\n", atoms);
        for (int i = 0; i < atoms; ++i) rod += fmt::format("Ne {} {} {}\n", 3 * (i % 4), 3 * (i / 4 % 4), 3 * (i / 16));
        write("rod.xyz", rod);
        const Finished plan = job("rod.xyz --device cpu --basis 6-31g --dry-run --density-solver sparse " + options);
        const std::size_t end = plan.out.find("the SCF's matrices");
        EXPECT_NE(end, std::string::npos) << plan.out << plan.err;
        return bytes_after(plan.out.substr(plan.out.rfind('\n', end)), "\n");
    };
    for (const std::string method : {"--method pbe", "--method pbe0"})
        EXPECT_NEAR(std::log2(matrices(2800, method) / matrices(1400, method)), 1, 0.1) << method;
}

TEST_F(MemoryPlans, AFrameThatDoesNotFitLeavesTheNextOnesTheirMemory) {
    write("all.xyz", contents(HAYATE_SOURCE "/inputs/valinomycin.xyz") + read("water.xyz"));
    const double enough = bytes_after(job("water.xyz --device cpu --dry-run").out, "wants ") + 50e6;
    EXPECT_EQ(job(fmt::format("all.xyz --device cpu --memory {:.0f}MB --jsonl all.jsonl", enough / 1e6)).status, 1);
    EXPECT_EQ(lines().at(0)["error"]["error_type"], "resource_error");
    EXPECT_EQ(lines().at(1)["success"], true);
}

}  // namespace
}  // namespace hayate
