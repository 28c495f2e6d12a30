// Times the steps of a search on a surface that costs next to nothing, and prints one JSON object. It takes the
// program's own command line.
#include <fmt/format.h>

#include "geometry/optimiser.hpp"
#include "main.hpp"

namespace hayate {
namespace {

/// Springs between near atoms, at rest in a bent copy of the molecule.
Sample springs(const Positions& start, const Positions& now) {
    constexpr double reach = 6, stiffness = 0.1;  // atomic units
    const auto bent = [&](std::size_t atom) {
        const Vec3 at = start[atom];
        return at + 0.3 * Vec3{std::sin(at.y / 2), std::sin(at.z / 2), std::sin(at.x / 2)};
    };
    Sample sample{now, 0, std::vector<Vec3>(now.size())};
    for (std::size_t a = 0; a < now.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            if (norm(start[a] - start[b]) > reach) continue;
            const double stretch = norm(now[a] - now[b]) - norm(bent(a) - bent(b));
            const Vec3 slope = (stiffness * stretch) * unit(now[a] - now[b]);
            sample.energy += stiffness * stretch * stretch / 2;
            sample.gradient[a] += slope;
            sample.gradient[b] += -1.0 * slope;
        }
    }
    return sample;
}

void measure(const Options& options) {
    const Molecule molecule = read_model(options).molecule;
    const Positions start = molecule.positions();
    const Stopwatch watch;
    const SearchResult result = optimise(
        molecule, springs(start, start), [&](const Positions& now) { return springs(start, now); },
        {.most_gradients = options.max_steps.value_or(20)}, [](const SearchStep&) {});
    fmt::print("{{\"atoms\": {}, \"steps\": {}, \"step_s\": {:.3f}}}\n", start.size(), result.gradients,
               watch.seconds() / result.gradients);
}

}  // namespace
}  // namespace hayate

int main(int argc, char** argv) { return hayate::run_benchmark(argc, argv, hayate::measure); }
