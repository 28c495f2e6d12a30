#include "driver/stops/shutdown_monitor.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "core/errors.hpp"
#include "core/waiting.hpp"

namespace hayate {
namespace {

constexpr std::chrono::duration<double> round_time{0.05};
/// In seconds, for the main thread to reach a safe point and to report in full. With the longest step that is awaited,
/// it stays under the 30 s that a queue usually leaves between SIGTERM and SIGKILL.
constexpr double least_grace = 10, longest_awaited_step = 15;

void say(const std::string& message) { std::fputs(fmt::format("hayate: {}\n", message).c_str(), stderr); }

/// The cause of its failure, if any.
std::string attempt(const std::function<void(StopReason)>& duty, StopReason reason) {
    try {
        if (duty) duty(reason);
        return "";
    } catch (const std::exception& error) {
        return error.what();
    }
}

}  // namespace

ShutdownMonitor::ShutdownMonitor(const StopRequest& stop)
    : stop_(stop), thread_([this](const std::stop_token& end) { walk(end); }) {}

void ShutdownMonitor::join(int rank, int ranks) {
    const std::scoped_lock lock(mutex_);
    rank_ = rank;
    alone_ = ranks == 1;
}

void ShutdownMonitor::wait_at_most(double seconds) {
    const std::scoped_lock lock(mutex_);
    timeout_ = seconds;
}

double ShutdownMonitor::timeout() {
    const std::scoped_lock lock(mutex_);
    return timeout_;
}

int ShutdownMonitor::grace() const {
    const double step = step_;
    return int(least_grace + (step < longest_awaited_step ? step : 0));
}

void ShutdownMonitor::take(Duties duties) {
    const std::scoped_lock lock(mutex_);
    duties_ = std::move(duties);
}

void ShutdownMonitor::stand_down() {
    const std::scoped_lock lock(mutex_);
    stood_down_ = true;
}

void ShutdownMonitor::stand_by() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(stood_down_, false)) rounds_since_stop_ = 0;
}

void ShutdownMonitor::before_the_end(std::function<void(StopReason)> duty) {
    const std::scoped_lock lock(mutex_);
    last_duty_ = std::move(duty);
}

void ShutdownMonitor::end_process(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    fail(cause);
}

void ShutdownMonitor::walk(const std::stop_token& end) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    while (!never.wait_for(lock, end, round_time, [&] { return end.stop_requested(); })) {
        if (!stood_down_) check_stop();
        if (!alone_) check_ranks();
    }
}

void ShutdownMonitor::check_stop() {
    const StopReason reason = stop_.local();
    if (reason == StopReason::none) return;
    if (rounds_since_stop_++ == 0) attempt(duties_.save, reason);  // the last save reports a failure
    const double allowed = std::max(grace(), granted_.load());
    if (rounds_since_stop_ * round_time.count() < allowed) {
        signals_in_grace_ = StopRequest::signals();
    } else if (rank_ == 0) {
        const std::string of_job = attempt(duties_.last_words, reason), of_run = attempt(last_duty_, reason);
        const std::string& fault = of_job.empty() ? of_run : of_job;
        say(fault.empty() ? fmt::format("stopped by {}, within a step that outlasted {:g} s", in_words(reason), allowed)
                          : fault);
        std::_Exit(int(fault.empty() ? ExitStatus::not_converged : ExitStatus::machine_failure));
    } else if (StopRequest::signals() > signals_in_grace_) {
        std::_Exit(int(ExitStatus::not_converged));  // not sooner, or the launcher would end rank 0 as it writes
    }
}

void ShutdownMonitor::check_ranks() {
    const std::uint64_t wait = Waiting::current();
    rounds_in_wait_ = wait != 0 && wait == wait_ ? rounds_in_wait_ + 1 : 0;
    wait_ = wait;
    if (const std::string cause = Waiting::why_hopeless(); !cause.empty() && wait != 0) {
        fail(fmt::format("rank {} has lost the network: {}", rank_, cause));
    } else if (double(rounds_in_wait_) * round_time.count() >= timeout_) {
        fail(fmt::format(
            "rank {} has waited {:g} s for the others: one of them is frozen or cut off, or else needs a longer "
            "--rank-timeout",
            rank_, timeout_));
    }
}

void ShutdownMonitor::fail(const std::string& cause) {
    say(cause);
    for (const auto& duty : {duties_.save, last_duty_}) {
        if (const std::string fault = attempt(duty, StopReason::none); !fault.empty()) say(fault);
    }
    std::_Exit(int(ExitStatus::machine_failure));
}

}  // namespace hayate
