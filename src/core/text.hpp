// Words and numbers as people type them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hayate {

inline constexpr std::string_view white_space = " \t\r\n\v\f";

/// Changes only ASCII letters, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);
/// The non-empty runs between separators.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view separators = white_space);
/// Every line, the empty ones too, without its '\n'.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);

/// Nothing unless the whole word is an integer that fits.
[[nodiscard]] std::optional<int> parse_integer(std::string_view word);
/// Nothing unless the whole word is a finite number. Takes Fortran's 1D-3 and Mathematica's 1*^-3 too.
[[nodiscard]] std::optional<double> parse_real(std::string_view word);

/// In seconds: a number with no unit or with s, m, min, h or d, or else SLURM's MM:SS, H:MM:SS and D-H[:MM[:SS]].
[[nodiscard]] std::optional<double> parse_duration(std::string_view word);

/// The valid name that `typed` most resembles, ignoring case, if it is near enough to be a slip.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> valid);
/// " (did you mean 'pbe'?)", or nothing, for the end of a message.
[[nodiscard]] std::string suggestion(std::string_view typed, std::span<const std::string> valid);
/// The text in quotes, for a message: cut short if it is long, and without control characters.
[[nodiscard]] std::string in_quotes(std::string_view text);

}  // namespace hayate
