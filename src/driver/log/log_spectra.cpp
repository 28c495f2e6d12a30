// The log's account of polarizabilities, normal modes and NMR shieldings.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "chem/elements.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "driver/log/log.hpp"

namespace hayate {

void Log::polarizability(const PolarizabilityAt& found) const {
    line("\n{} / bohr^3",
         found.wavelength ? fmt::format("Polarizability at {:g} nm", *found.wavelength) : "Static polarizability");
    for (int axis = 0; const Vec3 row : found.tensor)
        line("  {:<8} {:>14.5f} {:>14.5f} {:>14.5f}", "xyz"[axis++], row.x, row.y, row.z);
    const TensorInvariants invariants(found.tensor);
    entry("isotropic", "{:.5f} bohr^3 ({:.5f} cubic angstrom)", invariants.mean,
          invariants.mean * std::pow(angstrom_per_bohr, 3));
    entry("anisotropy", "{:.5f} bohr^3", std::sqrt(invariants.squared_anisotropy));
}

void Log::normal_modes(const Molecule& molecule, std::span<const Vibration> modes) const {
    constexpr std::size_t side_by_side = 3;
    constexpr double least_shown = 0.005;
    if (!modes.empty()) line("\nNormal modes: Cartesian displacements of unit length, for the atoms that move");
    for (std::size_t first = 0; first < modes.size(); first += side_by_side) {
        const auto some = modes.subspan(first, std::min(side_by_side, modes.size() - first));
        std::string heading(10, ' ');
        for (std::size_t number = first; const Vibration& mode : some)
            heading += fmt::format("{:>24}", fmt::format("{}: {:.2f}{} cm-1", ++number, std::abs(mode.wavenumber),
                                                         mode.is_imaginary() ? "i" : ""));
        line("\n{}", heading);
        for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
            if (std::ranges::all_of(some, [&](const Vibration& mode) { return norm(mode.motion[atom]) < least_shown; }))
                continue;
            std::string row = fmt::format("  {:<2} {:<5}", molecule.symbol(atom), atom + 1);
            for (const Vibration& mode : some)
                row += fmt::format("{:>10.3f}{:>7.3f}{:>7.3f}", mode.motion[atom].x, mode.motion[atom].y,
                                   mode.motion[atom].z);
            write(row);
        }
    }
}

void Log::vibrations(std::span<const Vibration> modes) const {
    const bool has_raman = !modes.empty() && modes.front().raman;
    line("\n   mode  {:>18}  {:>18}  {:>22}{}", "wavenumber / cm-1", "reduced mass / Da", "IR intensity / (km/mol)",
         has_raman ? "  Raman activity / (A^4/Da)  depolarisation" : "");
    for (int number = 0; const Vibration& mode : modes) {
        line("  {:>5}  {:>17.2f}{}  {:>18.4f}  {:>22.3f}{}", ++number, std::abs(mode.wavenumber),
             mode.is_imaginary() ? 'i' : ' ', mode.reduced_mass, mode.intensity,
             mode.raman ? fmt::format("  {:>26.3f}  {:>14.3f}", mode.raman->activity, mode.raman->depolarisation) : "");
    }
}

void Log::shieldings(const Molecule& molecule, std::span<const Vec3> tensors,
                     std::span<const NmrSignal> signals) const {
    line("\nNMR shielding tensors / ppm, with gauge-including orbitals");
    line("{:>22}{:>12}{:>39}", "isotropic", "anisotropy", "by the field along x, y and z");
    std::set<std::string_view> without;
    for (std::size_t atom = 0; atom < molecule.atoms.size(); ++atom) {
        const Atom& own = molecule.atoms[atom];
        const std::string name = fmt::format("  {:<2} {:<5}", own.ghost ? "Bq" : molecule.symbol(int(atom)), atom + 1);
        if (!has_shielding(own)) {
            line("{}   none, since it has an ECP", name);
            without.insert(element_symbol(own.element));
            continue;
        }
        const auto rows = tensors.subspan(3 * atom, 3);
        const Shielding shielding(rows);
        for (std::string head = fmt::format("{}{:>12.4f}{:>12.4f}", name, shielding.isotropic, shielding.anisotropy);
             const Vec3 row : rows)
            line("{:<37}{:>12.4f}{:>12.4f}{:>12.4f}", std::exchange(head, ""), row.x, row.y, row.z);
    }
    line("\nNMR signals / ppm, averaged over equivalent nuclei\n{:>22}{:>12}   atoms", "shielding", "shift");
    for (const NmrSignal& signal : signals) {
        std::vector<int> numbers = signal.atoms;
        for (int& number : numbers) ++number;
        line("  {:<8}{:>12.4f}{:>12}   {}", element_symbol(signal.element), signal.shielding,
             signal.shift ? fmt::format("{:.4f}", *signal.shift) : "", as_ranges(numbers));
    }
    line("");
    if (without.empty()) return;
    warn(
        fmt::format("a shielding of {} would be meaningless, since an ECP replaces the electrons that make most of it; "
                    "its neighbours' lack the spin-orbit term, which can be tens of ppm for a carbon bonded to it",
                    fmt::join(without, " or ")));
}

}  // namespace hayate
