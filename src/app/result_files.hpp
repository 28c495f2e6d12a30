// The files of --json and --jsonl, and what they say of an earlier run.
#pragma once

#include <map>

#include "app/json_lines.hpp"
#include "driver/calculation.hpp"

namespace hayate {

/// How a job has ended.
struct Report {
    std::size_t index;
    ExitStatus status = ExitStatus::converged;
    std::string text{};    ///< its JSON result, or why it has failed; a dry run has neither
    std::string ending{};  ///< the last line of its log, if it has a result
    std::string entry{};   ///< as job_entry() makes it
    std::string log{};

    [[nodiscard]] bool has_failed() const {
        return status == ExitStatus::bad_input || status == ExitStatus::machine_failure;
    }
};

/// The JSON of a line's extras.job, with digests of the files that the job has written.
[[nodiscard]] std::string job_entry(const Calculation& job, const std::string& fingerprint,
                                    std::span<const std::filesystem::path> files);

/// For rank 0. Several jobs without --jsonl have their lines, with their logs, in PREFIX_stopped.jsonl until the run
/// has come to its end, so that the same command goes on where it was stopped.
class ResultFiles {
public:
    /// Throws InputError if the file of --jsonl is not one of JSON lines.
    ResultFiles(const Options& typed, std::span<const Calculation> jobs);

    /// Whether the job has a successful line, and the files that it wrote then are still there.
    [[nodiscard]] bool is_finished(const Calculation& job) const;
    /// Takes out the lines of this input's failures, and makes each skipped job's line the last of its number. Returns
    /// the logs of the jobs that are skipped, where they are kept.
    [[nodiscard]] std::string start(std::span<const std::size_t> pending);

    void add(const Report& report);
    void write_json(const std::string& result);
    /// Writes the last job's result, unless that has been done. It is a success only if all have been. Unless the run
    /// was stopped, puts its lines into the input's order.
    void finish(ExitStatus status, StopReason stop);

    /// Nothing if no lines are kept.
    [[nodiscard]] const std::optional<JsonLines>& lines() const { return lines_; }

private:
    /// The latest successful one, or null.
    [[nodiscard]] const JsonLine* line_for(const Calculation& job) const;
    [[nodiscard]] bool is_own(const JsonLine& line) const;
    /// Whether it has moved any.
    bool put_in_order(std::vector<JsonLine>& all) const;
    /// The run needs no file that nobody has asked for, so it goes on without one that fails.
    void with_lines(const std::function<void(const JsonLines&)>& work);

    const Options& typed_;
    std::span<const Calculation> jobs_;
    std::optional<JsonLines> lines_;
    std::multimap<std::size_t, JsonLine> earlier_;  ///< by number
    std::map<std::size_t, std::string> repeated_;   ///< fingerprints by number, of new lines that succeed older ones
    std::map<std::size_t, std::string> current_;    ///< the same, of all lines that stand for this run's jobs
    Report last_{0};
    bool has_written_json_ = false;
};

}  // namespace hayate
