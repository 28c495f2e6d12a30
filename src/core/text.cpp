#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace hayate {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);  // from_chars refuses a plus sign
    Number value{};
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, value);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            std::size_t& distance = table[i][j];
            if (i == 0 || j == 0) {
                distance = i + j;
                continue;
            }
            const std::size_t replaced = table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
            distance = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, replaced});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) distance = std::min(distance, table[i - 2][j - 2] + 1);
        }
    }
    return table.back().back();
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::string_view trim(std::string_view text) {
    const std::size_t first = text.find_first_not_of(white_space);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(white_space) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> words;
    std::size_t start = text.find_first_not_of(separators);
    while (start != std::string_view::npos) {
        const std::size_t end = text.find_first_of(separators, start);
        words.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return words;
}

std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        lines.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

std::optional<int> parse_integer(std::string_view word) { return parse_whole<int>(word); }

std::optional<double> parse_real(std::string_view word) {
    std::string plain = lower_case(word);
    std::ranges::replace(plain, 'd', 'e');
    if (const std::size_t at = plain.find("*^"); at != std::string::npos) {
        plain[at] = 'e';
        plain.erase(at + 1, 1);
    }
    const std::optional<double> value = parse_whole<double>(plain);
    if (!value || !std::isfinite(*value)) return std::nullopt;
    return value;
}

std::optional<double> parse_duration(std::string_view word) {
    const std::string text = lower_case(word);
    constexpr std::array<std::pair<std::string_view, double>, 6> units{
        {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}}};
    for (const auto& [unit, seconds] : units) {
        if (!text.ends_with(unit)) continue;
        const auto number = parse_real(trim(std::string_view(text).substr(0, text.size() - unit.size())));
        if (number) return *number * seconds;
    }

    const std::size_t dash = text.find('-'), colon = text.find(':');
    const std::vector<std::string_view> fields = split(text, "-:");
    const auto dashes = std::ranges::count(text, '-'), colons = std::ranges::count(text, ':');
    if (dashes > 1 || colons > 2 || std::ssize(fields) != dashes + colons + 1 || (dashes == 1 && colon < dash))
        return std::nullopt;
    constexpr std::array<double, 4> places{86400, 3600, 60, 1};
    std::size_t place = dashes == 1 ? 0 : places.size() - fields.size();
    double total = 0;
    for (const std::string_view field : fields) {
        const std::optional<int> count = parse_integer(field);
        if (!count) return std::nullopt;
        total += *count * places.at(place++);
    }
    return total;
}

std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> valid) {
    const std::string lower = lower_case(typed);
    std::optional<std::string> nearest;
    std::size_t too_far = (lower.size() + 1) / 3 + 1;  // a slip changes at most one letter in three
    for (const std::string& name : valid) {
        const std::size_t distance = edit_distance(lower, lower_case(name));
        if (distance < too_far) {
            too_far = distance;
            nearest = name;
        }
    }
    return nearest;
}

std::string suggestion(std::string_view typed, std::span<const std::string> valid) {
    const std::optional<std::string> nearest = nearest_name(typed, valid);
    return nearest ? " (did you mean '" + *nearest + "'?)" : "";
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::string shown(text.substr(0, longest));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    return '\'' + shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace hayate
