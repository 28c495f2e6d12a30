#pragma once

#include <optional>
#include <span>
#include <utility>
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

/// The indices, ascending, of some two atoms that are less than `distance` apart.
[[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> find_close_pair(std::span<const Atom> atoms,
                                                                                 double distance);

}  // namespace hayate
