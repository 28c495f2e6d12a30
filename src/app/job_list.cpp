#include "app/job_list.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <set>

#include "app/job_farm.hpp"
#include "app/rerun.hpp"
#include "app/result_files.hpp"
#include "core/digest.hpp"
#include "driver/earlier_job.hpp"
#include "driver/identity.hpp"
#include "driver/job_files.hpp"
#include "driver/model.hpp"
#include "driver/resolve_options.hpp"
#include "driver/results/qcschema.hpp"
#include "io/input_file.hpp"

namespace hayate {
namespace {

namespace fs = std::filesystem;

/// A fault in what a file has asked for names the file.
template <class Work>
auto at_place_of(const InputJob& input, const Options& typed, bool always, Work&& work) try {
    return work();
} catch (const InputError& error) {
    const bool placed = std::string_view(error.what()).starts_with(typed.input.string());
    if (placed || (!always && input.options.given.empty())) throw;
    throw InputError(fmt::format("{}: {}", input.place, error.what()));
}

/// Each job of several gets files of its own. Of a chain, only the last job exports.
void name_files(Options& options, std::size_t number, std::size_t count, const Options& typed, bool chain) {
    const auto numbered = [&](std::optional<fs::path>& file) {
        if (file)
            file->replace_filename(fmt::format("{}_{}{}", file->stem().string(), number, file->extension().string()));
    };
    options.prefix = fmt::format("{}_{}", options.file_prefix(), number);
    if (!chain) {
        for (auto* file : {&options.molden, &options.fchk, &options.checkpoint, &options.restart}) numbered(*file);
    } else if (number < count) {
        options.cubes.clear();
        options.molden.reset();
        if (typed.fchk) options.fchk.reset();
    }
}

/// --checkpoint stands for the one %chk of a chain. If the chain has several, a job keeps the name by which a later one
/// reads it.
void name_checkpoint(Options& options, std::span<InputJob> chain, std::size_t index, bool has_one_name) {
    GaussianParts& parts = chain[index].gaussian.value();
    if (parts.checkpoint.empty() || (options.checkpoint && has_one_name)) return;
    const fs::path own = own_checkpoint(parts.checkpoint);
    const auto reads_it = [&](const InputJob& later) {
        const GaussianParts& its = later.gaussian.value();
        return its.taken.any() && same_file(own_checkpoint(its.source()), own);
    };
    if (options.checkpoint) parts.old_checkpoint = parts.source();
    if (!options.checkpoint || std::ranges::any_of(chain.subspan(index + 1), reads_it)) options.checkpoint = own;
}

bool has_one_name(std::span<const InputJob> chain) {
    std::set<fs::path> written;
    for (const InputJob& job : chain) {
        const GaussianParts& parts = job.gaussian.value();
        if (!parts.old_checkpoint.empty() && written.contains(own_checkpoint(parts.old_checkpoint))) return false;
        if (!parts.checkpoint.empty()) written.insert(own_checkpoint(parts.checkpoint));
    }
    return written.size() <= 1;
}

/// With all that can be checked before the first one runs.
std::vector<Calculation> read_jobs(const Options& typed, const Communicator& ranks) {
    const std::string text = read_text_file(typed.input);
    const std::vector<std::string> digests = ranks.gather(digest(text));
    if (std::ranges::count(digests, digests.front()) < ranks.size())
        throw InputError(fmt::format("{}: the ranks see different files of this name", typed.input.string()));
    std::vector<InputJob> inputs = parse_input(text, typed.input, {typed.charge, typed.multiplicity});
    const bool chain = inputs.front().gaussian.has_value(), one_name = chain && has_one_name(inputs);
    std::vector<Calculation> jobs;
    for (InputJob& input : inputs) {
        Options options = at_place_of(input, typed, false, [&] { return resolve_options(typed, input); });
        if (chain) name_checkpoint(options, inputs, jobs.size(), one_name);
        if (inputs.size() > 1) name_files(options, jobs.size() + 1, inputs.size(), typed, chain);
        if (chain || jobs.empty()) {
            at_place_of(input, typed, false, [&] { check_names(options); });
            check_outputs(options, {}, ranks);
        }
        jobs.push_back({std::move(input), std::move(options), jobs.size() + 1});
    }
    return jobs;
}

class JobRunner {
public:
    JobRunner(const Options& typed, World world, Process& process)
        : typed_(typed),
          world_(world),
          process_(process),
          log_(world.ranks.rank() == 0, &process.stop),
          jobs_(read_jobs(typed, world.ranks)) {
        on_rank_0(world.ranks, [&] { results_.emplace(typed, jobs_); });
    }

    ExitStatus run() && {
        const std::vector<std::size_t> pending = start();
        const bool needs_all_ranks = typed_.eigensolver == EigensolverChoice::scalapack ||
                                     typed_.reduction == ReductionChoice::nccl || typed_.nccl_timeout;
        const auto ranks = std::size_t(world_.ranks.size());
        const bool apart = is_batch() && ranks > 1 && pending.size() >= ranks && !needs_all_ranks;
        return finish(apart ? run_apart(pending) : run_together(pending));
    }

private:
    [[nodiscard]] bool is_batch() const { return jobs_.size() > 1 && !jobs_.front().input.gaussian; }

    /// Returns the jobs that an earlier run has not finished.
    std::vector<std::size_t> start() {
        const std::vector<std::size_t> pending =
            plan_rerun(jobs_, typed_, [&](const Calculation& job) { return results_->is_finished(job); }, world_.ranks);
        log_.title();
        if (!results_) return pending;
        const std::string logs = results_->start(pending);
        if (pending.size() < jobs_.size() && results_->lines())
            log_.note("finished", fmt::format("{} of {} jobs, which {} holds", jobs_.size() - pending.size(),
                                              jobs_.size(), results_->lines()->path().string()));
        if (!logs.empty()) log_.write(logs.substr(0, logs.size() - 1));
        return pending;
    }

    /// Also if it throws, the report gets its entry and its log.
    void run_one(Report& report, const Communicator& ranks, bool is_live) {
        const std::size_t index = report.index;
        const Log log(is_live, &process_.stop, jobs_.size() > 1 ? &report.log : nullptr);
        Calculation job = jobs_[index];
        if (jobs_.size() > 1) log.write(fmt::format("\n======== Job {} of {}\n", index + 1, jobs_.size()));
        // Its files may be edited while it runs, so the fingerprint is taken before.
        const bool gets_line = ranks.rank() == 0 && (typed_.jsonl || jobs_.size() > 1);
        report.entry = job_entry(job, "", {});
        const std::string mark = text_of_rank_0(ranks, [&] { return gets_line ? fingerprint(job) : ""; });
        report.entry = job_entry(job, mark, {});
        if (!job.input.fault.empty()) throw InputError(job.input.fault);
        if (world_.ranks.rank() > 0) {
            job.options.json.reset();
            job.options.jsonl.reset();
        }
        const auto devices = [&] {
            if (!devices_) devices_ = std::make_shared<Devices>(typed_, world_);
            return devices_;
        };
        const auto take = [&](const Result& result) {
            report.text = atomic_result(result);
            report.ending = result.ending;
            if (jobs_.size() == 1) results_->write_json(report.text);  // even if its other files then fail
        };
        const Reply reply = at_place_of(jobs_[index].input, typed_, jobs_.size() > 1, [&] {
            return run_calculation(std::move(job), {process_, ranks, devices, log, take});
        });
        report.status = reply.status;
        if (gets_line) report.entry = job_entry(jobs_[index], mark, reply.files);
    }

    /// Only a frame's failure spares the other jobs. Of ranks that share it, all must have failed on the input.
    Report attempt(std::size_t index, const Communicator& ranks, bool is_live) {
        Report report{index};
        const auto fail = [&](ExitStatus status, const std::string& cause) {
            Log(is_live, &process_.stop, &report.log).failure(cause);
            report.status = status;
            report.text = cause;
        };
        try {
            run_one(report, ranks, is_live);
        } catch (const InputError& error) {
            fail(ExitStatus::bad_input, error.what());
            if (!is_batch() || (ranks.size() > 1 && !world_.all_have_failed())) throw;
        } catch (const MachineError& error) {
            fail(ExitStatus::machine_failure, error.what());
            if (!is_batch() || ranks.size() > 1) throw;
            if (devices_) devices_->recover();
            report.text = fmt::format("{}: {}", jobs_[index].input.place, error.what());
        }
        return report;
    }

    /// These two return the stop that has left work undone, if there is one.
    StopReason run_together(std::span<const std::size_t> pending) {
        for (std::span<const std::size_t> rest = pending; !rest.empty() && (is_batch() || failures_.empty());) {
            if (rest.size() < pending.size() && process_.stop.poll(world_.ranks)) return process_.stop.agreed();
            record(attempt(rest.front(), world_.ranks, world_.ranks.rank() == 0));
            rest = rest.subspan(1);
            if (devices_) refuse_rest(devices_->why_lost(), rest.size());
        }
        return failures_.contains(ExitStatus::not_converged) ? process_.stop.agreed() : StopReason::none;
    }

    StopReason run_apart(std::span<const std::size_t> pending) {
        const bool is_rank_0 = world_.ranks.rank() == 0;
        // The devices bind the thread that makes them to its GPU and to its number of OpenMP threads.
        WorkerThread worker;
        const FunnelledRanks ranks(world_.ranks, worker);
        worker.run([&] { devices_ = std::make_shared<Devices>(typed_, World{ranks, nullptr}, Devices::Work::apart); });
        const FarmWork work{[&](std::size_t index) { return attempt(index, devices_->ranks(), is_rank_0); },
                            [&] { return devices_->why_lost(); }, [&](const Report& report) { record(report); },
                            [&](StopReason stop) { results_->finish(ExitStatus::not_converged, stop); }};
        const FarmEnd end = run_farm(pending, work, *world_.mpi, worker, process_);
        worker.run([&] { devices_.reset(); });
        const std::size_t jobs_left = world_.ranks.agree(end.jobs_left);
        refuse_rest(text_of_rank_0(world_.ranks, [&] { return end.why_lost; }), jobs_left);
        return jobs_left > 0 || failures_.contains(ExitStatus::not_converged) ? process_.stop.local()
                                                                              : StopReason::none;
    }

    static void refuse_rest(const std::string& why_lost, std::size_t jobs) {
        if (jobs > 0 && !why_lost.empty())
            throw MachineError(fmt::format("{}; {} jobs are left for the same command", why_lost, jobs));
    }

    void record(const Report& report) {
        if (report.status != ExitStatus::converged) ++failures_[report.status];
        if (world_.ranks.rank() > 0) return;
        if (report.has_failed())
            std::fputs(fmt::format("hayate: job {}: {}\n", report.index + 1, report.text).c_str(), stderr);
        if (report.status == ExitStatus::not_converged) {
            const std::string job = jobs_.size() > 1 ? fmt::format("job {}: ", report.index + 1) : "";
            std::fputs(fmt::format("hayate: {}{}\n", job, report.ending).c_str(), stderr);
        }
        results_->add(report);
    }

    ExitStatus finish(StopReason stop) {
        process_.monitor.stand_down();
        // A stop comes first, since the rest is then still to do. Then come the machine, and the input.
        const ExitStatus status = stop != StopReason::none ? ExitStatus::not_converged
                                  : failures_.empty()      ? ExitStatus::converged
                                                           : failures_.begin()->first;
        if (world_.ranks.rank() == 0) results_->finish(status, stop);
        if (is_batch()) {
            log_.write(fmt::format("\nOf {} jobs, {} have not converged and {} have failed.{}", jobs_.size(),
                                   failures_[ExitStatus::not_converged],
                                   failures_[ExitStatus::bad_input] + failures_[ExitStatus::machine_failure],
                                   stop == StopReason::none ? "" : fmt::format(" STOPPED by {}.", in_words(stop))));
        }
        if (stop != StopReason::none && jobs_.size() > 1 && results_ && results_->lines())
            log_.write("The same command skips the jobs that have finished, and goes on with the rest.");
        // All wait for rank 0's status. One that left before rank 0 has written could make the launcher end it.
        return ExitStatus(int(world_.ranks.total(world_.ranks.rank() == 0 ? int(status) : 0)));
    }

    const Options& typed_;
    World world_;
    Process& process_;
    Log log_;
    std::vector<Calculation> jobs_;
    std::optional<ResultFiles> results_;  ///< on rank 0
    std::shared_ptr<Devices> devices_;
    std::map<ExitStatus, int> failures_;
};

}  // namespace

ExitStatus run_jobs(const Options& typed, World world, Process& process) {
    return JobRunner(typed, world, process).run();
}

}  // namespace hayate
