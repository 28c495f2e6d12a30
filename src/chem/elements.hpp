// The symbols, masses and sizes of the chemical elements.
#pragma once

#include <optional>
#include <string_view>

namespace hayate {

inline constexpr int heaviest_element = 118;

/// "He" for 2. Throws std::out_of_range unless 1 <= element <= heaviest_element.
[[nodiscard]] std::string_view element_symbol(int element);
/// The atomic number of a symbol in any case.
[[nodiscard]] std::optional<int> find_element(std::string_view symbol);

/// In daltons, of the commonest isotope, or the longest lived.
[[nodiscard]] double isotope_mass(int element);
/// Nothing unless it is that one, or one that chemists label with.
[[nodiscard]] std::optional<double> isotope_mass(int element, int nucleons);
/// In bohr.
[[nodiscard]] double covalent_radius(int element);

}  // namespace hayate
