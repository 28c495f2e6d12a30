// The file that a job saves its checkpoint in. Other jobs may have used it, or be using it.
#pragma once

#include <filesystem>
#include <functional>

#include "restart/checkpoint.hpp"

namespace hayate {

class CheckpointFile {
public:
    using Note = std::function<void(const std::string&)>;

    /// With `continued`, the job has taken over all that the file holds now.
    CheckpointFile(std::filesystem::path path, bool continued, Note note);

    /// First moves another job's unfinished work to its second_name(), where that job looks for it. A state without
    /// orbitals replaces nothing. Returns the seconds taken. Throws MachineError, and then nothing has been lost.
    double write(const Checkpoint& state);
    /// Unless it is another job's.
    void remove(const std::string& identity);
    /// What another job may have set aside of this one's.
    void remove_second(const std::string& identity) const;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// Whether this job has written or continued it.
    [[nodiscard]] bool is_in_use() const { return own_.has_value(); }

private:
    /// It changes whenever the file is written.
    using Stamp = std::array<std::int64_t, 4>;

    [[nodiscard]] Stamp stamp() const;
    void keep_unfinished_work() const;

    std::filesystem::path path_;
    Note note_;
    std::optional<Stamp> own_;
};

}  // namespace hayate
