#include "parallel/rank_resources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <set>

#include "core/host_name.hpp"
#include "core/text.hpp"
#include "parallel/launcher.hpp"

namespace hayate {
namespace {

std::set<int> allowed_cores() {
    std::set<int> cores;
    // With OMP_PLACES or OMP_PROC_BIND, this thread has already been bound to the first place alone.
    for (int place = 0; place < omp_get_num_places(); ++place) {
        std::vector<int> members(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, members.data());
        cores.insert(members.begin(), members.end());
    }
    std::array<cpu_set_t, 16> mask{};
    if (cores.empty() && sched_getaffinity(0, sizeof mask, mask.data()) == 0) {
        for (int core = 0; core < int(mask.size()) * CPU_SETSIZE; ++core) {
            if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.insert(core);
        }
    }
    if (cores.empty()) {
        for (int core = 0; core < omp_get_num_procs(); ++core) cores.insert(core);
    }
    return cores;
}

std::vector<int> integers(std::string_view text) {
    std::vector<int> values;
    for (const std::string_view word : split(text)) values.push_back(parse_integer(word).value());
    return values;
}

}  // namespace

std::vector<RankResources> gather_resources(const Communicator& ranks, const std::vector<std::string>& cards) {
    const Launcher launcher;
    const int threads = launcher.has("OMP_NUM_THREADS") ? omp_get_max_threads() : 0;
    const int online = launcher.started_ranks() ? int(sysconf(_SC_NPROCESSORS_ONLN)) : 0;
    const std::vector<std::string> texts = ranks.gather(fmt::format(
        "{}\n{}\n{}\n{} {} {}\n", host_name(), fmt::join(allowed_cores(), " "), fmt::join(cards, " "), threads,
        launcher.number("SLURM_CPUS_ON_NODE").value_or(online), launcher.number("SLURM_GPUS_ON_NODE").value_or(0)));

    std::vector<RankResources> by_rank;
    for (const std::string& text : texts) {
        const std::vector<std::string_view> lines = split_lines(text), uuids = split(lines.at(2));
        const std::vector<int> counts = integers(lines.at(3));
        by_rank.push_back(
            {std::string(lines[0]), integers(lines[1]), {uuids.begin(), uuids.end()}, counts[0], counts[1], counts[2]});
    }
    return by_rank;
}

}  // namespace hayate
