#include "io/file_lock.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <random>

#include "core/host_name.hpp"
#include "core/text.hpp"
#include "io/output_file.hpp"

namespace hayate {
namespace {

using namespace std::chrono_literals;
using FileClock = std::filesystem::file_time_type::clock;

constexpr auto heartbeat_period = 2s;
/// A holder has died if we see no beat for the first time, or if its last is older than hosts' clocks ever differ.
constexpr auto longest_silence = 30s, oldest_heartbeat = 3600s;

/// Within it, process numbers mean the same.
std::string process_space() {
    std::error_code ignored;
    return fmt::format("{}/{}", host_name(), std::filesystem::read_symlink("/proc/self/ns/pid", ignored).string());
}

/// What a lock says: three lines, with a process space, a process and a random number.
struct LockHolder {
    std::string space, process, token;
    std::filesystem::file_time_type heartbeat;

    explicit LockHolder(const std::filesystem::path& lock) {
        std::ifstream file(lock);  // opening it also makes NFS look up its time anew
        for (std::string* line : {&space, &process, &token}) std::getline(file, *line);
        std::error_code missing;
        heartbeat = std::filesystem::last_write_time(lock, missing);
    }
    bool operator==(const LockHolder&) const = default;

    [[nodiscard]] std::string signature() const { return fmt::format("{}\n{}\n{}\n", space, process, token); }
    [[nodiscard]] bool is_on_this_host() const { return space == process_space(); }

    [[nodiscard]] bool has_ended() const {
        if (heartbeat == std::filesystem::file_time_type::min()) return false;  // the lock is gone
        if (heartbeat < FileClock::now() - oldest_heartbeat) return true;
        if (!is_on_this_host()) return false;
        // Another user's processes may be hidden. One that has ended and not yet been waited for has no command.
        if (kill(parse_integer(process).value_or(getpid()), 0) != 0 && errno == EPERM) return false;
        return std::ifstream("/proc/" + process + "/cmdline").peek() == EOF;
    }
};

/// Empty if the file needs none.
std::filesystem::path lock_of(const std::filesystem::path& file) {
    const std::optional<std::filesystem::path> target = replaceable(file);
    return target ? target->parent_path() / fmt::format(".{}.hayate-lock", target->filename().string()) : "";
}

}  // namespace

bool FileLock::exists_for(const std::filesystem::path& file) {
    std::error_code missing;
    return std::filesystem::exists(lock_of(file), missing);
}

FileLock::FileLock(const std::filesystem::path& file, IfHeld if_held) : path_(lock_of(file)) {
    if (path_.empty()) return;
    signature_ = fmt::format("{}\n{}\n{}\n", process_space(), getpid(), std::random_device()());

    bool has_taken_over = false;
    std::optional<LockHolder> known;
    auto known_since = std::chrono::steady_clock::now();
    for (auto pause = 1ms; !create(); pause = std::min(2 * pause, 50ms)) {
        const LockHolder holder(path_);
        const bool has_beaten = known && !holder.token.empty() && known->token == holder.token && known != holder;
        if (known != holder) known_since = std::chrono::steady_clock::now();
        known = holder;
        if (holder.has_ended() || std::chrono::steady_clock::now() - known_since > longest_silence) {
            std::error_code fault;
            if (LockHolder(path_) == holder) std::filesystem::remove(path_, fault);
            if (fault) return;
            has_taken_over = true;
        } else if (if_held == IfHeld::give_up && (has_beaten || holder.is_on_this_host())) {
            is_anothers_ = true;
            return;
        } else {
            std::this_thread::sleep_for(pause);
        }
    }
    if (has_taken_over) remove_drafts(file);
}

bool FileLock::create() {
    std::FILE* file = std::fopen(path_.c_str(), "wx");
    if (file == nullptr) return errno != EEXIST;
    const bool is_signed = std::fputs(signature_.c_str(), file) >= 0;
    if (std::fclose(file) != 0 || !is_signed) {
        std::remove(path_.c_str());
        return true;
    }
    heartbeat_ = std::jthread([this](const std::stop_token& end) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        for (std::error_code ignored;
             !never.wait_for(lock, end, heartbeat_period, [&] { return end.stop_requested(); });)
            std::filesystem::last_write_time(path_, FileClock::now(), ignored);
    });
    return true;
}

FileLock::~FileLock() {
    if (!heartbeat_.joinable()) return;
    heartbeat_ = {};
    if (LockHolder(path_).signature() == signature_) std::remove(path_.c_str());
}

}  // namespace hayate
