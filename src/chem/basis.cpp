#include "chem/basis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "chem/elements.hpp"
#include "core/errors.hpp"

namespace hayate {
namespace {

NormalisedShell normalise(const Shell& shell, int first_function, int element) {
    NormalisedShell result{shell.l, shell.spherical && shell.l > 1, first_function, {}};
    for (std::size_t i = 0; i < shell.exponents.size(); ++i) {
        const double exponent = shell.exponents[i];
        result.terms.push_back({exponent, shell.coefficients[i] / std::sqrt(radial_overlap(shell.l, 2 * exponent))});
    }
    double norm = 0;
    for (const auto& a : result.terms) {
        for (const auto& b : result.terms) {
            norm += a.coefficient * b.coefficient * radial_overlap(shell.l, a.exponent + b.exponent);
        }
    }
    if (!std::isnormal(norm) || norm < 0) {
        throw InputError(fmt::format("a shell of {} in the basis set cannot be normalised", element_symbol(element)));
    }
    for (auto& term : result.terms) term.coefficient /= std::sqrt(norm);
    return result;
}

ElementBasis normalise(const std::vector<Shell>& shells, int element) {
    ElementBasis basis{{}, 0, element};
    for (const Shell& shell : shells) {
        basis.shells.push_back(normalise(shell, basis.functions, element));
        basis.functions += basis.shells.back().functions();
    }
    return basis;
}

}  // namespace

double radial_overlap(int l, double p) { return std::tgamma(l + 1.5) / (2 * std::pow(p, l + 1.5)); }

double NormalisedShell::radial(double r) const {
    double sum = 0;
    for (const Term& term : terms) sum += term.coefficient * std::exp(-term.exponent * r * r);
    return sum * std::pow(r, l);
}

Basis::Basis(const Molecule& molecule, const BasisSet& set) : atoms_(molecule.atoms) {
    std::vector<int> unusual;  // an atom of each kind that is not an element's own
    for (int atom = 0; atom < atom_count(); ++atom) {
        const int element = atoms_[atom].element;
        const std::vector<Shell>& shells = set.on(atom, element);
        const CorePotential* pointer = set.core_on(atom, element);
        const auto core = pointer != nullptr ? std::optional(*pointer) : std::nullopt;
        kind_of_.push_back(element);
        if (set.of_atom.contains(atom) || set.core_of_atom.contains(atom)) {
            const auto like = std::ranges::find_if(unusual, [&](int other) {
                return atoms_[other].element == element && set.on(other, element) == shells && on(other).core == core;
            });
            kind_of_.back() = heaviest_element + 1 + int(like - unusual.begin());
            if (like == unusual.end()) unusual.push_back(atom);
        }
        if (!kinds_.contains(kind(atom))) (kinds_[kind(atom)] = normalise(shells, element)).core = core;
        first_function_.push_back(size() + on(atom).functions);
    }
}

std::vector<int> Basis::atom_of() const {
    std::vector<int> owners;
    for (int atom = 0; atom < atom_count(); ++atom) owners.resize(first_function(atom + 1), atom);
    return owners;
}

std::vector<Vec3> Basis::centres() const {
    std::vector<Vec3> positions;
    for (const int owner : atom_of()) positions.push_back(atom(owner).position);
    return positions;
}

bool Basis::has_cores() const {
    return std::ranges::any_of(kinds_, [](const auto& kind) { return kind.second.core.has_value(); });
}

}  // namespace hayate
