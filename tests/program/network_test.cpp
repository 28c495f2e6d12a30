// The self-test's figures for the network.
#include <regex>

#include "driver/hardware/checks.hpp"
#include "program/running.hpp"

namespace hayate {
namespace {

using testing::ContainsRegex, testing::Not;

// The made-up ring passes a piece of 1 / n of the bytes n - 1 times to add it up, and as often to hand it round.
TEST(NetworkFit, FindsAMadeUpRingsFiguresInLittleOfItsTime) {
    for (const Network truth : {Network{300e9, 15e-6}, {10e9, 2e-6}, {0.1e9, 200e-6}}) {
        for (const int ranks : {2, 8, 64}) {
            double spent = 0;
            int trials = 0;
            const Network found = fit_network(ranks, 128 << 20, [&](std::size_t bytes, int sums) {
                double seconds = truth.latency;
                for (int step = 0; step < 2 * (ranks - 1); ++step)
                    seconds += double(bytes) / ranks / truth.bytes_per_second;
                seconds *= sums * (++trials % 2 == 1 ? 1.5 : 1);  // every other trial is disturbed
                spent += seconds;
                return seconds;
            });
            EXPECT_NEAR(found.bytes_per_second / truth.bytes_per_second, 1, 1e-3);
            EXPECT_NEAR(found.latency / truth.latency, 1, 1e-2);
            EXPECT_LT(spent, 2);
        }
    }
}

class NetworkTest : public InAFolder {
protected:
    /// One rank may be on another host.
    [[nodiscard]] std::string log_of(int ranks, int rank_elsewhere = -1) const {
        const Finished test =
            run("--self-test --device cpu",
                fmt::format("{} {} env OMP_NUM_THREADS=1 LD_PRELOAD={} FAULT='another host' FAULT_RANK={} {}",
                            HAYATE_MPIEXEC, ranks, HAYATE_FAULTS, rank_elsewhere, HAYATE_PROGRAM));
        EXPECT_EQ(test.status, 0) << test.out << test.err;
        return test.out;
    }

    static void expect_options(const std::string& log, const std::string& pattern) {
        std::smatch match;
        ASSERT_TRUE(std::regex_search(log, match, std::regex("for scaling_model.py +" + pattern + "\n"))) << log;
        for (std::size_t figure = 1; figure < match.size(); ++figure) EXPECT_GT(std::stod(match[figure]), 0) << log;
    }

    const std::string figures = " ([0-9.e+-]+) ([0-9.]+)";
};

TEST_F(NetworkTest, MeasuresAsMuchAsTheLaunchHas) {
    EXPECT_THAT(log_of(1), testing::AllOf(ContainsRegex("within a host +not measured"),
                                          ContainsRegex("between hosts +not measured"), Not(HasSubstr("--within"))));
    expect_options(log_of(2), "--within" + figures);
    expect_options(log_of(2, 1), "--between" + figures + " --per-node 1");

    const std::string log = log_of(3, 0);
    EXPECT_THAT(log, ContainsRegex("within a host +2 ranks of "));
    EXPECT_THAT(log, ContainsRegex("between hosts +3 ranks of 2 hosts, by mpi"));
    expect_options(log, "--within" + figures + " --between" + figures + " --per-node 2");
}

}  // namespace
}  // namespace hayate
