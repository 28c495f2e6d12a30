// On every rank a worker's thread runs the jobs, while the main thread sleeps and looks for letters in turn. Rank 0's
// also keeps the queue and writes the results, so that no job delays either.
#include "app/job_farm.hpp"

#include <fmt/format.h>

#include <utility>

#include "parallel/mailbox.hpp"

namespace hayate {
namespace {

/// In seconds, between two looks into the mailbox. The pause doubles while nothing happens. All wait for rank 0.
constexpr double shortest_pause = 5e-5, longest_pause_of_rank_0 = 2e-3, longest_pause = 2e-2;
/// In seconds. A longer turn of the loop counts as this, so that the hours for which a run was suspended do not count.
constexpr double longest_turn = 0.25;

/// A letter's first part. The next two are the sender's reason to stop, and the grace that its job needs.
enum class Subject {
    alive,
    job,     ///< from rank 0, with the index
    report,  ///< to rank 0, with the report's members and why the device is lost
    end      ///< the sender's last letter
};

class Farm {
public:
    Farm(std::span<const std::size_t> pending, const FarmWork& work, const MpiCommunicator& ranks, WorkerThread& worker,
         Process& process)
        : work_(work),
          worker_(worker),
          process_(process),
          mailbox_(ranks),
          rank_(ranks.rank()),
          queue_(pending.subspan(ranks.size())),
          running_(ranks.size()),
          job_(pending[rank_]) {
        for (int other = 0; other < ranks.size(); ++other) {
            if ((other == 0) != (rank_ == 0)) silence_[other] = 0;
        }
    }

    FarmEnd run() && try {
        process_.monitor.before_the_end([this](StopReason stop) {
            const std::scoped_lock lock(of_output_);
            if (stop != StopReason::none) work_.cut_short(stop);
            write_logs();
        });
        start(job_);
        for (double pause = shortest_pause; !silence_.empty();) {
            const bool job_has_ended = worker_.wait(std::chrono::duration<double>(pause));
            if (job_has_ended) hand_in();
            const std::optional<Mailbox::Letter> letter = mailbox_.receive();
            if (letter) read(*letter);
            keep_watch();
            pause = job_has_ended || letter
                        ? 0
                        : std::clamp(2 * pause, shortest_pause, rank_ == 0 ? longest_pause_of_rank_0 : longest_pause);
        }
        process_.monitor.stand_down();
        process_.monitor.before_the_end({});
        return {queue_.size(), why_lost_};
    } catch (const std::bad_alloc&) {
        process_.monitor.end_process(fmt::format("rank {}: the host is out of memory", rank_));
    } catch (const std::exception& error) {
        process_.monitor.end_process(fmt::format("rank {}: {}", rank_, error.what()));
    }

private:
    void start(std::size_t index) {
        job_ = index;
        stillness_ = 0;
        worker_.start([this] { report_ = work_.run(job_); });
    }

    void send(int receiver, Subject subject, std::vector<std::string> parts = {}) {
        parts.insert(parts.begin(), {std::to_string(int(subject)), std::to_string(int(process_.stop.local())),
                                     std::to_string(process_.monitor.grace())});
        mailbox_.send(receiver, parts);
    }

    /// To all that this rank is in touch with.
    void tell(Subject subject) {
        if (has_said_end_) return;
        for (const auto& [other, seconds] : silence_) send(other, subject);
        has_said_end_ = subject == Subject::end;
    }

    void hand_in() {
        process_.monitor.stand_by();  // a stop's grace holds for the other ranks' jobs too
        if (rank_ == 0) return take(0, report_, work_.why_lost());
        const auto& [index, status, text, ending, entry, log] = report_;
        send(0, Subject::report,
             {std::to_string(index), std::to_string(int(status)), text, ending, entry, log, work_.why_lost()});
    }

    void read(const Mailbox::Letter& letter) {
        const int sender = letter.sender;
        const auto subject = Subject(std::stoi(letter.parts.at(0)));
        silence_.at(sender) = 0;
        process_.stop.adopt(StopReason(std::stoi(letter.parts.at(1))));
        process_.monitor.grant_grace(std::stoi(letter.parts.at(2)));
        const auto body = std::span(letter.parts).subspan(3);
        if (subject == Subject::job) {
            start(std::stoul(body[0]));
        } else if (subject == Subject::report) {
            take(sender, {std::stoul(body[0]), ExitStatus(std::stoi(body[1])), body[2], body[3], body[4], body[5]},
                 body[6]);
        } else if (subject == Subject::end) {
            tell(Subject::end);
            silence_.erase(sender);
        }
    }

    /// On rank 0. The next job goes out first, so that its rank does not wait for the disk.
    void take(int from, const Report& report, const std::string& why_lost) {
        if (why_lost_.empty() && !why_lost.empty()) why_lost_ = fmt::format("on rank {}, {}", from, why_lost);
        const std::optional<std::size_t> next = next_job();
        if (next && from > 0) send(from, Subject::job, {std::to_string(*next)});
        {
            const std::scoped_lock lock(of_output_);
            work_.record(report);
            if (from > 0) logs_.push_back(report.log);
            if (!worker_.is_busy()) write_logs();  // else they would cut into the live one
        }
        if (next && from == 0) start(*next);
        if (!next && --running_ == 0) tell(Subject::end);
    }

    std::optional<std::size_t> next_job() {
        if (queue_.empty() || !why_lost_.empty() || process_.stop.local() != StopReason::none) return std::nullopt;
        return std::exchange(queue_, queue_.subspan(1)).front();
    }

    void write_logs() {
        for (const std::string& log : std::exchange(logs_, {})) Log(true).write(log);
    }

    /// A rank is lost if its letters cease, and a job if it ceases to compute. Neither depends on how long a job is.
    void keep_watch() {
        const double timeout = process_.monitor.timeout();
        const double turn = std::min(std::exchange(turn_, {}).seconds(), longest_turn);
        const StopReason stop = process_.stop.local();
        if (std::exchange(told_stop_, stop) != stop || since_told_.seconds() > std::min(1.0, timeout / 4)) {
            tell(Subject::alive);
            since_told_ = {};
        }
        for (auto& [other, seconds] : silence_) {
            seconds += turn;
            if (seconds < timeout) continue;
            process_.monitor.end_process(
                fmt::format("rank {} has waited {:g} s for rank {}, which is frozen or cut off, or else needs a longer "
                            "--rank-timeout",
                            rank_, timeout, other));
        }
        if (!worker_.is_busy()) return;
        const std::chrono::nanoseconds used = worker_.time_used();
        stillness_ = std::exchange(time_used_, used) == used ? stillness_ + turn : 0;
        if (stillness_ < timeout) return;
        process_.monitor.end_process(fmt::format(
            "job {} has computed nothing on rank {} for {:g} s: it hangs, or else needs a longer --rank-timeout",
            job_ + 1, rank_, timeout));
    }

    const FarmWork& work_;
    WorkerThread& worker_;
    Process& process_;
    Mailbox mailbox_;
    int rank_;

    // Rank 0's account of all jobs.
    std::span<const std::size_t> queue_;
    int running_;
    std::string why_lost_;
    std::mutex of_output_;           ///< the monitor's thread may have the last word
    std::vector<std::string> logs_;  ///< of the other ranks' finished jobs

    // This rank's job.
    std::size_t job_;
    Report report_{0};
    std::chrono::nanoseconds time_used_{};
    double stillness_ = 0;  ///< seconds since that has grown

    std::map<int, double> silence_;  ///< seconds since a letter: of each other rank on rank 0, and else of rank 0
    Stopwatch turn_, since_told_;
    StopReason told_stop_ = StopReason::none;
    bool has_said_end_ = false;
};

}  // namespace

FarmEnd run_farm(std::span<const std::size_t> pending, const FarmWork& work, const MpiCommunicator& ranks,
                 WorkerThread& worker, Process& process) {
    return Farm(pending, work, ranks, worker, process).run();
}

}  // namespace hayate
