#pragma once

#include <filesystem>

#include "io/input_job.hpp"

namespace hayate {

/// At least one job, in the format that the source's extension names. `text` is as decode_text() leaves it. Throws
/// InputError, unless the fault is in one record of several.
[[nodiscard]] std::vector<InputJob> parse_input(std::string text, const std::filesystem::path& source);

[[nodiscard]] inline std::vector<InputJob> read_input(const std::filesystem::path& path) {
    return parse_input(read_text_file(path), path);
}

}  // namespace hayate
