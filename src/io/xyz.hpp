// The XYZ format: frames of a count, a comment, and a line for each atom. docs/input.md lists the variants that are
// read.
#pragma once

#include "io/input_job.hpp"

namespace hayate {

[[nodiscard]] std::vector<InputJob> parse_xyz_frames(std::string_view text, std::string_view source);

/// One frame, which is read as the same molecule. The remark ends the comment, and must be a plain line.
[[nodiscard]] std::string xyz_text(const Molecule& molecule, std::string_view remark);

}  // namespace hayate
