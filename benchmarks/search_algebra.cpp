// Times the steps of a search on a surface that costs next to nothing, and prints one JSON object. It takes the
// program's own command line.
#include <fmt/format.h>
#include <sys/resource.h>

#include <ctime>

#include "chem/atom_cells.hpp"
#include "geometry/optimiser.hpp"
#include "main.hpp"

namespace hayate {
namespace {

/// Springs between near atoms, at rest in a bent copy of the molecule. Their stiffness falls from a bond's to a
/// contact's.
Surface springs(const Molecule& molecule) {
    constexpr double reach = 6;  // bohr
    struct Spring {
        int a, b;
        double stiffness, length;
    };
    const auto bent = [](Vec3 at) {
        return at + 0.3 * Vec3{std::sin(at.y / 2), std::sin(at.z / 2), std::sin(at.x / 2)};
    };
    const AtomCells cells(molecule.atoms);
    std::vector<Spring> all;
    for (int a = 0; a < std::ssize(molecule.atoms); ++a) {
        const Vec3 own = molecule.atoms[a].position;
        cells.view().for_each_within(own, reach, [&](int b, Vec3 other) {
            const double stiffness = 0.4 * std::exp(-1.5 * (norm(own - other) - 1.9)) + 2e-4;
            if (b < a) all.push_back({a, b, stiffness, norm(bent(own) - bent(other))});
        });
    }
    return [all = std::move(all)](const Positions& now) {
        Sample sample{now, 0, std::vector<Vec3>(now.size())};
        for (const auto& [a, b, stiffness, length] : all) {
            const double stretch = norm(now[a] - now[b]) - length;
            const Vec3 slope = (stiffness * stretch) * unit(now[a] - now[b]);
            sample.energy += stiffness * stretch * stretch / 2;
            sample.gradient[a] += slope;
            sample.gradient[b] -= slope;
        }
        return sample;
    };
}

void measure(const Options& options) {
    const Molecule molecule = read_model(options).molecule;
    const Surface surface = springs(molecule);
    const Stopwatch watch;
    const std::clock_t start = std::clock();
    const SearchResult result = optimise(molecule, surface(molecule.positions()).value(), surface,
                                         {.most_gradients = options.max_steps.value_or(20)}, [](const SearchStep&) {});
    const double cpu_seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("{{\"atoms\": {}, \"steps\": {}, \"step_s\": {:.3f}, \"step_cpu_s\": {:.3f}, \"peak_mib\": {}}}\n",
               molecule.atoms.size(), result.gradients, watch.seconds() / result.gradients,
               cpu_seconds / result.gradients, usage.ru_maxrss / 1024);
}

}  // namespace
}  // namespace hayate

int main(int argc, char** argv) { return hayate::run_benchmark(argc, argv, hayate::measure); }
