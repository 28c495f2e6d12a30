// D3 and D4 from their authors' libraries, simple-dftd3 and dftd4.
#pragma once

#include <span>
#include <string>

#include "chem/molecule.hpp"
#include "core/dispersion_choice.hpp"

namespace hayate::support {

[[nodiscard]] bool library_has_fit(DispersionChoice choice, const std::string& fit);
/// Also adds to the gradient, unless that is empty.
double library_energy(DispersionChoice choice, const std::string& fit, const Molecule& molecule,
                      std::span<Vec3> gradient);

}  // namespace hayate::support
