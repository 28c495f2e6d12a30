// The second line of an XYZ file: free text, but for the few settings that change what the file means.
#pragma once

#include <cstddef>
#include <optional>

#include "io/text_file.hpp"

namespace hayate {

/// Where an atom's line keeps what, counted from 0.
struct XyzColumns {
    std::size_t element = 0;
    std::size_t position = 1;  ///< of x; y and z follow
    std::size_t count = 4;     ///< the fewest that a line may have
    bool declared = false;     ///< by Properties=
};

struct XyzComment {
    std::optional<int> charge, multiplicity;
    bool in_bohr = false;
    XyzColumns columns;
};

/// Throws InputError for a periodic cell, and for a setting that is malformed or could mean two things.
[[nodiscard]] XyzComment parse_xyz_comment(const TextLine& line);

/// Whether a line of free text gives a charge or a multiplicity.
[[nodiscard]] bool states_electrons(const TextLine& line);

}  // namespace hayate
