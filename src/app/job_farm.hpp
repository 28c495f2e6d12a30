// Independent jobs, of which each rank takes the next one as soon as it is free.
#pragma once

#include "app/result_files.hpp"
#include "parallel/worker_thread.hpp"

namespace hayate {

struct FarmWork {
    /// Runs a job on the worker's thread. Rank 0's log is live, and the others' are in their reports.
    std::function<Report(std::size_t index)> run;
    /// After a job: why the rank can run no other, if it cannot.
    std::function<std::string()> why_lost;
    /// On rank 0, as soon as any rank's job has ended.
    std::function<void(const Report&)> record;
    /// On rank 0, if a stop has to end the process within a step. Never during `record`.
    std::function<void(StopReason)> cut_short;
};

/// As rank 0 knows it.
struct FarmEnd {
    std::size_t jobs_left = 0;  ///< never started, because of a stop or a lost device
    std::string why_lost{};
};

/// Rank r starts with job r of `pending`, which must have as many. Collective. If a rank freezes, a job hangs or
/// anything throws, it ends the process through the monitor, since jobs are still running.
[[nodiscard]] FarmEnd run_farm(std::span<const std::size_t> pending, const FarmWork& work, const MpiCommunicator& ranks,
                               WorkerThread& worker, Process& process);

}  // namespace hayate
