#include "app/self_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "app/watchdog.hpp"
#include "core/errors.hpp"
#include "driver/hardware/checks.hpp"
#include "driver/log/log.hpp"
#include "parallel/nccl.hpp"
#include "parallel/rank_group.hpp"
#include "parallel/scalapack_eigensolver.hpp"

namespace hayate {
namespace {

/// Such a check takes a second or two.
constexpr std::chrono::seconds exchange_limit{25};

std::vector<Finding> gather(const Communicator& ranks, const Finding& own) {
    std::vector<Finding> findings;
    for (const std::string& text : ranks.gather((own.passed ? '+' : '-') + own.detail)) {
        findings.push_back({text.front() == '+', text.substr(1)});
    }
    return findings;
}

class SelfTest {
public:
    SelfTest(const Communicator& ranks, const Log& log) : ranks_(ranks), log_(log) {}

    /// A check that each rank does alone. It has no limit, as the driver may first have to compile the kernels.
    template <class Check>
    void on_each_rank(const std::string& subject, Check check) {
        Finding own;
        try {
            own = check();
        } catch (const std::exception& error) {
            own = {false, error.what()};
        }
        int rank = 0;
        for (const Finding& finding : gather(ranks_, own))
            record(fmt::format("{} of rank {}", subject, rank++), finding);
    }

    /// A check that the ranks do together. The first rank on which it fails speaks for it.
    template <class Check>
    void together(const std::string& subject, Check check) {
        const Watchdog watchdog(exchange_limit, fmt::format("rank {}: the self-test of {}", ranks_.rank(), subject));
        const std::vector<Finding> findings = gather(ranks_, check());
        const auto bad = std::ranges::find(findings, false, &Finding::passed);
        if (bad == findings.end()) return record(subject, findings.front());
        record(subject, {false, fmt::format("on rank {}, {}", bad - findings.begin(), bad->detail)});
    }

    [[nodiscard]] const std::vector<std::string>& failed() const { return failed_; }

private:
    void record(const std::string& subject, const Finding& finding) {
        log_.check(subject, finding);
        if (!finding.passed) failed_.push_back(subject);
    }

    const Communicator& ranks_;
    const Log& log_;
    std::vector<std::string> failed_;
};

/// Times the reduction in use, and logs the figures as the options of benchmarks/scaling_model.py.
class NetworkTest {
public:
    NetworkTest(const Options& options, const MpiCommunicator& ranks, const Devices& devices, const Log& log)
        : options_(options), ranks_(ranks), devices_(devices), log_(log), reduction_(*devices.sums().reduction) {}

    void run() && {
        // NCCL joins ranks that differ in NCCL_HOSTID by the network.
        const char* claimed = uses_nccl() ? std::getenv("NCCL_HOSTID") : nullptr;
        const std::vector<std::string> hosts =
            ranks_.gather(claimed != nullptr ? claimed : devices_.placements()[ranks_.rank()].resources.host);
        const std::multiset<std::string> all(hosts.begin(), hosts.end());
        const std::string fullest =
            *std::ranges::max_element(hosts, {}, [&](const std::string& host) { return all.count(host); });
        const int per_host = int(all.count(fullest));
        const bool has_one_host = per_host == ranks_.size();

        if (per_host == 1) {
            log_.note("network within a host", "not measured, as no host has two ranks");
        } else {
            const int first = int(std::ranges::find(hosts, fullest) - hosts.begin());
            report("within", "a host", fmt::format("{} ranks of {}", per_host, fullest),
                   has_one_host ? measure(ranks_, reduction_) : measure_group(hosts[ranks_.rank()] == fullest, first));
        }
        // The model takes these figures for all traffic of a job on several hosts, so all ranks take part.
        if (has_one_host) {
            log_.note("network between hosts", "not measured, as all ranks are on one host");
        } else {
            const std::size_t count = std::set(hosts.begin(), hosts.end()).size();
            report("between", "hosts", fmt::format("{} ranks of {} hosts", ranks_.size(), count),
                   measure(ranks_, reduction_));
            model_options_.push_back(fmt::format("--per-node {}", per_host));
        }
        if (!model_options_.empty()) log_.note("for scaling_model.py", fmt::to_string(fmt::join(model_options_, " ")));
    }

private:
    [[nodiscard]] bool uses_nccl() const { return reduction_.name() == "nccl"; }

    [[nodiscard]] Network measure(const Communicator& ranks, Reduction& reduction) const {
        const Watchdog watchdog(exchange_limit, fmt::format("rank {}: the self-test of the network", ranks_.rank()));
        return measure_network(ranks, devices_.backend(), reduction);
    }

    /// With a reduction of the same kind, while the other ranks wait. `first` is a member.
    [[nodiscard]] Network measure_group(bool is_member, int first) const {
        const RankGroup group(ranks_, int(is_member));
        Network network{};
        if (is_member) {
            const Seconds timeout(options_.nccl_timeout.value_or(usual_nccl_timeout.count()));
            const std::unique_ptr<Reduction> reduction =
                uses_nccl() ? make_nccl_reduction(group, devices_.gpu()->stream(), timeout)
                            : std::make_unique<HostReduction>(group);
            network = measure(group, *reduction);
        }
        ranks_.copy_from(first, std::span(&network, 1));
        return network;
    }

    void report(std::string_view option, std::string_view where, const std::string& who, Network network) {
        const double gigabytes = network.bytes_per_second / 1e9, microseconds = 1e6 * network.latency;
        log_.note(fmt::format("network {} {}", option, where),
                  fmt::format("{}, by {}: each receives {:.3g} GB/s, with a latency of {:.1f} microseconds", who,
                              reduction_.name(), gigabytes, microseconds));
        model_options_.push_back(fmt::format("--{} {:.3g} {:.1f}", option, gigabytes, microseconds));
    }

    const Options& options_;
    const MpiCommunicator& ranks_;
    const Devices& devices_;
    const Log& log_;
    Reduction& reduction_;
    std::vector<std::string> model_options_;
};

}  // namespace

void run_self_test(const Options& options, const MpiCommunicator& ranks) {
    const Stopwatch watch;
    const Log log(ranks.rank() == 0);
    log.title();
    constexpr int few_functions = 20;  // so that each rank gets an eigensolver of its own
    const Hardware hardware(options, ranks, &ranks, {few_functions});
    log.hardware(hardware);
    const Machine machine = hardware.machine();
    Backend& backend = machine.backend;

    SelfTest test(ranks, log);
    test.on_each_rank("device", [&] { return check_device(backend, machine.eigensolver); });
    HostReduction through_mpi(ranks);
    test.together("sums by mpi", [&] { return check_sums(ranks, backend, through_mpi); });
    if (const std::string name = machine.reduction.name(); name != through_mpi.name()) {
        test.together("sums by " + name, [&] { return check_sums(ranks, backend, machine.reduction); });
    }
    test.together("ScaLAPACK", [&] {
        ScalapackEigensolver scalapack(ranks);
        return check_eigensolver(ranks, backend, scalapack);
    });
    if (!test.failed().empty())
        throw MachineError(fmt::format("the self-test failed: {}", fmt::join(test.failed(), ", ")));
    NetworkTest(options, ranks, hardware.devices(), log).run();
    log.checks_passed(watch.seconds(), hardware.devices().warnings().size());
}

}  // namespace hayate
