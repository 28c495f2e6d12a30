#include "geometry/constraints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace hayate {
namespace {

using Kind = Internal::Kind;

/// Nearer than this to 0° or 180°, an angle has no plane to speak of.
constexpr double least_angle = 2 * radians_per_degree;

double per_typed_unit(Kind kind) { return kind == Kind::stretch ? 1 / angstrom_per_bohr : radians_per_degree; }

/// The words of one item of an option, read from the left.
class Item {
public:
    Item(std::string_view option, std::string_view text, const Positions& positions)
        : option_(option), text_(trim(text)), words_(split(text, " \t\r\n,")), positions_(positions) {}

    [[nodiscard]] InputError error(std::string_view cause) const {
        return InputError(fmt::format("{} {}: {}", option_, in_quotes(text_), cause));
    }
    [[nodiscard]] bool done() const { return next_ == words_.size(); }
    void finish() const {
        if (!done()) throw error(fmt::format("{} is one word too many", in_quotes(words_[next_])));
    }

    std::string_view word(std::string_view expected) {
        if (done()) throw error(fmt::format("{} is missing", expected));
        return words_[next_++];
    }

    [[nodiscard]] int atom(std::string_view number) const {
        const std::optional<int> value = parse_integer(number);
        if (!value || *value < 1 || *value > std::ssize(positions_))
            throw error(fmt::format("{} is not an atom's number, from 1 to {}", in_quotes(number), positions_.size()));
        return *value - 1;
    }

    Internal internal(const std::string& name, std::string_view known) {
        if (name != "bond" && name != "angle" && name != "dihedral")
            throw error(fmt::format("it must start with {}", known));
        Internal found{name == "bond" ? Kind::stretch : name == "angle" ? Kind::bend : Kind::torsion, {-1, -1, -1, -1}};
        for (int i = 0; i < found.size(); ++i) {
            found.atoms[i] = atom(word("an atom's number"));
            if (std::ranges::count(found.atoms, found.atoms[i]) > 1) throw error("it names an atom twice");
        }
        if (!is_defined(found, positions_, least_angle))
            throw error("three of its atoms lie on a line: bend them, or freeze the atoms");
        return found;
    }

    /// Takes the next word if it is this one.
    bool takes(std::string_view name) {
        const bool found = !done() && lower_case(words_[next_]) == name;
        next_ += found ? 1 : 0;
        return found;
    }

    double number() {
        const std::string_view typed = word("a value");
        const std::optional<double> number = parse_real(typed);
        if (!number) throw error(fmt::format("{} is not a number", in_quotes(typed)));
        return *number;
    }

    /// In atomic units.
    [[nodiscard]] double value(Kind kind, double typed) const {
        const double in_au = typed * per_typed_unit(kind);
        if (kind == Kind::stretch && (typed < 0.2 || typed > 100))
            throw error("a bond's length is from 0.2 to 100 angstrom");
        if (kind == Kind::bend && std::abs(in_au - pi / 2) > pi / 2 - 0.999 * least_angle)
            throw error("an angle is from 2 to 178 degrees");
        return in_au;
    }

private:
    std::string_view option_, text_;
    std::vector<std::string_view> words_;
    std::size_t next_ = 0;
    const Positions& positions_;
};

void read_atoms(Item& item, std::set<int>& atoms) {
    do {
        const std::string_view range = item.word("an atom's number");
        const std::size_t dash = range.find('-', 1);
        const int first = item.atom(range.substr(0, dash)),
                  last = dash == std::string_view::npos ? first : item.atom(range.substr(dash + 1));
        if (last < first) throw item.error(fmt::format("the range {} runs backwards", range));
        for (int atom = first; atom <= last; ++atom) atoms.insert(atom);
    } while (!item.done());
}

/// The same from either end.
std::vector<int> atoms_named(const Internal& internal) {
    const auto own = std::span(internal.atoms).first(internal.size());
    return std::min(std::vector(own.begin(), own.end()), std::vector(own.rbegin(), own.rend()));
}

}  // namespace

std::string Fixed::name() const {
    std::string text = internal.kind == Kind::stretch ? "bond" : internal.kind == Kind::bend ? "angle" : "dihedral";
    for (int i = 0; i < internal.size(); ++i) text += fmt::format(" {}", internal.atoms[i] + 1);
    return text;
}

double Fixed::typed_value() const { return value / per_typed_unit(internal.kind); }

std::vector<Numbers> Constraints::rigid_motions(const Positions& positions) const {
    constexpr double off_line = 1e-3;  // bohr
    const std::array axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
    const Vec3 pivot = positions[atoms.empty() ? 0 : atoms.front()];
    std::vector<Vec3> turns(axes.begin(), axes.end());
    for (const int atom : atoms) {
        const Vec3 arm = positions[atom] - pivot;
        if (turns.size() == 3 && norm(arm) > off_line) turns = {unit(arm)};
        if (turns.size() == 1 && norm(cross(turns.front(), arm)) > off_line) turns.clear();
    }
    std::vector<Numbers> motions;
    if (atoms.empty()) {
        for (const Vec3 axis : axes) extend(motions, as_numbers(Positions(positions.size(), axis)), 0);
    }
    for (const Vec3 axis : turns) {
        Positions turn;
        for (const Vec3 position : positions) turn.push_back(cross(axis, position - pivot));
        extend(motions, as_numbers(turn), off_line);
    }
    return motions;
}

Numbers Constraints::free_part(const Positions& positions, const std::vector<Vec3>& gradient) const {
    Numbers rest = ConstraintProjector(*this, positions)(as_numbers(gradient));
    project_out(rigid_motions(positions), rest);
    return rest;
}

// Gram and Schmidt's method, twice, against those vectors that share an atom. Along a chain of fixed coordinates, a
// vector falls off until its tail is dropped.
ConstraintProjector::ConstraintProjector(const Constraints& constraints, const Positions& positions)
    : constraints_(constraints) {
    constexpr double dependent = 1e-8, negligible = 1e-13;
    std::vector<std::vector<std::pair<int, Vec3>>> by_atom(positions.size());  // the basis, transposed
    for (const Fixed& fixed : constraints.internals) {
        const Measured measured(fixed.internal, positions);
        std::map<int, Vec3> slopes;
        for (int i = 0; i < fixed.internal.size(); ++i) {
            if (!constraints.freezes(fixed.internal.atoms[i])) slopes[fixed.internal.atoms[i]] = measured.slopes[i];
        }
        for (int pass = 0; pass < 2; ++pass) {
            std::map<int, double> overlaps;
            for (const auto& [atom, slope] : slopes) {
                for (const auto& [k, part] : by_atom[atom]) overlaps[k] += dot(part, slope);
            }
            for (const auto& [k, overlap] : overlaps) {
                if (std::abs(overlap) < negligible) continue;
                for (const auto& [atom, part] : basis_[k]) slopes[atom] -= overlap * part;
            }
        }
        double square = 0;
        for (const auto& [atom, slope] : slopes) square += squared_norm(slope);
        if (square <= dependent * dependent) continue;
        auto& vector = basis_.emplace_back();
        for (const auto& [atom, slope] : slopes) {
            const Vec3 part = (1 / std::sqrt(square)) * slope;
            if (norm(part) < negligible) continue;
            vector.emplace_back(atom, part);
            by_atom[atom].emplace_back(basis_.size() - 1, part);
        }
    }
}

Numbers ConstraintProjector::operator()(const Numbers& vector) const {
    std::vector<Vec3> rest = as_vectors(vector);
    for (const int atom : constraints_.atoms) rest[atom] = {};
    for (const auto& direction : basis_) {
        double overlap = 0;
        for (const auto& [atom, part] : direction) overlap += dot(part, rest[atom]);
        for (const auto& [atom, part] : direction) rest[atom] -= overlap * part;
    }
    return as_numbers(rest);
}

Constraints parse_constraints(std::string_view text, const Positions& positions) {
    Constraints constraints;
    std::set<int> atoms;
    for (const std::string_view part : split(text, ";")) {
        Item item("--freeze", part, positions);
        if (item.done()) continue;
        const std::string name = lower_case(item.word(""));
        if (name == "atoms" || name == "atom") {
            read_atoms(item, atoms);
            continue;
        }
        const Internal internal = item.internal(name, "atoms, bond, angle or dihedral");
        constraints.internals.push_back(
            {internal, item.done() ? Measured(internal, positions).value : item.value(internal.kind, item.number())});
        item.finish();
    }
    constraints.atoms.assign(atoms.begin(), atoms.end());
    if (!constraints.any()) throw InputError("--freeze names nothing");
    return constraints;
}

std::vector<Fixed> parse_scan(std::string_view text, const Positions& positions) {
    constexpr int most_points = 10000;
    Item item("--scan", text, positions);
    const Internal internal = item.internal(lower_case(item.word("the coordinate")), "bond, angle or dihedral");
    const bool by_steps = item.takes("by");
    const double typed_first =
        by_steps ? Fixed{internal, Measured(internal, positions).value}.typed_value() : item.number();
    const double second = item.number();
    const int points = parse_integer(item.word("the number of points")).value_or(0);
    if (points < 2 || points > most_points)
        throw item.error(fmt::format("the number of points is from 2 to {}", most_points));
    item.finish();
    const double first = item.value(internal.kind, typed_first),
                 last = item.value(internal.kind, by_steps ? typed_first + (points - 1) * second : second);
    std::vector<Fixed> scan;
    for (int point = 0; point < points; ++point)
        scan.push_back({internal, std::lerp(first, last, point / (points - 1.0))});
    return scan;
}

void check_consistent(const Constraints& constraints, const Positions& positions) {
    std::set<std::vector<int>> seen;
    for (const Fixed& fixed : constraints.internals) {
        const Internal& own = fixed.internal;
        if (!seen.insert(atoms_named(own)).second)
            throw InputError(fmt::format("{} is frozen or scanned twice", fixed.name()));
        const bool stuck = std::ranges::all_of(atoms_named(own), [&](int atom) { return constraints.freezes(atom); });
        if (stuck && std::abs(fixed.missing(positions)) > 1e-6)
            throw InputError(fmt::format("{} cannot change, since all its atoms are frozen", fixed.name()));
    }
}

}  // namespace hayate
