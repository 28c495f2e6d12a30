#pragma once

#include <filesystem>

#include "chem/molecule.hpp"

namespace hayate {

/// Reads a molecule in the format that the file's extension names. Throws InputError.
[[nodiscard]] Molecule read_geometry(const std::filesystem::path& path);

}  // namespace hayate
