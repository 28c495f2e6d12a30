// The host's memory: how much of it a rank may use, and how much it has used.
#pragma once

#include <filesystem>
#include <string>

#include "core/communicator.hpp"

namespace hayate {

struct MemoryLimit {
    double bytes;
    std::string source;  ///< in words
};

/// The least that any rank has, when the machine's memory and each cgroup's limit is divided evenly among the ranks
/// that it holds. /proc and /sys are looked for under `root`. Collective.
[[nodiscard]] MemoryLimit host_memory_limit(const Communicator& ranks, const std::filesystem::path& root = "/");

/// The most that this process has had resident, in bytes.
[[nodiscard]] double peak_host_bytes();

}  // namespace hayate
