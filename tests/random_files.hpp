// Random molecules, and the ways in which people's files differ.
#pragma once

#include <fmt/format.h>

#include <random>

#include "chem/elements.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "input_support.hpp"

namespace hayate::support {

class Typist {
public:
    explicit Typist(unsigned seed) : random_(seed) {}

    int under(int limit) { return int(random_() % limit); }
    double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
    std::string pick(std::initializer_list<std::string> choices) { return choices.begin()[random_() % choices.size()]; }

    /// Its coordinates are whole thousandths of an ångström, which every format keeps.
    Molecule molecule(int atoms) {
        Molecule made{{}, under(5) - 2, 1 + under(3)};
        const auto length = [&](double near) {
            return std::round(1000 * (near + between(0, 0.9))) / 1000 / angstrom_per_bohr;
        };
        for (int atom = 0; atom < atoms; ++atom) {
            const int row = atom / 20;
            made.atoms.push_back(
                {atom == 0 ? 1 : 1 + under(54), {length(-130 + 2 * (atom % 20)), length(-120 + 2 * row), length(-2)}});
        }
        return made;
    }

    std::string symbol(const Atom& atom) { return in_any_case(std::string(element_symbol(atom.element))); }
    std::string in_any_case(std::string text) {
        const int form = under(3);
        for (char& c : text) c = char(form == 0 ? c : form == 1 ? std::tolower(c) : std::toupper(c));
        return text;
    }
    std::string gap() { return pick({" ", "   ", "\t", ",", " , "}); }
    std::string number(double value) {
        std::string text = under(2) == 0 ? fmt::format("{:.10f}", value) : fmt::format("{:.13E}", value);
        if (under(2) == 0) std::ranges::replace(text, 'E', 'D');
        return text;
    }
    std::string position(const Atom& atom) {
        const Vec3 at = angstrom_per_bohr * atom.position;
        return number(at.x) + gap() + number(at.y) + gap() + number(at.z);
    }

    /// With a byte-order mark or none, either line end, and any number of them at the end.
    std::string saved(const std::string& text) {
        std::string bytes = pick({"", "\uFEFF"});
        const std::string end = pick({"\n", "\r\n"});
        for (const char c : text.substr(0, text.find_last_not_of('\n') + 1) + std::string(under(4), '\n'))
            bytes += c == '\n' ? end : std::string{c};
        return bytes;
    }

private:
    std::mt19937 random_;
};

inline testing::AssertionResult same_atoms(const Molecule& a, const Molecule& b, double tolerance = 1e-8) {
    if (a.atoms.size() != b.atoms.size())
        return testing::AssertionFailure() << a.atoms.size() << " atoms, and " << b.atoms.size();
    for (std::size_t i = 0; i < a.atoms.size(); ++i) {
        const Atom &one = a.atoms[i], &other = b.atoms[i];
        if (one.element != other.element || one.ghost != other.ghost ||
            !(norm(one.position - other.position) <= tolerance))
            return testing::AssertionFailure() << "atom " << i + 1 << " differs";
    }
    return testing::AssertionSuccess();
}

}  // namespace hayate::support
