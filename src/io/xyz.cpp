#include "io/xyz.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "chem/elements.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "io/text_file.hpp"
#include "io/xyz_comment.hpp"

namespace hayate {
namespace {

/// Ångström. The shortest bond, in H2, is 0.74.
constexpr double least_distance = 0.1;
/// Ångström. A double still resolves 1e-10 there, and only a failed program writes more.
constexpr double largest_coordinate = 1e6;

using Fields = std::vector<std::string_view>;

bool is_blank(const Line& line) { return line.text.find_first_not_of(" \t,;\"") == std::string_view::npos; }
bool is_blank_or_remark(const Line& line) { return is_blank(line) || line.text.starts_with('#'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// A comma inside a word separates only where blanks do not, so that "H 0,5 0,1 0,2" is not read as 0, 5 and 0.
Fields split_fields(const Line& line, const XyzColumns& columns) {
    Fields fields = split(line.text, " \t;\"");
    for (std::string_view& field : fields) {
        while (field.ends_with(',')) field.remove_suffix(1);
        while (field.starts_with(',')) field.remove_prefix(1);
    }
    std::erase(fields, "");
    return fields.size() >= columns.count ? fields : split(line.text, " \t;\",");
}

/// A symbol, an atomic number, or a symbol numbered as in C1, C_1, C(1) and H12A.
std::optional<int> element_of(std::string_view label) {
    if (const std::optional<int> number = parse_integer(label)) {
        return *number >= 1 && *number <= heaviest_element ? number : std::nullopt;
    }
    const std::string_view symbol(label.begin(), std::ranges::find_if_not(label, is_letter));
    std::string_view serial = label.substr(symbol.size());
    if (!serial.empty()) {
        // Other suffixes, such as ":" and "-Bq", mark ghost atoms.
        if (serial.starts_with('_') || serial.starts_with('(')) serial.remove_prefix(1);
        const auto plain = [](char c) { return is_digit(c) || is_letter(c) || c == ')' || c == '\''; };
        if (serial.empty() || !is_digit(serial.front()) || !std::ranges::all_of(serial, plain)) return std::nullopt;
    }
    return symbol == "D" || symbol == "T" ? 1 : find_element(symbol);
}

/// In a protein HG1, CD2 and NE2 are not mercury, cadmium and neon: the second letter is a place in the side chain.
bool is_protein_name(std::string_view label) {
    const auto among = [](char c, std::string_view letters) { return letters.find(c) != std::string_view::npos; };
    return label.size() > 2 && among(label[0], "HCNOS") && among(label[1], "ABGDEZH");
}

int read_element(const Line& line, std::string_view label) {
    const std::optional<int> element = element_of(label);
    if (!element) throw line.error(fmt::format("unknown element {}", in_quotes(label)));
    if (is_protein_name(label)) {
        throw line.error(fmt::format("{} may be {} or a protein's {}; write the element's symbol", in_quotes(label),
                                     element_symbol(*element), label.front()));
    }
    return *element;
}

double read_coordinate(const Line& line, std::string_view word) {
    const std::optional<double> value = parse_real(word);
    if (!value) {
        const std::string_view hint = word.find(',') == std::string_view::npos ? "" : "; write decimals with a point";
        throw line.error(fmt::format("the coordinate {} is not a finite number{}", in_quotes(word), hint));
    }
    if (std::abs(*value) > largest_coordinate) {
        throw line.error(fmt::format("the coordinate {} is beyond {:g}", in_quotes(word), largest_coordinate));
    }
    return *value;
}

/// Extra columns would otherwise hide that commas have split or shifted the coordinates.
void refuse_ambiguous_commas(const Line& line, const Fields& fields) {
    const std::string_view used(fields[0].data(), fields[3].data());
    if (used.find(",,") != std::string_view::npos) throw line.error("a coordinate is empty");
    if (fields.size() > 4 && used.find(',') != std::string_view::npos &&
        line.text.find('.') == std::string_view::npos) {
        throw line.error("the commas may be separators or decimal marks; write decimals with a point");
    }
}

Atom read_atom(const Line& line, const XyzComment& comment) {
    const XyzColumns& columns = comment.columns;
    const Fields fields = split_fields(line, columns);
    if (fields.size() < columns.count) {
        const std::string expected = columns.declared ? fmt::format("the {} columns of Properties=", columns.count)
                                                      : "an element and three coordinates";
        throw line.error(fmt::format("expected {}, found {}", expected, in_quotes(line.text)));
    }
    const auto coordinate = [&](std::size_t axis) {
        return read_coordinate(line, fields[columns.position + axis]) / (comment.in_bohr ? 1 : angstrom_per_bohr);
    };
    const Atom atom{read_element(line, fields[columns.element]), {coordinate(0), coordinate(1), coordinate(2)}};
    refuse_ambiguous_commas(line, fields);
    return atom;
}

bool looks_like_atom(const Line& line, const XyzColumns& columns) {
    const Fields fields = split_fields(line, columns);
    return fields.size() >= columns.count && element_of(fields[columns.element]) &&
           parse_real(fields[columns.position]);
}

std::optional<int> atom_count(const Line& line) {
    const Fields words = split(line.text.substr(0, line.text.find_first_of("#!")), " \t,;\"");
    const bool alone = words.size() == 1 || (words.size() == 2 && lower_case(words[1]) == "atoms");
    return alone ? parse_integer(words[0]) : std::nullopt;
}

/// GAMESS puts the nuclear charge before x, and Gaussian a flag for frozen atoms. Either looks like a trailing column.
void refuse_column_before_x(std::span<const Line> atom_lines, const XyzColumns& columns) {
    const auto suspect = [&](const Line& line) {
        const Fields fields = split_fields(line, columns);
        if (fields.size() < 5 || !parse_real(fields[4])) return false;
        return parse_integer(fields[1]) || parse_real(fields[1]) == element_of(fields[0]);
    };
    if (!columns.declared && std::ranges::all_of(atom_lines, suspect)) {
        throw atom_lines.front().error(
            "the second column may be x, or a nuclear charge or flag before x; keep only the element, x, y and z");
    }
}

/// Text may follow the atoms, as in the QM9 data set, unless it would change the molecule.
void check_trailer(std::span<const Line> trailer, std::size_t atoms, const XyzColumns& columns) {
    for (std::size_t i = 0; i < trailer.size(); ++i) {
        const Line& line = trailer[i];
        if (atom_count(line) && i + 2 < trailer.size() && looks_like_atom(trailer[i + 2], columns)) {
            throw line.error("a second frame starts here; give one geometry to a file");
        }
        if (looks_like_atom(line, columns))
            throw line.error(fmt::format("more atoms than the {} that the count gives", atoms));
        const std::string lower = lower_case(line.text);
        if (lower.starts_with("tv ") || lower.starts_with("tv\t") || lower.starts_with("vec1")) {
            throw line.error("a periodic lattice is not supported");
        }
        if (states_electrons(line))
            throw line.error("a charge or multiplicity belongs in the comment line, above the atoms");
    }
}

void refuse_coincident_atoms(const Molecule& molecule, std::span<const Line> atom_lines) {
    const auto pair = find_close_pair(molecule.atoms, least_distance / angstrom_per_bohr);
    if (!pair) return;
    const auto [first, second] = *pair;
    const double distance = norm(molecule.atoms[first].position - molecule.atoms[second].position) * angstrom_per_bohr;
    throw atom_lines[second].error(
        fmt::format("atom {} is on the same spot as atom {} on line {} ({:.3f} angstrom apart)", second + 1, first + 1,
                    atom_lines[first].number, distance));
}

}  // namespace

Molecule parse_xyz(std::string_view text, std::string_view source) {
    const std::vector<Line> lines = numbered_lines(text, source);
    auto line = std::ranges::find_if_not(lines, is_blank_or_remark);
    if (line == lines.end()) throw InputError(fmt::format("{}: the file is empty", source));
    const auto count = static_cast<std::size_t>(std::max(atom_count(*line).value_or(0), 0));
    if (count == 0)
        throw line->error(fmt::format("an XYZ file starts with its number of atoms, not {}", in_quotes(line->text)));
    if (++line == lines.end()) throw lines.back().error("the file ends before its comment line and atoms");

    const Line& comment_line = *line++;
    const XyzComment comment = parse_xyz_comment(comment_line);
    Molecule molecule{
        .atoms = {}, .charge = comment.charge.value_or(0), .multiplicity = comment.multiplicity.value_or(1)};
    std::vector<Line> atom_lines;
    for (; line != lines.end() && atom_lines.size() < count; ++line) {
        if (is_blank_or_remark(*line)) continue;
        molecule.atoms.push_back(read_atom(*line, comment));
        const char initial = split_fields(*line, comment.columns)[comment.columns.element].front();
        if (molecule.atoms.back().element == 1 && (initial == 'D' || initial == 'T'))
            molecule.heavy_hydrogens[int(atom_lines.size())] = initial == 'D' ? 2 : 3;
        atom_lines.push_back(*line);
    }
    if (atom_lines.size() < count) {
        const bool no_comment = looks_like_atom(comment_line, comment.columns);
        throw lines.back().error(fmt::format("the file ends after {} of its {} atoms{}", atom_lines.size(), count,
                                             no_comment ? "; is the comment line under the count missing?" : ""));
    }

    check_trailer({line, lines.end()}, count, comment.columns);
    refuse_column_before_x(atom_lines, comment.columns);
    refuse_coincident_atoms(molecule, atom_lines);
    return molecule;
}

std::string xyz_text(const Molecule& molecule, std::string_view remark) {
    std::string text = fmt::format("{}\ncharge={} multiplicity={} {}\n", molecule.atoms.size(), molecule.charge,
                                   molecule.multiplicity, remark);
    for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
        const Vec3 at = angstrom_per_bohr * molecule.atoms[atom].position;
        text += fmt::format("{:<2} {:>16.10f} {:>16.10f} {:>16.10f}\n", molecule.symbol(atom), at.x, at.y, at.z);
    }
    return text;
}

}  // namespace hayate
