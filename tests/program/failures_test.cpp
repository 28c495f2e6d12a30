// Signals, time limits, caps on the memory, and machines that fail.
#include "program/running.hpp"

namespace hayate {
namespace {

class Failures : public InAFolder {
protected:
    static constexpr double in_time = 30;

    /// Those of faults.cpp.
    [[nodiscard]] std::string fault(const std::string& name, bool later = true) const {
        return fmt::format("LD_PRELOAD={} FAULT='{}' {}", HAYATE_FAULTS, name,
                           later ? "FAULT_FROM=" + (folder / "now").string() : "");
    }

    /// Disturbs a job of two ranks once it has saved some steps. All its ranks must end, and leave those steps.
    Finished disturbed(const std::string& options, const std::string& variables,
                       const std::function<void(Running&)>& disturb = {}) {
        for (const char* name : {"c.h5", "now"}) remove(folder / name);
        // A slow save puts off the next by 40 times as long, and the job must outlast that.
        const std::string task = "ethanol.xyz --task optimize+frequencies --method hf --basis '6-31g*'";
        Running running = start(task + " --checkpoint c.h5 " + options, 2, "job", variables);
        EXPECT_TRUE(running.until([&] { return holds_gradients(1); }));
        const std::vector<pid_t> ranks = running.ranks();
        EXPECT_EQ(ranks.size(), 2);
        write("now", "");
        if (disturb) disturb(running);
        const Finished finished = running.finish(in_time);
        for (const pid_t rank : ranks) {
            const auto lives = [&] { return !contents(fmt::format("/proc/{}/cmdline", rank)).empty(); };
            for (const Stopwatch watch; lives() && watch.seconds() < 5;) std::this_thread::yield();
            EXPECT_FALSE(lives());
        }
        EXPECT_TRUE(holds_gradients(1));
        for (const auto& entry : std::filesystem::directory_iterator(folder))
            EXPECT_TRUE(disturb || entry.path().extension() != ".part") << entry.path();
        return finished;
    }
};

TEST_F(Failures, EachSignalStopsAJobWithACheckpointThatNobodyAskedFor) {
    for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
        Running running = start(long_job);
        ASSERT_TRUE(running.until_logged("Search for a minimum"));
        running.send(signal);
        const Finished stopped = running.finish(in_time);
        ASSERT_EQ(stopped.status, 3) << stopped.err;
        EXPECT_EQ(stopped.result().at("success"), false);
        EXPECT_EQ(stopped.extra("stop_reason"), "signal");
        EXPECT_EQ(stopped.extra("checkpoint"), "ethanol_stopped.h5");
        EXPECT_THAT(stopped.out, testing::Not(HasSubstr("NOT CONVERGED")));
        EXPECT_GE(checkpoint("ethanol_stopped.h5").gradients(), 1);
        remove(folder / "ethanol_stopped.h5");
    }
}

TEST_F(Failures, ASignalToAnyOneRankStopsAll) {
    for (const int rank : {0, 1}) {
        const Finished stopped = disturbed("", "", [&](Running& running) { kill(running.ranks().at(rank), SIGTERM); });
        ASSERT_EQ(stopped.status, 3) << stopped.err;
        EXPECT_EQ(stopped.extra("stop_reason"), "signal");
        EXPECT_EQ(checkpoint().ended, "signal");
    }
}

TEST_F(Failures, ATimeLimitStopsAJobOnlyOnceItIsReached) {
    const Finished stopped = job(long_job + " --time-limit 0.001" + resumes, 2);
    ASSERT_EQ(stopped.status, 3) << stopped.err;
    EXPECT_EQ(stopped.extra("stop_reason"), "time_limit");
    EXPECT_EQ(job("ethanol.xyz --time-limit 1h" + minimal + resumes).status, 0);
}

TEST_F(Failures, AStopThatFindsNoSafePointStillEndsTheJob) {
    const Finished stopped = disturbed("", "", [](Running& running) {
        kill(running.ranks().at(1), SIGSTOP);
        kill(running.ranks().at(0), SIGUSR1);
    });
    ASSERT_EQ(stopped.status, 3) << stopped.err;
    EXPECT_THAT(stopped.err, HasSubstr("within a step"));
    EXPECT_EQ(stopped.extra("stop_reason"), "signal");
    EXPECT_NEAR(stopped.energy(), -154.07, 0.01);
}

TEST_F(Failures, AFrozenRankEndsTheJobAfterItsTimeout) {
    for (const int rank : {0, 1}) {
        const Finished ended =
            disturbed("--rank-timeout 3", "", [&](Running& running) { kill(running.ranks().at(rank), SIGSTOP); });
        EXPECT_EQ(ended.status, 1);
        EXPECT_THAT(ended.err, HasSubstr(fmt::format("rank {} has waited 3 s", 1 - rank)));
    }
}

TEST_F(Failures, AKilledRankEndsTheJob) {
    for (const int rank : {0, 1}) {
        const Finished ended = disturbed("", "", [&](Running& running) { kill(running.ranks().at(rank), SIGKILL); });
        EXPECT_THAT(ended.status, testing::AnyOf(128 + SIGKILL, SIGKILL));  // Open MPI's, or MPICH's
        EXPECT_THAT(ended.out + ended.err, HasSubstr("signal 9"));
    }
}

TEST_F(Failures, ADiskThatFillsOrTurnsReadOnlyEndsTheJob) {
    for (const auto& [name, cause] : {std::pair{"full disk", "c.h5: cannot be written: No space left on device"},
                                      {"read-only", "cannot be written: Read-only file system"}}) {
        const Finished ended = disturbed("", fault(name));
        EXPECT_EQ(ended.status, 1);
        EXPECT_THAT(ended.err, HasSubstr(cause));
    }
}

TEST_F(Failures, AFolderThatIsReadOnlyFromTheStartIsRefusedAtOnce) {
    const Finished refused = start("water.xyz --checkpoint c.h5", 1, "job", fault("read-only", false)).finish();
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("Read-only file system"));
    EXPECT_EQ(refused.out, "");
}

TEST_F(Failures, AnErrorOnOneRankEndsAll) {
    const Finished ended = disturbed("", fault("dsyevd_") + " FAULT_RANK=1");
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.err, HasSubstr("rank 1: LAPACK's dsyevd failed with status 7"));
}

TEST_F(Failures, ArithmeticThatGoesWrongGivesNoResult) {
    // LAPACK calls dgemm too, so a fault that begins within a diagonalisation makes that fail.
    for (const auto& [name, cause] :
         {std::pair{"dgemm_", "electrons in place of|not a number|not idempotent|dsyevd failed"},
          {"long vectors", "electrons in place of|not idempotent"}}) {
        const Finished ended = disturbed("", fault(name) + " FAULT_RANK=1");
        EXPECT_EQ(ended.status, 1) << name;
        EXPECT_THAT(ended.err, testing::ContainsRegex(cause));
        EXPECT_EQ(ended.json, "");
    }
}

TEST_F(Failures, SinglePrecisionThatFailsOnOneRankIsRepeatedInDouble) {
    const std::string task = "water.xyz --grid coarse --task gradient";
    const Finished healed = start(task, 2, "job", fault("sgemm_", false) + " FAULT_RANK=1").finish();
    ASSERT_EQ(healed.status, 0) << healed.err;
    EXPECT_THAT(healed.out, HasSubstr("repeated in double"));
    EXPECT_NEAR(healed.energy(), job(task + " --precision double").energy(), 1e-7);
}

TEST_F(Failures, AFileSystemWithoutLocksWorks) {
    for (const char* note : {"starts afresh", "is of the same job"}) {
        const Finished finished = start("water.xyz" + minimal + resumes, 1, "job", fault("no locks", false)).finish();
        EXPECT_EQ(finished.status, 0) << finished.err;
        EXPECT_THAT(finished.out, HasSubstr(note));
    }
}

TEST_F(Failures, AJobStaysUnderTheMemoryThatItsPlanAsksFor) {
    for (const std::string task :
         {"ethanol.xyz --method tpss --task gradient", "ethanol.xyz --method hf --multiplicity 3"}) {
        const Finished plan = job(task + " --dry-run --checkpoint c.h5");
        ASSERT_EQ(plan.status, 0) << plan.err;
        EXPECT_EQ(plan.json, "");
        EXPECT_FALSE(exists(folder / "c.h5"));
        const int megabytes = std::stoi(plan.out.substr(plan.out.find("each rank needs ") + 16)) + 2;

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

}  // namespace
}  // namespace hayate
