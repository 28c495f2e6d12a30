// Everything inside the program is in atomic units. These convert at its edges (CODATA 2018).
#pragma once

#include <numbers>

namespace hayate {

inline constexpr double pi = std::numbers::pi;
inline constexpr double angstrom_per_bohr = 0.529177210903;
inline constexpr double ev_per_hartree = 27.211386245988;
inline constexpr double debye_per_au = 2.541746473;

}  // namespace hayate
