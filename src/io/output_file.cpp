#include "io/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/errors.hpp"

namespace hayate {
namespace {

namespace fs = std::filesystem;

/// A device, a pipe or a link is written through, since renaming onto it would replace the thing itself.
bool is_replaceable(const fs::path& path) {
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(path, ignored);
    return fs::is_regular_file(status) || !fs::exists(status);
}

fs::path draft_of(const fs::path& path) { return fmt::format("{}.{}.part", path.string(), getpid()); }

/// False, with errno set, on failure.
bool write_to(const fs::path& path, std::string_view text, const char* mode) {
    std::FILE* file = std::fopen(path.c_str(), mode);
    if (file == nullptr) return false;
    const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
    return std::fclose(file) == 0 && written;
}

std::string failure(const fs::path& path, int cause) {
    return fmt::format("{}: cannot be written: {}", path.string(), std::strerror(cause));
}

}  // namespace

std::string why_unwritable(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) return failure(path, EISDIR);
    const bool exists = fs::exists(path, ignored);
    if (exists && access(path.c_str(), W_OK) != 0) return failure(path, errno);
    if (!is_replaceable(path)) return exists || write_to(path, "", "a") ? "" : failure(path, errno);
    if (!write_to(draft_of(path), "", "w")) return failure(path, errno);
    fs::remove(draft_of(path), ignored);
    return "";
}

void write_whole(const fs::path& path, std::string_view text) {
    if (!is_replaceable(path)) {
        std::error_code ignored;
        // /dev/stdout may lead to the log's own file, which must not be cut short.
        const bool is_log = fs::equivalent(path, "/dev/stdout", ignored);
        if (!write_to(path, text, is_log ? "a" : "w")) throw MachineError(failure(path, errno));
        return;
    }
    const fs::path draft = draft_of(path);
    if (write_to(draft, text, "w") && std::rename(draft.c_str(), path.c_str()) == 0) return;
    const int cause = errno;
    std::remove(draft.c_str());
    throw MachineError(failure(path, cause));
}

void append_to(const fs::path& path, std::string_view text) {
    if (!write_to(path, text, "a")) throw MachineError(failure(path, errno));
}

}  // namespace hayate
