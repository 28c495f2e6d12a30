// A thread that ends the process when the main one cannot: if a stop finds no safe point in time, or if the other ranks
// do not answer. The launcher then ends those.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "driver/stops/stop_request.hpp"

namespace hayate {

/// In seconds. It is far over any honest wait but that for ScaLAPACK with tens of thousands of functions.
inline constexpr double usual_rank_timeout = 1800;

class ShutdownMonitor {
public:
    /// What the monitor does for the job, on its own thread.
    struct Duties {
        /// As soon as a stop is asked for, since mpirun kills a second after its SIGTERM. Also if a rank is lost.
        std::function<void(StopReason)> save;
        /// When the grace has run out.
        std::function<void(StopReason)> last_words;
    };

    explicit ShutdownMonitor(const StopRequest& stop);

    void join(int rank, int ranks);
    void wait_at_most(double seconds);
    [[nodiscard]] double timeout();
    /// So long from one safe point to the next. A stop waits for that too, unless it is too long.
    void expect_steps_of(double seconds) { step_ = seconds; }
    /// In whole seconds, from a stop to the end within a step.
    [[nodiscard]] int grace() const;
    /// For another rank's job, which this process's end would end too.
    void grant_grace(int seconds) { granted_ = std::max(granted_.load(), seconds); }
    /// When it returns, none of the earlier duties is running.
    void take(Duties duties);
    /// The job's status is decided, so no stop may change it. Lost ranks still end the process.
    void stand_down();
    /// For the next job.
    void stand_by();

    /// A duty that outlasts the jobs, and follows theirs whenever the monitor ends the process.
    void before_the_end(std::function<void(StopReason)> duty);
    /// With the cause on standard error, the job's work saved, and status 1.
    [[noreturn]] void end_process(const std::string& cause);

private:
    void walk(const std::stop_token& end);
    void check_stop();
    void check_ranks();
    [[noreturn]] void fail(const std::string& cause);

    const StopRequest& stop_;
    std::mutex mutex_;
    Duties duties_;
    std::function<void(StopReason)> last_duty_;
    int rank_ = 0;
    bool alone_ = false, stood_down_ = false;
    double timeout_ = usual_rank_timeout;
    std::atomic<double> step_{0};
    std::atomic<int> granted_{0};

    // Times are counted in rounds, so that the hours for which a whole job was suspended do not count.
    int rounds_since_stop_ = 0, signals_in_grace_ = 0;
    std::uint64_t wait_ = 0, rounds_in_wait_ = 0;

    std::jthread thread_;
};

}  // namespace hayate
