#include "parallel/host_memory.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>

#include "core/host_name.hpp"
#include "core/text.hpp"

namespace hayate {
namespace {

namespace fs = std::filesystem;

/// A line for each limit on the way from this process's cgroup up to the root: the cgroup's inode, and the bytes. The
/// files are those of the kernel's cgroup-v2.rst and cgroup-v1/memory.rst.
std::string cgroup_limits(const fs::path& root) {
    std::string limits;
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::size_t first = line.find(':'), second = line.find(':', first + 1);
        if (second == std::string::npos) continue;
        const std::string controllers = line.substr(first + 1, second - first - 1);
        const bool unified = controllers.empty();
        if (!unified && std::ranges::count(split(controllers, ","), "memory") == 0) continue;
        const fs::path mount = root / "sys/fs/cgroup" / controllers;
        for (fs::path group = fs::path(line.substr(second + 1)).relative_path();; group = group.parent_path()) {
            std::ifstream file(mount / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
            struct stat folder{};
            if (double bytes = 0; file >> bytes && stat((mount / group).c_str(), &folder) == 0)
                limits += fmt::format("{} {}\n", folder.st_ino, bytes);
            if (group.empty()) break;
        }
    }
    return limits;
}

}  // namespace

MemoryLimit host_memory_limit(const Communicator& ranks, const fs::path& root) {
    const double physical = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
    struct Pool {
        double bytes = 0;
        int ranks = 0;
    };
    std::map<std::pair<std::string, std::string>, Pool> pools;  // by host and name
    for (const std::string& text :
         ranks.gather(fmt::format("{}\nmachine {}\n{}", host_name(), physical, cgroup_limits(root)))) {
        const std::vector<std::string_view> lines = split(text, "\n");
        for (const std::string_view line : std::span(lines).subspan(1)) {
            const std::vector<std::string_view> words = split(line);
            Pool& pool = pools[{std::string(lines.front()), std::string(words.at(0))}];
            pool = {parse_real(words.at(1)).value(), pool.ranks + 1};
        }
    }
    MemoryLimit least{std::numeric_limits<double>::infinity(), ""};
    for (const auto& [name, pool] : pools) {
        if (pool.bytes / pool.ranks >= least.bytes) continue;
        least = {pool.bytes / pool.ranks, name.second == "machine" ? "the machine's memory" : "the cgroup's limit"};
        if (pool.ranks > 1) least.source += fmt::format(", shared by {} ranks", pool.ranks);
    }
    return least;
}

// Not getrusage(), whose figure starts at that of the process that has launched this one.
double peak_host_bytes() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return 1024 * kibibytes;
    }
    return 0;
}

}  // namespace hayate
