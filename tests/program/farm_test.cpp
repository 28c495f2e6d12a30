// Frames that the ranks take as they become free. The one large frame is held up for as long as a test likes.
#include <numeric>

#include "core/text.hpp"
#include "program/running.hpp"

namespace hayate {
namespace {

using testing::Contains, testing::Not, testing::SizeIs;

class Farm : public InAFolder {
protected:
    static constexpr std::size_t frames = 12;
    static constexpr double in_time = 60;

    /// Rank r starts with frame r. The others' bonds, and so their energies, grow with their numbers.
    void write_frames(std::size_t large) const {
        std::string text;
        for (std::size_t frame = 0; frame < frames; ++frame)
            text += frame == large ? read("ethanol.xyz") : fmt::format("2\n\nH 0 0 0\nH 0 0 {}\n", 0.8 + 0.05 * frame);
        write("all.xyz", text);
        clear();
    }
    void clear() const {
        for (const char* part : {".jsonl", ".h5", "held_"}) {
            for (const std::string& name : files_named(part)) remove(folder / name);
        }
    }

    [[nodiscard]] Running held_up(int ranks, const std::string& options = "", const char* fault = "long job") const {
        write("hold", "");
        return start(batch + options, ranks, "job",
                     fmt::format("LD_PRELOAD={} FAULT='{}' FAULT_FROM=hold", HAYATE_FAULTS, fault));
    }
    bool until_only_the_large_one_is_left(Running& running) const {
        const Stopwatch watch;
        const auto is_so = [&] { return !files_named("held_").empty() && lines().size() == frames - 1; };
        return running.until([&] { return is_so() || watch.seconds() > in_time; }) && is_so();
    }
    void let_go() const { remove(folder / "hold"); }

    /// In the file's order.
    [[nodiscard]] std::vector<std::size_t> successes() const {
        std::vector<std::size_t> numbers;
        const std::string text = read("all.jsonl");
        for (const std::string_view line : split(text, "\n")) {
            if (const Json json = Json::parse(line); json["success"] == true)
                numbers.push_back(json["extras"]["job"]["number"]);
        }
        return numbers;
    }
    static std::vector<std::size_t> all_numbers() {
        std::vector<std::size_t> numbers(frames);
        std::iota(numbers.begin(), numbers.end(), 1);
        return numbers;
    }

    /// Each job's heading must be followed by one input and by its own energy, before the next heading.
    void expect_whole_logs(const std::string& log) const {
        for (const Json& line : lines()) {
            const std::size_t heading = log.find(fmt::format("Job {} of", line["extras"]["job"]["number"].get<int>()));
            ASSERT_NE(heading, std::string::npos) << log;
            const std::string own = log.substr(heading, log.find("======== Job", heading) - heading);
            EXPECT_EQ(own.find("\n  input "), own.rfind("\n  input ")) << own;
            EXPECT_THAT(
                own, HasSubstr(fmt::format("Finished: E = {:.8f}", line["properties"]["return_energy"].get<double>())));
        }
    }

    const std::string batch = "all.xyz --device cpu --jsonl all.jsonl" + minimal;
};

TEST_F(Farm, ALongJobOnAnyRankHoldsUpNoOther) {
    for (const auto& [ranks, large] : {std::pair{2, 0}, {2, 1}, {3, 0}, {3, 2}, {3, 5}}) {
        SCOPED_TRACE(fmt::format("frame {} on {} ranks", large, ranks));
        write_frames(large);
        Running running = held_up(ranks);
        ASSERT_TRUE(until_only_the_large_one_is_left(running));
        EXPECT_THAT(successes(), Not(Contains(large + 1)));
        let_go();
        const Finished finished = running.finish(in_time);
        ASSERT_EQ(finished.status, 0) << finished.err;
        EXPECT_EQ(successes(), all_numbers());
        EXPECT_EQ(finished.energy(), lines().back()["properties"]["return_energy"]);
        expect_whole_logs(finished.out);
    }
    const std::vector<Json> shared = lines();
    remove(folder / "all.jsonl");
    ASSERT_EQ(job(batch).status, 0);
    for (std::size_t frame = 0; frame < frames; ++frame)
        EXPECT_NEAR(shared.at(frame)["return_result"], lines().at(frame)["return_result"], 1e-9);
}

TEST_F(Farm, AKillLosesNoFinishedJobAndTheRerunRestoresTheOrder) {
    for (const int rank : {0, 1}) {
        write_frames(rank);
        Running running = held_up(2);
        ASSERT_TRUE(until_only_the_large_one_is_left(running));
        kill(running.ranks().at(rank), SIGKILL);
        const Finished killed = running.finish(in_time);
        EXPECT_THAT(killed.out + killed.err, HasSubstr("signal 9"));
        const Finished rest = job(batch, 2);
        ASSERT_EQ(rest.status, 0) << rest.err;
        EXPECT_THAT(rest.out, HasSubstr("11 of 12 jobs"));
        EXPECT_EQ(successes(), all_numbers());
    }
}

TEST_F(Farm, ASignalToAnyRankStopsTheOthersJobsAndStartsNoMore) {
    std::string text;
    for (std::size_t frame = 0; frame < frames; ++frame)
        text += frame < 3 ? read("ethanol.xyz") : "2\n\nH 0 0 0\nH 0 0 0.7\n";
    write("all.xyz", text);
    for (const int rank : {0, 2}) {
        clear();
        Running running = held_up(3);
        ASSERT_TRUE(running.until([&] { return files_named("held_").size() == 3; }));
        kill(running.ranks().at(rank), SIGUSR1);
        // Each rank saves as soon as it has heard of the stop.
        ASSERT_TRUE(running.until([&] { return files_named("_stopped.h5").size() >= 3; }));
        let_go();
        const Finished stopped = running.finish(in_time);
        ASSERT_EQ(stopped.status, 3) << stopped.err;
        EXPECT_THAT(stopped.out, HasSubstr("3 have not converged and 0 have failed. STOPPED by a signal"));
        EXPECT_EQ(stopped.extra("stop_reason"), "signal");
        EXPECT_THAT(lines(), SizeIs(3));
    }
    ASSERT_EQ(job(batch, 3).status, 0);
    EXPECT_EQ(successes(), all_numbers());
}

TEST_F(Farm, AStopThatFindsNoSafePointKeepsTheFinishedJobsLogs) {
    for (const int large : {0, 1}) {
        write_frames(large);
        Running running = held_up(2);
        ASSERT_TRUE(until_only_the_large_one_is_left(running));
        running.send(SIGUSR1);
        const Finished stopped = running.finish(in_time);
        EXPECT_EQ(stopped.status, 3);
        EXPECT_THAT(stopped.err, HasSubstr("within a step"));
        EXPECT_EQ(stopped.result().at("success"), false);
        EXPECT_EQ(stopped.extra("stop_reason"), "signal");
        expect_whole_logs(stopped.out);
    }
}

TEST_F(Farm, AJobMayOutlastTheTimeoutButAFrozenRankMayNot) {
    for (const auto& [large, frozen] : {std::pair{0, 1}, {1, 1}, {1, 0}}) {
        write_frames(large);
        Running running = held_up(2, " --rank-timeout 2");
        ASSERT_TRUE(until_only_the_large_one_is_left(running));
        ASSERT_EQ(running.finish(3).status, -1) << read("job.err");
        kill(running.ranks().at(frozen), SIGSTOP);
        const Finished ended = running.finish(in_time);
        EXPECT_EQ(ended.status, 1);
        EXPECT_THAT(ended.err, HasSubstr(fmt::format("rank {} has waited 2 s for rank {}", 1 - frozen, frozen)));
        expect_whole_logs(ended.out);
    }
}

TEST_F(Farm, AJobThatHangsEndsTheRun) {
    for (const int rank : {0, 1}) {
        write_frames(rank);
        const Finished ended = held_up(2, " --rank-timeout 2", "hung job").finish(in_time);
        EXPECT_EQ(ended.status, 1);
        EXPECT_THAT(ended.err, HasSubstr(fmt::format("job {} has computed nothing on rank {}", rank + 1, rank)));
    }
}

TEST_F(Farm, AMachinesFailureSparesTheRestButResultsThatCannotBeWrittenEndTheRun) {
    write_frames(frames);
    const std::string faults = fmt::format("LD_PRELOAD={} FAULT=dsyevd_ FAULT_RANK=1", HAYATE_FAULTS);
    const Finished failed = start(batch, 2, "job", faults).finish(in_time);
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.err, HasSubstr("job 2: all.xyz, line 5: LAPACK's dsyevd failed"));
    EXPECT_THAT(lines(), SizeIs(frames));
    EXPECT_THAT(successes(), Contains(1));

    write_frames(0);
    write("hold", "");
    const Finished ended = start("all.xyz --device cpu --jsonl /dev/full" + minimal, 2, "job",
                                 fmt::format("LD_PRELOAD={} FAULT='long job' FAULT_FROM=hold", HAYATE_FAULTS))
                               .finish(in_time);
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.err, HasSubstr("rank 0: /dev/full: cannot be written"));
}

}  // namespace
}  // namespace hayate
