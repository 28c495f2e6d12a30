// The XYZ format: a count, a comment, and a line for each atom. docs/input.md lists the variants that are read.
#pragma once

#include <string>
#include <string_view>

#include "chem/molecule.hpp"

namespace hayate {

/// `text` is as decode_text() leaves it, and `source` names it in an InputError.
[[nodiscard]] Molecule parse_xyz(std::string_view text, std::string_view source);

/// One frame, which parse_xyz() reads as the same molecule. The remark ends the comment, and must be a plain line.
[[nodiscard]] std::string xyz_text(const Molecule& molecule, std::string_view remark);

}  // namespace hayate
