#include "io/text_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "core/text.hpp"

namespace hayate {
namespace {

enum class Encoding { bytes, utf16_little, utf16_big };

/// Without a byte-order mark, UTF-16 shows in the zero half of its first, ASCII character.
Encoding detect_encoding(std::string_view bytes) {
    if (bytes.size() < 2) return Encoding::bytes;
    if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0') return Encoding::utf16_little;
    if (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0') return Encoding::utf16_big;
    return Encoding::bytes;
}

/// Surrogate pairs are not joined: no format gives their characters a meaning.
std::string utf16_to_utf8(std::string_view bytes, Encoding encoding) {
    const std::size_t high = encoding == Encoding::utf16_little ? 1 : 0;
    std::string text;
    const auto put = [&](int byte) { text += static_cast<char>(byte); };
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
        const int code =
            static_cast<unsigned char>(bytes[i + high]) << 8 | static_cast<unsigned char>(bytes[i + 1 - high]);
        if (code < 0x80) {
            put(code);
            continue;
        }
        if (code < 0x800) {
            put(0xC0 | code >> 6);
        } else {
            put(0xE0 | code >> 12);
            put(0x80 | (code >> 6 & 0x3F));
        }
        put(0x80 | (code & 0x3F));
    }
    return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string replaced;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        replaced.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return replaced.append(text);
}

constexpr std::pair<std::string_view, std::string_view> plain_forms[] = {
    {"\r\r\n", "\n"},  // CRLF that was converted twice
    {"\r\n", "\n"},    // Windows
    {"\r", "\n"},      // classic Mac OS
    {"\x1A", ""},      // DOS's end of file
    {"\uFEFF", ""},    // byte-order mark
    {"\u200B", ""},    // zero-width space
    {"\u00A0", " "},   // no-break space
    {"\u202F", " "},   // narrow no-break space
    {"\u2212", "-"},   // minus sign
    {"\u2013", "-"},   // en dash, which PDFs use as a minus sign
};

}  // namespace

std::string decode_text(std::string bytes, std::string_view source) {
    const Encoding encoding = detect_encoding(bytes);
    std::string text = encoding == Encoding::bytes ? std::move(bytes) : utf16_to_utf8(bytes, encoding);
    if (text.find('\0') != std::string::npos) {
        throw InputError(fmt::format("{}: not a text file (is it compressed, or a word processor's?)", source));
    }
    for (const auto& [from, to] : plain_forms) text = replace_all(text, from, to);
    return text;
}

std::string read_text_file(const std::filesystem::path& path) {
    std::error_code ignored;  // opening the file reports it
    if (std::filesystem::is_directory(path, ignored)) {
        throw InputError(fmt::format("{}: a directory, not a file", path.string()));
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        const std::string cause = std::generic_category().message(errno);
        throw InputError(fmt::format("{}: cannot be read: {}", path.string(), cause));
    }
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return decode_text(std::move(bytes).str(), path.string());
}

InputError Line::error(std::string_view cause) const {
    return InputError(fmt::format("{}, line {}: {}", source, number, cause));
}

std::vector<Line> numbered_lines(std::string_view text, std::string_view source) {
    std::vector<Line> lines;
    for (const std::string_view line : split_lines(text)) lines.push_back({source, lines.size() + 1, trim(line)});
    return lines;
}

}  // namespace hayate
