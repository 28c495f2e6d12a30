// Input beyond these is a mistake, and is refused before it takes time or memory. docs/input.md states them.
#pragma once

#include <cstddef>

namespace hayate {

inline constexpr std::size_t most_input_bytes = 1'000'000'000;  ///< with all that a file includes
inline constexpr std::size_t most_lines = 50'000'000, most_jobs = 1'000'000, most_atoms = 100'000;
inline constexpr std::size_t most_included_files = 100'000;
inline constexpr int deepest_nesting = 16;  ///< of included files, and of brackets

}  // namespace hayate
