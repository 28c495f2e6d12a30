// Basis sets by name: those compiled into the program, and the user's files.
#pragma once

#include <string>
#include <vector>

#include "chem/basis_set.hpp"

namespace hayate {

enum class AngularForm {
    by_family,  ///< six d functions for the 3-21G and 6-31G families, what an NWChem file says, else spherical
    cartesian,
    spherical
};

/// The shells of `elements` in a bundled set (the name ignores case), or else in a Gaussian or NWChem file.
/// Throws InputError for an element that the set lacks, that needs a core potential, or that has a shell above g.
[[nodiscard]] BasisSet load_basis(const std::string& name_or_file, const std::vector<int>& elements, AngularForm form);

/// Every name of every bundled set.
[[nodiscard]] std::vector<std::string> bundled_basis_names();

}  // namespace hayate
