#include "driver/results/prefix_files.hpp"

#include <fstream>

#include "io/output_file.hpp"

namespace hayate {

PrefixFiles::PrefixFiles(const Options& options, std::string identity, bool continues, const Log& log)
    : identity_(std::move(identity)), continues_(continues), in_session_(options.in_session), log_(log) {
    if (!options.tasks.moves_atoms() && options.cubes.empty() && !options.spectra) return;
    if (lock_.emplace(options.file_prefix() + "_files", FileLock::IfHeld::give_up).is_anothers()) {
        log.note("note", fmt::format("a running job has the same --prefix, so this one's files are {}",
                                     place_of(options.file_prefix() + "_*.*").string()));
    }
}

std::filesystem::path PrefixFiles::place_of(const std::filesystem::path& name) const {
    return lock_ && lock_->is_anothers() ? second_name(name, identity_) : name;
}

void PrefixFiles::write(const std::filesystem::path& name, std::string_view text) {
    const std::filesystem::path file = place_of(name);
    if (written_.insert(file).second && has_contents(file)) keep_earlier(file);
    write_whole(file, text);
}

void PrefixFiles::append(const std::filesystem::path& name, std::string_view text) const {
    append_to(place_of(name), text);
}

void PrefixFiles::keep_earlier(const std::filesystem::path& file) {
    std::string comment;
    std::getline(std::ifstream(file).ignore(1000, '\n'), comment);
    const bool is_own = (comment + ' ').find(mark() + ' ') != std::string::npos;
    // A session returns each result to its caller, and all its jobs have one prefix.
    if ((is_own && continues_) || (in_session_ && comment.find(session_key) != std::string::npos)) return;
    const std::filesystem::path aside = set_aside(file, digest_of_file(file));
    if (is_own) {
        own_earlier_.push_back(aside);
    } else {
        log_.note("note", fmt::format("the earlier {} is now {}", file.string(), aside.string()));
    }
}

void PrefixFiles::close(bool converged) const {
    std::error_code ignored;
    for (const std::filesystem::path& file : own_earlier_) {
        if (converged) {
            std::filesystem::remove(file, ignored);
        } else {
            log_.note("note", fmt::format("{} holds what an earlier run of this job had written", file.string()));
        }
    }
}

}  // namespace hayate
