// Whether a job has been asked to stop: by a signal, by the loss of its terminal, or by its own time limit.
#pragma once

#include <atomic>
#include <limits>

#include "core/communicator.hpp"
#include "core/timings.hpp"

namespace hayate {

enum class StopReason { none, signal, time_limit };

/// As in the JSON result and the checkpoint, of a job that has not converged.
[[nodiscard]] const char* key_of(StopReason reason);
/// As in "stopped by ...".
[[nodiscard]] const char* in_words(StopReason reason);

class StopRequest {
public:
    /// The time runs from the start of the process.
    explicit StopRequest(const Stopwatch& process) : process_(process) {}

    /// A signal handler may call it.
    static void count_signal();
    /// The same for an event that repeats by itself, and so counts once.
    static void hang_up();

    void limit_time(double seconds) { limit_ = seconds; }

    /// Another rank's, which has no job in common with this one.
    void adopt(StopReason reason) {
        if (reason != StopReason::none) adopted_ = reason;
    }

    /// Of this process alone. Any thread may ask.
    [[nodiscard]] static int signals();
    [[nodiscard]] StopReason local() const;

    /// Whether any of the ranks has been asked. Collective.
    bool poll(const Communicator& ranks);
    /// What the last poll has found.
    [[nodiscard]] StopReason agreed() const { return agreed_; }

private:
    const Stopwatch& process_;
    std::atomic<double> limit_{std::numeric_limits<double>::infinity()};
    std::atomic<StopReason> adopted_{StopReason::none};
    StopReason agreed_ = StopReason::none;
};

}  // namespace hayate
