#include "app/result_files.hpp"

#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "driver/identity.hpp"
#include "driver/results/qcschema.hpp"
#include "io/output_file.hpp"

namespace hayate {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json entry_in(const JsonLine& line) { return Json::parse(line.text).at("extras").at("job"); }

/// A line of release 0.1.0 names no files, so it is taken at its word if the main ones exist.
bool has_main_files(const Options& options) {
    const std::string prefix = options.file_prefix();
    return options.cubes.empty() && (!options.tasks.searches() || has_contents(prefix + "_final.xyz")) &&
           (!options.tasks.irc || has_contents(prefix + "_irc.xyz")) &&
           (!options.molden || has_contents(*options.molden)) && (!options.fchk || has_contents(*options.fchk));
}

bool has_its_files(const Options& options, const Json& entry) {
    if (!entry.contains("files")) return has_main_files(options);
    const Json& files = entry.at("files");
    for (const auto& [name, stored] : files.items()) {
        if (!has_contents(name) || stored != digest_of_file(name)) return false;
    }
    return files.empty() || entry.value("prefix", Json()) == options.file_prefix();
}

}  // namespace

std::string job_entry(const Calculation& job, const std::string& fingerprint, std::span<const fs::path> files) {
    Json entry{{"number", job.number},
               {"fingerprint", fingerprint},
               {"prefix", job.options.file_prefix()},
               {"files", Json::object()}};
    for (const fs::path& file : files) entry["files"][file.string()] = digest_of_file(file);
    return compact(entry);
}

ResultFiles::ResultFiles(const Options& typed, std::span<const Calculation> jobs) : typed_(typed), jobs_(jobs) {
    if (typed.jsonl || jobs.size() > 1) lines_.emplace(typed.jsonl.value_or(typed.file_prefix() + "_stopped.jsonl"));
    with_lines([&](const JsonLines& lines) {
        for (JsonLine& line : lines.read()) earlier_.emplace(line.number, std::move(line));
    });
}

void ResultFiles::with_lines(const std::function<void(const JsonLines&)>& work) try {
    if (lines_) work(*lines_);
} catch (const std::runtime_error&) {
    if (typed_.jsonl) throw;
    lines_.reset();
}

const JsonLine* ResultFiles::line_for(const Calculation& job) const {
    const auto [first, end] = earlier_.equal_range(job.number);
    const std::string own = first == end ? "" : fingerprint(job);
    for (const auto& [number, line] : std::ranges::subrange(first, end) | std::views::reverse) {
        if (line.success && line.fingerprint == own) return &line;
    }
    return nullptr;
}

bool ResultFiles::is_own(const JsonLine& line) const {
    return line.number > 0 && line.number <= jobs_.size() && line.fingerprint == fingerprint(jobs_[line.number - 1]);
}

bool ResultFiles::is_finished(const Calculation& job) const {
    const JsonLine* line = line_for(job);
    return line != nullptr && has_its_files(job.options, entry_in(*line));
}

std::string ResultFiles::start(std::span<const std::size_t> pending) {
    std::string logs;
    std::set<std::string_view> outdone;  // by a later line of another version of the job
    for (std::size_t index = 0; index < jobs_.size(); ++index) {
        const JsonLine* line = std::ranges::binary_search(pending, index) ? nullptr : line_for(jobs_[index]);
        if (line == nullptr) continue;
        last_ = {index, ExitStatus::converged, line->text};
        current_[line->number] = line->fingerprint;
        if (line != &std::prev(earlier_.upper_bound(line->number))->second) outdone.insert(line->text);
        if (!typed_.jsonl) logs += entry_in(*line).value("log", "");
    }
    if (typed_.dry_run) return "";
    const auto is_own_failure = [&](const JsonLine& line) {
        // A frame that has been mended has a new fingerprint, but its error names this file.
        return !line.success && (line.error.starts_with(typed_.input.string() + ", line ") || is_own(line));
    };
    const auto tidy = [&](std::vector<JsonLine>& all) {
        std::ranges::stable_partition(all, [&](const JsonLine& line) { return !outdone.contains(line.text); });
        return std::erase_if(all, is_own_failure) + outdone.size() > 0;
    };
    with_lines([&](const JsonLines& lines) { lines.prune(tidy); });
    return logs;
}

void ResultFiles::add(const Report& report) {
    if (typed_.dry_run) return;
    if (!report.has_failed() && report.index >= last_.index) last_ = report;
    const bool success = report.status == ExitStatus::converged;
    if (!lines_ || (!typed_.jsonl && !success)) return;
    Json line = Json::parse(report.has_failed() ? failed_operation(report.status, report.text) : report.text);
    Json& entry = line["extras"]["job"] = Json::parse(report.entry);
    if (!typed_.jsonl) entry["log"] = report.log;
    with_lines([&](const JsonLines& lines) { lines.append(compact(line)); });
    const auto mark = entry["fingerprint"].get<std::string>();
    current_[report.index + 1] = mark;
    const auto [first, end] = earlier_.equal_range(report.index + 1);
    const auto is_same = [&](const auto& old) { return old.second.success && old.second.fingerprint == mark; };
    if (success && std::any_of(first, end, is_same)) repeated_[report.index + 1] = mark;
}

void ResultFiles::write_json(const std::string& result) {
    if (typed_.json) write_whole(*typed_.json, result);
    has_written_json_ = true;
}

// They move to the end, so that each stays behind those of its job's earlier versions.
bool ResultFiles::put_in_order(std::vector<JsonLine>& all) const {
    const auto place = [&](const JsonLine& line) {
        const auto own = current_.find(line.number);
        return own != current_.end() && own->second == line.fingerprint ? line.number : 0;
    };
    std::vector<std::size_t> places;
    for (const JsonLine& line : all) places.push_back(place(line));
    std::erase(places, 0);
    if (std::ranges::is_sorted(places)) return false;
    std::ranges::stable_sort(all, {}, place);
    return true;
}

void ResultFiles::finish(ExitStatus status, StopReason stop) {
    if (typed_.dry_run) return;
    if (typed_.json && !has_written_json_ && !last_.text.empty() && !Report{0, status}.has_failed()) {
        Json result = Json::parse(last_.text);
        result["extras"].erase("job");
        if (status != ExitStatus::converged) {
            result["success"] = false;
            result["extras"]["stop_reason"] = key_of(stop);
        }
        write_json(result.dump(2) + '\n');
    }
    const auto keep_the_latest = [&](std::vector<JsonLine>& all) {
        std::set<std::size_t> seen;
        std::ranges::reverse(all);
        std::erase_if(all, [&](const JsonLine& line) {
            return line.success && repeated_.contains(line.number) && repeated_.at(line.number) == line.fingerprint &&
                   !seen.insert(line.number).second;
        });
        std::ranges::reverse(all);
        return true;
    };
    const auto drop_own = [&](std::vector<JsonLine>& all) {
        return std::erase_if(all, [&](const JsonLine& line) { return is_own(line); }) > 0;
    };
    // A chain that has failed has more to do, once its input is mended.
    const bool has_ended =
        stop == StopReason::none && (status == ExitStatus::converged || !jobs_.front().input.gaussian);
    with_lines([&](const JsonLines& lines) {
        if (!typed_.jsonl && has_ended) lines.prune(drop_own, true);
        if (typed_.jsonl && !repeated_.empty()) lines.prune(keep_the_latest);
        if (typed_.jsonl && has_ended && jobs_.size() > 1)
            lines.prune(std::bind_front(&ResultFiles::put_in_order, this));
    });
}

}  // namespace hayate
