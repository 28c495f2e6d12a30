// An ideal gas of rigid rotors and harmonic oscillators: McQuarrie, Statistical Mechanics, chapter 8.
#pragma once

#include "geometry/vibrations.hpp"

namespace hayate {

struct Conditions {
    double temperature = 298.15;  ///< kelvin
    double pressure = 1;          ///< atmospheres
    /// Soft modes get the entropy of free rotors: Grimme, Chem. Eur. J. 18, 9955 (2012).
    bool quasi_harmonic = false;
    /// In cm⁻¹. A softer mode has the thermal energy and the entropy of one at this wavenumber, and so has one that
    /// only noise has made imaginary. A harmonic entropy grows without bound as the wavenumber falls, and a grid moves
    /// such a mode by as much as its wavenumber. With 0, imaginary modes are left out.
    double frequency_floor = 35;

    /// The pressure of one mole a litre, at this temperature.
    [[nodiscard]] double pressure_of_one_molar() const;
};

/// In hartree, or hartree per kelvin, for one molecule and without its electronic energy.
struct Thermochemistry {
    double zero_point, enthalpy, entropy, heat_capacity;  ///< the last at constant pressure
    double gibbs;
};

/// Modes that are clearly imaginary are left out. Without an inertia the molecule is held, and only vibrates.
[[nodiscard]] Thermochemistry thermochemistry(const std::optional<Inertia>& inertia, std::span<const Vibration> modes,
                                              int symmetry_number, int multiplicity, Conditions conditions);

}  // namespace hayate
