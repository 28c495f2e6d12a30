// The files of geometries, cubes and spectra, whose names the program makes from --prefix. Other jobs may have the same
// prefix.
#pragma once

#include <filesystem>
#include <set>

#include "driver/log/log.hpp"
#include "io/file_lock.hpp"

namespace hayate {

/// On rank 0. A file that is there already is set aside, and while another job is writing these names, this one takes
/// their second_name().
class PrefixFiles {
public:
    /// A job that `continues` from an unfinished checkpoint writes all that it had written before.
    PrefixFiles(const Options& options, std::string identity, bool continues, const Log& log);

    /// For the second line of each file, by which a later run knows it.
    [[nodiscard]] std::string mark() const { return "job=" + identity_ + (in_session_ ? session_key : ""); }
    /// Where the file of this name goes.
    [[nodiscard]] std::filesystem::path place_of(const std::filesystem::path& name) const;

    /// They throw MachineError.
    void write(const std::filesystem::path& name, std::string_view text);
    void append(const std::filesystem::path& name, std::string_view text) const;

    /// What an earlier run of this very job has left is dropped only if this run has converged.
    void close(bool converged) const;
    [[nodiscard]] const std::set<std::filesystem::path>& written() const { return written_; }

private:
    static constexpr const char* session_key = " session=T";

    void keep_earlier(const std::filesystem::path& file);

    std::string identity_;
    bool continues_, in_session_;
    const Log& log_;
    std::optional<FileLock> lock_;
    std::set<std::filesystem::path> written_;
    std::vector<std::filesystem::path> own_earlier_;
};

}  // namespace hayate
