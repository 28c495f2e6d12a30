// What a failed GPU or network does to a job, and to the jobs after it.
#include "gpu/gpu.hpp"
#include "program/running.hpp"

namespace hayate {
namespace {

using testing::HasSubstr;

class GpuFailures : public InAFolder {
protected:
    void SetUp() override {
        if (count_gpus() == 0) GTEST_SKIP() << "there is no GPU";
    }

    [[nodiscard]] static std::string with(const std::string& fault) {
        return fmt::format("LD_PRELOAD={} FAULT='{}' FAULT_FROM=begin", HAYATE_FAULTS, fault);
    }
    [[nodiscard]] int failures() const {
        return int(std::ranges::count_if(lines(), [](const Json& line) { return line.at("success") == false; }));
    }
    void write_frames(const std::string& first, int firsts, const std::string& then, int thens) const {
        std::string frames;
        for (int i = 0; i < firsts + thens; ++i) frames += i < firsts ? first : then;
        write("many.xyz", frames);
    }

    const std::string batch = "many.xyz --device gpu --jsonl all.jsonl --populations none";
};

TEST_F(GpuFailures, AnIllegalAddressEndsABatchAndTheSameCommandFinishesIt) {
    write_frames(contents(water), 60, "", 0);
    Running running = start(batch, 1, "job", with("stray write"));
    ASSERT_TRUE(running.until([&] { return !lines().empty(); }));
    write("begin", "");
    const Finished failed = running.finish(60);
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.err, HasSubstr("only by a new process"));
    EXPECT_EQ(failures(), 1);

    EXPECT_EQ(job(batch).status, 0);
    EXPECT_EQ(lines().size(), 60);
    EXPECT_EQ(failures(), 0);
}

TEST_F(GpuFailures, AnIllegalAddressOnAnyRankEndsTheBatchOfAll) {
    write_frames(contents(water), 120, "", 0);
    for (const int rank : {0, 1}) {
        for (const char* name : {"all.jsonl", "begin"}) remove(folder / name);
        Running running = start(batch, 2, "job", fmt::format("{} FAULT_RANK={}", with("stray write"), rank));
        ASSERT_TRUE(running.until([&] { return lines().size() > 4; }));
        write("begin", "");
        const Finished failed = running.finish(60);
        EXPECT_EQ(failed.status, 1);
        EXPECT_THAT(failed.err, HasSubstr(fmt::format("on rank {}, the GPU can be used again only by a new", rank)));
        EXPECT_EQ(failures(), 1);
    }
    EXPECT_EQ(job(batch, 2).status, 0);
    EXPECT_EQ(lines().size(), 120);
    EXPECT_EQ(failures(), 0);
}

TEST_F(GpuFailures, AFailedAllocationCostsOnlyItsOwnJob) {
    write_frames(contents(water), 40, contents(HAYATE_SOURCE "/inputs/valinomycin.xyz"), 1);
    write("many.xyz", read("many.xyz") + contents(water) + contents(water));
    Running running = start(batch, 1, "job", with("full gpu"));
    ASSERT_TRUE(running.until([&] { return !lines().empty(); }));
    write("begin", "");
    const Finished ended = running.finish(60);
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.err, HasSubstr("job 41: "));
    EXPECT_THAT(ended.err, HasSubstr("out of memory"));
    EXPECT_EQ(lines().size(), 43);
    EXPECT_EQ(failures(), 1) << ended.err;
}

// Two ranks share one card if each claims a host of its own, and then NCCL joins them by sockets.
TEST_F(GpuFailures, ANetworkErrorEndsAllRanksWithItsCause) {
    write("rank.sh", "NCCL_HOSTID=host$OMPI_COMM_WORLD_RANK$PMI_RANK exec \"$@\"\n");
    Running running = start("ethanol.xyz --method hf --task optimize --reduction nccl --checkpoint c.h5", 2, "job",
                            with("no network") + " FAULT_RANK=1 NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 sh rank.sh");
    ASSERT_TRUE(running.until_logged("Converged in"));
    write("begin", "");
    const Finished failed = running.finish(20);
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.err, HasSubstr("NCCL failed in"));
    EXPECT_FALSE(checkpoint().orbitals.empty());
}

}  // namespace
}  // namespace hayate
