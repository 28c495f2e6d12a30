// The optimiser's own time for a large cluster of water, on a force field in place of the SCF.
//
//     relaxation liquid1000.xyz [STEPS]
//
// The force field is SPC/Fw: Wu, Tepper and Voth, J. Chem. Phys. 124, 024503 (2006).
#include <fmt/format.h>

#include <fstream>

#include "core/timings.hpp"
#include "core/units.hpp"
#include "geometry/optimiser.hpp"

namespace hayate {
namespace {

/// Each oxygen is followed by its two hydrogens.
Sample flexible_water(const Positions& at) {
    constexpr double kcal = 1 / kcal_per_mole_per_hartree, angstrom = 1 / angstrom_per_bohr;
    Sample sample{at, 0, std::vector<Vec3>(at.size())};
    const auto add_spring = [&](Internal internal, double stiffness, double rest) {
        const Measured measured(internal, at);
        sample.energy += stiffness * std::pow(measured.value - rest, 2) / 2;
        for (int i = 0; i < internal.size(); ++i)
            sample.gradient[internal.atoms[i]] += stiffness * (measured.value - rest) * measured.slopes[i];
    };
    for (int a = 0; a < std::ssize(at); ++a) {
        if (a % 3 == 0) add_spring({Internal::Kind::bend, {a + 1, a, a + 2}}, 75.9 * kcal, 113.24 * radians_per_degree);
        if (a % 3 != 0)
            add_spring({Internal::Kind::stretch, {a, a - a % 3}}, 1059.162 * kcal / angstrom / angstrom,
                       1.012 * angstrom);
        for (int b = 0; b < a - a % 3; ++b) {
            const Vec3 r = at[a] - at[b];
            const double coulomb = 0.41 * 0.41 * (a % 3 == 0 ? -2 : 1) * (b % 3 == 0 ? -2 : 1) / norm(r);
            const double ratio = std::pow(3.165492 * angstrom, 2) / squared_norm(r);
            const double sixth = a % 3 == 0 && b % 3 == 0 ? ratio * ratio * ratio : 0, depth = 4 * 0.1554253 * kcal;
            sample.energy += coulomb + depth * sixth * (sixth - 1);
            const Vec3 slope = (-(coulomb + 6 * depth * sixth * (2 * sixth - 1)) / squared_norm(r)) * r;
            sample.gradient[a] += slope;
            sample.gradient[b] -= slope;
        }
    }
    return sample;
}

Molecule read_water(const char* name) {
    std::ifstream file(name);
    std::string word;
    for (int line = 0; line < 2; ++line) std::getline(file, word);
    Molecule molecule;
    for (Vec3 r; file >> word >> r.x >> r.y >> r.z;)
        molecule.atoms.push_back({word == "O" ? 8 : 1, (1 / angstrom_per_bohr) * r});
    return molecule;
}

}  // namespace
}  // namespace hayate

int main(int count, char** words) try {
    using namespace hayate;
    const Molecule molecule = count > 1 ? read_water(words[1]) : Molecule();
    if (molecule.atoms.empty()) throw std::invalid_argument("give an XYZ file of water");
    double in_force_field = 0;
    const Surface surface = [&](const Positions& at) {
        const Stopwatch watch;
        Sample sample = flexible_water(at);
        in_force_field += watch.seconds();
        return sample;
    };
    const Stopwatch watch;
    const SearchResult result =
        optimise(molecule, flexible_water(molecule.positions()), surface,
                 {.most_gradients = count > 2 ? std::stoi(words[2]) : 20}, [](const SearchStep& step) {
                     fmt::print("{:>4} {:14.6f} {:9.2e} {:9.2e}\n", step.number, step.sample.energy,
                                step.forces.largest, step.forces.rms);
                 });
    fmt::print("{} atoms: {:.2f} s a step, without the force field\n", molecule.atoms.size(),
               (watch.seconds() - in_force_field) / result.gradients);
} catch (const std::exception& error) {
    fmt::print(stderr, "relaxation: {}\n", error.what());
    return 1;
}
