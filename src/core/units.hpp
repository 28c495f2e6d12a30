// Everything inside the program is in atomic units. These convert at its edges (CODATA 2018).
#pragma once

#include <numbers>

namespace hayate {

inline constexpr double pi = std::numbers::pi;
inline constexpr double angstrom_per_bohr = 0.529177210903;
inline constexpr double ev_per_hartree = 27.211386245988;
inline constexpr double debye_per_au = 2.541746473;
inline constexpr double joule_per_mole_per_hartree = 2625499.6394799;
inline constexpr double kcal_per_mole_per_hartree = joule_per_mole_per_hartree / 4184;
inline constexpr double wavenumbers_per_hartree = 219474.6313632;
inline constexpr double hartree_per_kelvin = 3.1668115634556e-6;
inline constexpr double electron_masses_per_dalton = 1822.888486209;
inline constexpr double pascal_per_au = 2.9421015697e13;
inline constexpr double pascal_per_atmosphere = 101325;
inline constexpr double fine_structure = 7.2973525693e-3;
inline constexpr double radians_per_degree = pi / 180;

}  // namespace hayate
