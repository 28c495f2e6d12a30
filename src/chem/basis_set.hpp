// A basis set as it is published: shells by element, not yet placed on atoms.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace hayate {

/// One contraction. An SP shell or a general contraction is several of these with equal exponents.
struct Shell {
    int l = 0;
    bool spherical = true;  ///< means nothing for s and p
    std::vector<double> exponents;
    std::vector<double> coefficients;  ///< of normalised primitives; none is zero; the sum need not be normalised

    bool operator==(const Shell&) const = default;
};

struct BasisSet {
    std::string name;
    std::map<int, std::vector<Shell>> shells;     ///< by atomic number
    std::map<int, std::vector<Shell>> of_atom{};  ///< for atoms that differ from their element

    [[nodiscard]] const std::vector<Shell>& on(int atom, int element) const {
        return of_atom.contains(atom) ? of_atom.at(atom) : shells.at(element);
    }
    [[nodiscard]] bool same_shells(const BasisSet& other) const {
        return shells == other.shells && of_atom == other.of_atom;
    }
};

}  // namespace hayate
