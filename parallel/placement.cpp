#include "parallel/placement.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace hayate {

Placement::Placement(const Communicator& ranks) {
    std::array<char, 256> name{};
    host = gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
    const std::vector<std::string> hosts = ranks.gather(host);
    rank_on_node = int(std::count(hosts.begin(), hosts.begin() + ranks.rank(), host));

    std::string binding = host + ':';
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0) {
        for (int core = 0; core < CPU_SETSIZE; ++core) {
            if (CPU_ISSET(core, &set)) binding += std::to_string(core) + ' ';
        }
    }
    const std::vector<std::string> bindings = ranks.gather(binding);
    cores = std::max(1, omp_get_num_procs() / int(std::ranges::count(bindings, binding)));
}

}  // namespace hayate
