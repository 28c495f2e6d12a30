// What every reader of a text format starts from: decoded text, and lines that know where they came from.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"

namespace hayate {

/// Undoes what editors and word processors do to plain text: byte-order marks, UTF-16, CR and CRLF line ends, no-break
/// spaces and typographic minus signs. `source` names the text in an InputError.
[[nodiscard]] std::string decode_text(std::string bytes, std::string_view source);

/// The file's decoded text. Throws InputError if it is missing, a directory, unreadable or binary.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path);

struct Line {
    std::string_view source;
    std::size_t number = 0;  ///< from 1
    std::string_view text;   ///< trimmed

    /// "water.xyz, line 3: cause"
    [[nodiscard]] InputError error(std::string_view cause) const;
};

/// The lines refer to both arguments.
[[nodiscard]] std::vector<Line> numbered_lines(std::string_view text, std::string_view source);

}  // namespace hayate
