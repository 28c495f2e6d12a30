#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/components.hpp"
#include "core/lapack.hpp"
#include "core/units.hpp"
#include "io/results/fchk.hpp"
#include "io/results/function_order.hpp"
#include "io/text_file.hpp"

namespace hayate {
namespace {

class Writer {
public:
    void integer(std::string_view name, std::int64_t value) {
        fmt::format_to(out(), "{:<40}   I     {:>12}\n", name, value);
    }
    void real(std::string_view name, double value) {
        fmt::format_to(out(), "{:<40}   R     {:>22.15E}\n", name, value);
    }

    void integers(std::string_view name, std::span<const int> values) {
        fmt::format_to(out(), "{:<40}   I   N={:>12}\n", name, values.size());
        for (std::size_t i = 1; i <= values.size(); ++i)
            fmt::format_to(out(), "{:>12}{}", values[i - 1], i % 6 == 0 || i == values.size() ? "\n" : "");
    }

    /// Nothing, if there are none.
    void reals(std::string_view name, std::span<const double> values) {
        if (!values.empty()) fmt::format_to(out(), "{:<40}   R   N={:>12}\n", name, values.size());
        for (std::size_t i = 1; i <= values.size(); ++i)
            fmt::format_to(out(), "{:>16.8E}{}", without_tiny(values[i - 1]),
                           i % 5 == 0 || i == values.size() ? "\n" : "");
    }

    std::string text;

private:
    std::back_insert_iterator<std::string> out() { return std::back_inserter(text); }
};

/// The second line's fields are one word each.
std::string word(std::string_view text) {
    std::string plain = plain_line(text, 29);
    std::ranges::replace_if(plain, [](unsigned char c) { return c <= ' ' || c > '~'; }, '_');
    std::ranges::transform(plain, plain.begin(), [](char c) { return c >= 'a' && c <= 'z' ? char(c - 'a' + 'A') : c; });
    return plain;
}

std::vector<double> lower_triangle(std::span<const double> square) {
    const auto size = std::size_t(std::lround(std::sqrt(double(square.size()))));
    std::vector<double> triangle;
    for (std::size_t row = 0; row < size; ++row)
        std::ranges::copy(square.subspan(row * size, row + 1), std::back_inserter(triangle));
    return triangle;
}

void write_atoms(Writer& file, const Molecule& molecule) {
    std::vector<int> elements, nucleons;
    std::vector<double> charges;
    for (const Atom& atom : molecule.atoms) {
        elements.push_back(atom.element);
        charges.push_back(atom.charge());
    }
    for (const double mass : molecule.masses()) nucleons.push_back(int(std::lround(mass)));
    file.integers("Atomic numbers", elements);
    file.reals("Nuclear charges", charges);
    const std::vector<Vec3> positions = molecule.positions();
    file.reals("Current cartesian coordinates", components(positions));
    file.integers("Integer atomic weights", nucleons);
    file.reals("Real atomic weights", molecule.masses());
}

void write_basis(Writer& file, const Basis& basis) {
    std::vector<int> types, primitives, atoms;
    std::vector<double> exponents, coefficients;
    std::vector<Vec3> centres;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        for (const NormalisedShell& shell : basis.on(atom).shells) {
            types.push_back(shell.spherical ? -shell.l : shell.l);
            primitives.push_back(int(shell.terms.size()));
            atoms.push_back(atom + 1);
            centres.push_back(basis.atom(atom).position);
            for (const auto& term : shell.terms) exponents.push_back(term.exponent);
            std::ranges::copy(published_coefficients(shell), std::back_inserter(coefficients));
        }
    }
    file.integer("Number of contracted shells", std::ssize(types));
    file.integer("Number of primitive shells", std::ssize(exponents));
    file.integer("Pure/Cartesian d shells", std::ranges::count(types, 2) > 0 ? 1 : 0);
    file.integer("Pure/Cartesian f shells", std::ranges::count(types, 3) > 0 ? 1 : 0);
    file.integer("Highest angular momentum", std::max(std::ranges::max(types), -std::ranges::min(types)));
    file.integer("Largest degree of contraction", std::ranges::max(primitives));
    file.integers("Shell types", types);
    file.integers("Number of primitives per shell", primitives);
    file.integers("Shell to atom map", atoms);
    file.reals("Primitive exponents", exponents);
    file.reals("Contraction coefficients", coefficients);
    file.reals("Coordinates of each shell", components(centres));
}

void write_orbitals(Writer& file, const Wavefunction& solution, const Basis& basis) {
    constexpr std::array names{"Alpha", "Beta"};
    const std::vector<int> order = function_order(basis, Convention::fchk);
    const int n = basis.size();
    for (std::size_t spin = 0; spin < solution.spins.size(); ++spin)
        file.reals(fmt::format("{} Orbital Energies", names.at(spin)), solution.spins[spin].energies);
    std::vector<double> total(std::size_t(n) * (n + 1) / 2), difference(total.size());
    for (std::size_t spin = 0; spin < solution.spins.size(); ++spin) {
        const Wavefunction::Orbitals& orbitals = solution.spins[spin];
        std::vector<double> c(orbitals.coefficients.size()), density(std::size_t(n) * n);
        for (std::size_t i = 0; i < c.size(); ++i) c[i] = orbitals.coefficients[i - i % n + order[i % n]];
        file.reals(fmt::format("{} MO coefficients", names.at(spin)), c);
        gemm('N', 'T', n, n, orbitals.occupied, 1.0, c.data(), n, c.data(), n, 0.0, density.data(), n);
        for (std::size_t i = 0; const double element : lower_triangle(density)) {
            total[i] += (solution.spins.size() == 1 ? 2 : 1) * element;
            difference[i++] += spin == 0 ? element : -element;
        }
    }
    file.reals("Total SCF Density", total);
    if (solution.spins.size() == 2) file.reals("Spin SCF Density", difference);
}

// Vib-E2 has 14 numbers for each mode, one kind after the other: the wavenumber, the reduced mass, the force constant
// in mdyn/Å, the IR intensity, the Raman activity, and the depolarisation of polarised and of natural light. The rest
// are 0.
void write_vibrations(Writer& file, const Wavefunction& wavefunction) {
    constexpr std::size_t kinds = 14;
    constexpr double mdyn_per_angstrom = 15.568931;  // in a hartree/bohr²
    const std::size_t count = wavefunction.modes.size();
    std::vector<double> numbers(kinds * count), motions;
    for (std::size_t i = 0; i < count; ++i) {
        const auto& [wavenumber, intensity, motion, mass, activity, ratio] = wavefunction.modes[i];
        const double stiffness = std::pow(wavenumber / wavenumbers_per_hartree, 2) * mass * electron_masses_per_dalton;
        for (std::size_t kind = 0; const double number : {wavenumber, mass, mdyn_per_angstrom * stiffness, intensity,
                                                          activity, ratio, 2 * ratio / (1 + ratio)})
            numbers[count * kind++ + i] = number;
        std::ranges::copy(components(motion), std::back_inserter(motions));
    }
    file.integer("Number of Normal Modes", std::int64_t(count));
    file.integer("Vib-LE2Fix", kinds);
    file.reals("Vib-AtMass", wavefunction.molecule.masses());
    file.reals("Vib-E2", numbers);
    file.reals("Vib-Modes", motions);
}

}  // namespace

std::string fchk_text(const Wavefunction& wavefunction) {
    const Molecule& molecule = wavefunction.molecule;
    const Basis basis(molecule, wavefunction.basis_set);
    const std::string title = plain_line(wavefunction.title, 72);
    Writer file;
    file.text = fmt::format("{}\n{:<10}{:<60}{}\n", title.empty() ? "Hayate" : title,
                            !wavefunction.hessian.empty()    ? "Freq"
                            : !wavefunction.gradient.empty() ? "Force"
                                                             : "SP",
                            word((wavefunction.spins.size() == 1 ? "R" : "U") + wavefunction.method),
                            word(wavefunction.basis_set.name));
    file.integer("Number of atoms", basis.atom_count());
    file.integer("Charge", molecule.charge);
    file.integer("Multiplicity", molecule.multiplicity);
    file.integer("Number of electrons", molecule.electrons());
    file.integer("Number of alpha electrons", wavefunction.spins.front().occupied);
    file.integer("Number of beta electrons", wavefunction.spins.back().occupied);
    file.integer("Number of basis functions", basis.size());
    file.integer("Number of independent functions", std::ssize(wavefunction.spins.front().energies));
    write_atoms(file, molecule);
    write_basis(file, basis);
    file.real("SCF Energy", wavefunction.scf_energy.value_or(wavefunction.energy));
    file.real("Total Energy", wavefunction.energy);
    write_orbitals(file, wavefunction, basis);
    file.reals("Mulliken Charges", wavefunction.mulliken);
    file.reals("Cartesian Gradient", components(wavefunction.gradient));
    file.reals("Cartesian Force Constants", lower_triangle(wavefunction.hessian));
    if (const std::optional<Vec3>& dipole = wavefunction.dipole)
        file.reals("Dipole Moment", std::array{dipole->x, dipole->y, dipole->z});
    file.reals("Dipole Derivatives", components(wavefunction.dipole_slopes));
    file.reals("Polarizability", lower_triangle(components(wavefunction.polarizability)));
    if (!wavefunction.modes.empty()) write_vibrations(file, wavefunction);
    return std::move(file.text);
}

}  // namespace hayate
