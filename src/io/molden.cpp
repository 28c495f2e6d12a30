#include "io/molden.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "chem/elements.hpp"
#include "io/function_order.hpp"
#include "io/text_file.hpp"

namespace hayate {
namespace {

using Out = std::back_insert_iterator<std::string>;

/// Readers look for the sections' brackets anywhere in a line.
std::string title_of(const Wavefunction& wavefunction) {
    std::string title = plain_line(wavefunction.title, 80);
    std::ranges::replace(title, '[', '(');
    std::ranges::replace(title, ']', ')');
    return title.empty() ? "Hayate" : title;
}

void write_basis(Out out, const Basis& basis) {
    std::map<int, bool> spherical;
    fmt::format_to(out, "[GTO]\n");
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        fmt::format_to(out, "{:>4} 0\n", atom + 1);
        for (const NormalisedShell& shell : basis.on(atom).shells) {
            spherical[shell.l] = shell.spherical;
            fmt::format_to(out, " {} {:>3} 1.00\n", "spdfg"[shell.l], shell.terms.size());
            for (auto term = shell.terms.begin(); const double coefficient : published_coefficients(shell))
                fmt::format_to(out, " {:>19.12E} {:>19.12E}\n", term++->exponent, without_tiny(coefficient));
        }
        fmt::format_to(out, "\n");
    }
    // Without a flag all shells are Cartesian, and [5D] means seven f functions too.
    const bool cartesian_f = spherical.contains(3) && !spherical[3];
    if (spherical[2]) fmt::format_to(out, "{}\n", cartesian_f ? "[5D10F]" : "[5D]");
    if (spherical[3]) fmt::format_to(out, "[7F]\n");
    if (spherical[4]) fmt::format_to(out, "[9G]\n");
}

void write_orbitals(Out out, const Wavefunction& wavefunction, const Basis& basis) {
    const std::vector<int> order = function_order(basis, Convention::molden);
    const double occupancy = wavefunction.spins.size() == 1 ? 2 : 1;
    fmt::format_to(out, "[MO]\n");
    for (const Wavefunction::Orbitals& orbitals : wavefunction.spins) {
        for (int level = 0; level < std::ssize(orbitals.energies); ++level) {
            fmt::format_to(out, " Sym= {}a\n Ene= {:.10f}\n Spin= {}\n Occup= {:.6f}\n", level + 1,
                           orbitals.energies[level], &orbitals == wavefunction.spins.data() ? "Alpha" : "Beta",
                           level < orbitals.occupied ? occupancy : 0);
            for (std::size_t i = 0; i < order.size(); ++i)
                fmt::format_to(out, " {:>4} {:>18.11E}\n", i + 1,
                               without_tiny(orbitals.coefficients[level * order.size() + order[i]]));
        }
    }
}

void write_vector(Out out, Vec3 v) { fmt::format_to(out, " {:>18.10f} {:>18.10f} {:>18.10f}\n", v.x, v.y, v.z); }

void write_vibrations(Out out, const Wavefunction& wavefunction) {
    fmt::format_to(out, "[FREQ]\n");
    for (const Wavefunction::Mode& mode : wavefunction.modes) fmt::format_to(out, " {:>12.4f}\n", mode.wavenumber);
    fmt::format_to(out, "[FR-COORD]\n");
    for (const Atom& atom : wavefunction.molecule.atoms)
        write_vector(fmt::format_to(out, "{:<2}", element_symbol(atom.element)), atom.position);
    fmt::format_to(out, "[FR-NORM-COORD]\n");
    for (int number = 1; const Wavefunction::Mode& mode : wavefunction.modes) {
        fmt::format_to(out, "vibration {}\n", number++);
        for (const Vec3 motion : mode.motion) write_vector(out, motion);
    }
    fmt::format_to(out, "[INT]\n");
    for (const Wavefunction::Mode& mode : wavefunction.modes) fmt::format_to(out, " {:>12.4f}\n", mode.intensity);
}

}  // namespace

std::string molden_text(const Wavefunction& wavefunction) {
    const Basis basis(wavefunction.molecule, wavefunction.basis_set);
    std::string text = fmt::format("[Molden Format]\n[Title]\n{}\n[Atoms] AU\n", title_of(wavefunction));
    const Out out(text);
    for (int number = 1; const Atom& atom : basis.atoms())
        write_vector(fmt::format_to(out, "{:<2} {:>5} {:>3}", element_symbol(atom.element), number++, atom.charge()),
                     atom.position);
    write_basis(out, basis);
    write_orbitals(out, wavefunction, basis);
    if (!wavefunction.modes.empty()) write_vibrations(out, wavefunction);
    return text;
}

}  // namespace hayate
