#include "app/rerun.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "driver/earlier_job.hpp"
#include "driver/identity.hpp"
#include "driver/job_files.hpp"
#include "io/output_file.hpp"
#include "restart/format.hpp"

namespace hayate {
namespace {

namespace fs = std::filesystem;

/// Which job has written a checkpoint, and how that has ended.
struct Stored {
    JobMark job{};
    bool converged = false;
};

class RerunPlanner {
public:
    RerunPlanner(std::span<Calculation> jobs, const Options& typed,
                 const std::function<bool(const Calculation&)>& has_result)
        : jobs_(jobs), typed_(typed), has_result_(has_result), is_chain_(jobs.front().input.gaussian.has_value()) {}

    /// By job.
    std::vector<bool> finished() && {
        if (typed_.restart && jobs_.size() > 1) share_out_restart();
        std::vector<bool> finished(jobs_.size());
        if (is_chain_) {
            std::fill_n(finished.begin(), chain_start(), true);
        } else {
            for (std::size_t index = 0; Calculation & job : jobs_) {
                add_restart(job);
                finished[index++] = has_result_(job) && (!job.options.checkpoint || has_left_checkpoint(job));
            }
        }
        return finished;
    }

private:
    const Stored& stored_in(const fs::path& file) {
        const auto [entry, is_new] = stored_.try_emplace(file);
        if (const auto head = is_new ? checkpoint_head(file) : std::nullopt)
            entry->second = {head->job, head->ended == "converged"};
        return entry->second;
    }

    bool has_left_checkpoint(const Calculation& job) {
        const Stored& stored = stored_in(job.options.checkpoint_file());
        // One of release 0.1.0 names no job, and only in a chain may it be a later one's.
        const bool is_unnamed = stored.job.identity.empty() && (!is_chain_ || jobs_.size() == 1) && job.reads.empty();
        return stored.converged && (is_unnamed || stored.job.identity == identity_of(job));
    }

    static bool writes(const Calculation& job, const fs::path& file) {
        const Options& options = job.options;
        return (options.checkpoint && same_file(*options.checkpoint, file)) ||
               (options.fchk && same_file(*options.fchk, file));
    }

    /// Frames have a numbered file each, of which a stop leaves some missing. Any other file is of one job.
    void share_out_restart() {
        const fs::path& file = typed_.restart.value();
        const auto is_there = [](const Calculation& job) { return has_contents(job.options.restart.value()); };
        if (!is_chain_ && std::ranges::any_of(jobs_, is_there)) {
            for (Calculation& job : jobs_) {
                if (!is_there(job)) job.options.restart.reset();
            }
        } else if (is_chain_ || (has_contents(file) && !(typed_.checkpoint && same_file(file, *typed_.checkpoint)))) {
            const std::size_t number = number_in(stored_in(file).job.identity);
            for (Calculation& job : jobs_) job.options.restart.reset();
            const auto owner = jobs_.begin() + std::ptrdiff_t(number <= jobs_.size() ? number - 1 : 0);
            // If an earlier job overwrites the file, its owner takes it only for that of an earlier run.
            if (is_chain_ && std::any_of(jobs_.begin(), owner, [&](const auto& job) { return writes(job, file); })) {
                owner->replays = true;
            } else if (has_contents(file) || !typed_.checkpoint || !same_file(file, *typed_.checkpoint)) {
                owner->options.restart = file;
            }
        }
    }

    /// Another job's orbitals may lead to another state, so they count among what a job reads.
    void add_restart(Calculation& job) {
        const std::optional<fs::path>& file = job.options.restart;
        if (!file) return;
        job.replays = true;
        if (same_file(*file, job.options.checkpoint_file()) || stored_in(*file).job.identity == identity_of(job))
            return;
        job.replays = false;
        job.reads += digest_of_file(*file);
    }

    /// A job that reads what an earlier one writes has that one's identity in its own. A file from outside counts by
    /// its bytes, or with `as_first_read`, by those that it had before an earlier run of this chain overwrote it.
    void trace_sources(bool as_first_read) {
        writers_.assign(jobs_.size(), std::nullopt);
        overwritten_.clear();
        for (Calculation& job : jobs_) job.reads = job.writer = job.replaces = "";
        for (std::size_t index = 0; index < jobs_.size(); ++index) {
            trace_source(index, as_first_read);
            add_restart(jobs_[index]);
        }
    }

    void trace_source(std::size_t index, bool as_first_read) {
        Calculation& job = jobs_[index];
        std::vector<fs::path> tried;
        for (const fs::path& file : possible_sources(job)) {
            for (std::size_t earlier = index; earlier-- > 0;) {
                if (!writes(jobs_[earlier], file)) continue;
                writers_[index] = earlier;
                job.reads = identity_of(jobs_[earlier]);
                if (same_file(jobs_[earlier].options.checkpoint_file(), file)) job.writer = job.reads;
                return;
            }
            if (std::error_code missing; fs::exists(tried.emplace_back(file), missing)) break;
        }
        if (tried.empty()) return;
        const std::string& before = stored_in(tried.back()).job.replaces;
        const bool recalls = as_first_read && !before.empty();
        if (recalls) overwritten_.emplace(index, tried.back());
        job.reads = recalls ? before : "file " + digest_of_file(tried.back());
        for (Calculation& later : jobs_.subspan(index)) {
            const auto is_written = [&](const fs::path& file) { return writes(later, file); };
            if (later.replaces.empty() && std::ranges::any_of(tried, is_written)) later.replaces = job.reads;
        }
    }

    /// Whether the job has a checkpoint of its own to go on from, and so needs no source.
    bool can_go_on(std::size_t index, std::size_t start) {
        return replays_as_first(index, start) || !find_earlier_run(jobs_[index], identity_of(jobs_[index])).empty();
    }

    /// A job may have been killed between its last checkpoint and its line, or have lost some of its files.
    bool replays_as_first(std::size_t index, std::size_t start) {
        return index == start && index < jobs_.size() && (typed_.jsonl || start > 0) &&
               jobs_[index].options.checkpoint && has_left_checkpoint(jobs_[index]);
    }

    /// Whether the checkpoints are as the jobs before `start` leave them, wherever that matters.
    bool can_start_at(std::size_t start) {
        for (std::size_t skipped = 0; skipped < start; ++skipped) {
            const std::optional<fs::path>& file = jobs_[skipped].options.checkpoint;
            if (!file || has_left_checkpoint(jobs_[skipped])) continue;
            const auto overwrites = [&](const Calculation& job) { return writes(job, *file); };
            if (std::ranges::none_of(jobs_.subspan(skipped + 1), overwrites)) return false;
            for (std::size_t reader = start; reader < jobs_.size(); ++reader) {
                if (writers_[reader] == skipped && !can_go_on(reader, start)) return false;
            }
        }
        return true;
    }

    std::size_t latest_start() {
        std::size_t start = 0;
        while (start < jobs_.size() && has_result_(jobs_[start])) ++start;
        while (!can_start_at(start)) --start;
        return start;
    }

    std::size_t chain_start() {
        trace_sources(true);
        std::size_t start = latest_start();
        const auto needs_the_file = [&](const std::pair<const std::size_t, fs::path>& source) {
            const auto has_written = [&](const Calculation& job) {
                return identity_of(job) == stored_in(source.second).job.identity;
            };
            return std::ranges::none_of(jobs_, has_written) ||
                   (source.first >= start && !can_go_on(source.first, start));
        };
        if (std::ranges::any_of(overwritten_, needs_the_file)) {
            trace_sources(false);
            start = latest_start();
        }
        if (replays_as_first(start, start)) jobs_[start].replays = true;
        return start;
    }

    std::span<Calculation> jobs_;
    const Options& typed_;
    const std::function<bool(const Calculation&)>& has_result_;
    bool is_chain_;
    std::map<fs::path, Stored> stored_;
    std::vector<std::optional<std::size_t>> writers_;  ///< by job, the earlier one whose checkpoint it reads
    std::map<std::size_t, fs::path> overwritten_;      ///< by job, a source that counts as it was first read
};

}  // namespace

std::vector<std::size_t> plan_rerun(std::span<Calculation> jobs, const Options& typed,
                                    const std::function<bool(const Calculation&)>& has_result,
                                    const Communicator& ranks) {
    using Json = nlohmann::json;
    const Json plan = Json::parse(text_of_rank_0(ranks, [&] {
        const std::vector<bool> finished = RerunPlanner(jobs, typed, has_result).finished();
        Json rows = Json::array();
        for (const Calculation& job : jobs) {
            rows.push_back({bool(finished[rows.size()]), job.reads, job.writer, job.replaces, job.replays,
                            job.options.restart.has_value(), job.options.restart == typed.restart});
        }
        return rows.dump();
    }));
    std::vector<std::size_t> pending;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        Calculation& job = jobs[index];
        bool finished = false, restarts = false, as_typed = false;
        std::tie(finished, job.reads, job.writer, job.replaces, job.replays, restarts, as_typed) =
            plan.at(index).get<std::tuple<bool, std::string, std::string, std::string, bool, bool, bool>>();
        if (!restarts) job.options.restart.reset();
        if (as_typed) job.options.restart = typed.restart;
        if (!finished) pending.push_back(index);
    }
    return pending;
}

}  // namespace hayate
