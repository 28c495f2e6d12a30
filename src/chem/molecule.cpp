#include "chem/molecule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <set>

#include "chem/atom_cells.hpp"
#include "chem/elements.hpp"
#include "chem/point_sums.hpp"
#include "core/errors.hpp"

namespace hayate {
namespace {

/// 64-bit, because the charge is whatever was typed.
std::int64_t count_electrons(const Molecule& molecule) {
    std::int64_t protons = 0;
    for (const Atom& atom : molecule.atoms) protons += atom.charge();
    return protons - molecule.charge;
}

}  // namespace

int Molecule::electrons() const { return static_cast<int>(count_electrons(*this)); }

double Molecule::nuclear_repulsion(std::span<Vec3> gradient, const Communicator& ranks) const {
    constexpr int order = 26;  // for gradients within 1e-8
    const std::vector<Vec3> nuclei = positions();
    const AtomShare share(nuclei, ranks);
    std::vector<double> charges;
    for (const Atom& atom : atoms) charges.push_back(atom.charge());
    const auto [potentials, slopes] = PointSums(nuclei, share, order).field(charges, !gradient.empty());
    for (std::size_t atom = 0; atom < gradient.size(); ++atom) gradient[atom] += charges[atom] * slopes[atom];
    return double(std::inner_product(charges.begin(), charges.end(), potentials.begin(), 0.0L) / 2);
}

std::vector<double> Molecule::masses() const {
    std::vector<double> all;
    for (const Atom& atom : atoms) all.push_back(isotope_mass(atom.element));
    for (const auto& [atom, mass] : isotopes) all[atom] = mass;
    return all;
}

void Molecule::set_mass(int atom, double mass) {
    if (std::abs(mass - isotope_mass(atoms[atom].element)) > 1e-4) isotopes[atom] = mass;
}

std::string_view Molecule::symbol(int atom) const {
    const long nucleons = atoms[atom].element == 1 && isotopes.contains(atom) ? std::lround(isotopes.at(atom)) : 0;
    return nucleons == 2 ? "D" : nucleons == 3 ? "T" : element_symbol(atoms[atom].element);
}

std::vector<Vec3> positions_of(std::span<const Atom> atoms) {
    std::vector<Vec3> all;
    for (const Atom& atom : atoms) all.push_back(atom.position);
    return all;
}

Molecule Molecule::at(std::span<const Vec3> positions) const {
    Molecule moved = *this;
    for (std::size_t atom = 0; atom < atoms.size(); ++atom) moved.atoms[atom].position = positions[atom];
    return moved;
}

bool Molecule::has_ghosts() const { return std::ranges::any_of(atoms, &Atom::ghost); }

std::vector<int> Molecule::elements() const {
    std::set<int> distinct;
    for (const Atom& atom : atoms) distinct.insert(atom.element);
    return {distinct.begin(), distinct.end()};
}

void check_electrons(const Molecule& molecule) {
    const std::int64_t electrons = count_electrons(molecule);
    const bool one_nucleus = std::ranges::count(molecule.atoms, false, &Atom::ghost) == 1;
    if (electrons < (one_nucleus ? 0 : 1))
        throw InputError(fmt::format("charge {} leaves no electrons", molecule.charge));
    if (electrons > std::numeric_limits<int>::max()) {
        throw InputError(fmt::format("charge {} gives too many electrons", molecule.charge));
    }
    if (molecule.multiplicity < 1) {
        throw InputError(fmt::format("multiplicity {} is impossible: the least is 1", molecule.multiplicity));
    }

    const auto impossible = [&](std::string_view reason) {
        return InputError(fmt::format("charge {} and multiplicity {} are impossible with {} electron{}: {}",
                                      molecule.charge, molecule.multiplicity, electrons, electrons == 1 ? "" : "s",
                                      reason));
    };
    const int unpaired = molecule.multiplicity - 1;
    if (unpaired > electrons) throw impossible(fmt::format("the multiplicity is at most {}", electrons + 1));
    if ((electrons - unpaired) % 2 != 0) {
        throw impossible(electrons % 2 == 0 ? "an even number needs an odd multiplicity"
                                            : "an odd number needs an even multiplicity");
    }
}

std::optional<std::pair<std::size_t, std::size_t>> find_close_pair(std::span<const Atom> atoms, double distance) {
    // A damaged file may hold any number, and a cell's must fit an integer.
    const auto tamed = [](double x) { return std::abs(x) < 1e12 ? x : 0; };
    std::vector<Vec3> places;
    for (const Atom& atom : atoms)
        places.push_back({tamed(atom.position.x), tamed(atom.position.y), tamed(atom.position.z)});
    const AtomCells cells(places, 4 * distance);
    for (std::size_t b = 0; b < atoms.size(); ++b) {
        std::size_t first = b;
        cells.view().for_each_within(places[b], distance, [&](std::size_t a, Vec3 /*position*/) {
            if (a < first && norm(atoms[a].position - atoms[b].position) < distance) first = a;
        });
        if (first < b) return std::pair(first, b);
    }
    return std::nullopt;
}

}  // namespace hayate
