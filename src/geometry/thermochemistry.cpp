#include "geometry/thermochemistry.hpp"

#include "core/units.hpp"

namespace hayate {
namespace {

/// In units of Boltzmann's constant. The rotor has the moment of inertia of this frequency, but no more than a
/// molecule's.
double free_rotor_entropy(double quantum, double kt) {
    constexpr double usual_moment =
        1e-44 / (9.1093837015e-31 * angstrom_per_bohr * angstrom_per_bohr * 1e-20);  // from kg m²
    const double moment = 1 / (2 * quantum + 1 / usual_moment);
    return (1 + std::log(2 * pi * moment * kt)) / 2;
}

/// The partition function of the translations and the rotations. The pressure is in atmospheres.
double rigid_states(const Inertia& inertia, double kt, double pressure) {
    const double volume = kt / (pressure * pascal_per_atmosphere / pascal_per_au);
    double states = volume * std::pow(inertia.mass * electron_masses_per_dalton * kt / (2 * pi), 1.5);
    for (const double moment : inertia.moments) states *= std::sqrt(2 * moment * electron_masses_per_dalton * kt);
    return states * (inertia.moments.size() == 3 ? std::sqrt(pi) : 1);
}

}  // namespace

double Conditions::pressure_of_one_molar() const {
    return 1000 * hartree_per_kelvin * joule_per_mole_per_hartree * temperature / pascal_per_atmosphere;
}

Thermochemistry thermochemistry(const std::optional<Inertia>& inertia, std::span<const Vibration> modes,
                                int symmetry_number, int multiplicity, Conditions conditions) {
    constexpr double soft = 100;  // cm⁻¹
    const double kt = hartree_per_kelvin * conditions.temperature;
    const double classical = inertia ? 2.5 + double(inertia->moments.size()) / 2 : 0;
    const double states =
        multiplicity * (inertia ? rigid_states(*inertia, kt, conditions.pressure) / symmetry_number : 1);

    double zero_point = 0, enthalpy = classical * kt, entropy = std::log(states) + classical, capacity = classical;
    for (const Vibration& mode : modes) {
        const double wavenumber = std::max(mode.wavenumber, conditions.frequency_floor);
        if (mode.is_clearly_imaginary() || wavenumber <= 0) continue;
        const double quantum = wavenumber / wavenumbers_per_hartree, x = quantum / kt, quanta = 1 / std::expm1(x);
        const double harmonic = conditions.quasi_harmonic ? 1 / (1 + std::pow(soft / wavenumber, 4)) : 1;
        zero_point += std::max(mode.wavenumber, 0.0) / wavenumbers_per_hartree / 2;
        enthalpy += quantum * quanta;
        entropy += std::lerp(free_rotor_entropy(quantum, kt), x * quanta + std::log1p(quanta), harmonic);
        capacity += x * x * quanta * (1 + quanta);
    }
    enthalpy += zero_point;
    return {zero_point, enthalpy, hartree_per_kelvin * entropy, hartree_per_kelvin * capacity, enthalpy - kt * entropy};
}

}  // namespace hayate
