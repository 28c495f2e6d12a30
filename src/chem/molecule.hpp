#pragma once

#include <vector>

#include "core/vec3.hpp"

namespace hayate {

struct Atom {
    int element = 0;  ///< atomic number
    Vec3 position;    ///< bohr
};

struct Molecule {
    std::vector<Atom> atoms;
    int charge = 0;
    int multiplicity = 1;

    [[nodiscard]] int electrons() const;
    [[nodiscard]] double nuclear_repulsion() const;
    /// The distinct atomic numbers, ascending.
    [[nodiscard]] std::vector<int> elements() const;
};

/// Throws InputError unless the molecule has electrons, and a number of them that can have its multiplicity.
void check_electrons(const Molecule& molecule);

}  // namespace hayate
