#include "scf/driver.hpp"

#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "scf/diis.hpp"
#include "scf/orbitals.hpp"

namespace hayate {
namespace {

bool has_settled(const Cycle& cycle, double convergence) {
    return cycle.change && cycle.gradient_norm && std::abs(*cycle.change) < convergence &&
           *cycle.gradient_norm < std::sqrt(convergence);
}

/// Whether a density that commutes with its Fock matrix fills the lowest levels. If not, tr(DF) lies above their sum
/// by the inverted gap, where an unfinished SCF puts it only gradient² / gap above.
bool fills_lowest_levels(double density_times_fock, std::span<const double> lowest, double convergence) {
    const double tolerance = 1e-5 + 100 * convergence;
    return std::abs(density_times_fock - 2 * std::accumulate(lowest.begin(), lowest.end(), 0.0)) < tolerance;
}

}  // namespace

ScfResult run_scf(const Machine& machine, const ScfProblem& problem, ScfSettings settings, Timings& timings,
                  const std::function<void(const Cycle&)>& report) {
    const PackedLayout& layout = problem.layout;
    Orbitals orbitals(machine, problem.orthogonaliser, problem.occupied);
    Diis diis(machine.backend);
    ScfResult result;
    result.density = problem.guess.clone();

    for (double start = timings.total();; start = timings.total()) {
        Fock fock = problem.terms.build(std::span(&result.density, 1), timings);
        Packed& packed_fock = fock.matrices.front();
        Matrix matrix = layout.unpack_operator(packed_fock);
        Cycle cycle{++result.cycles, fock.energy, {}, {}, 0};
        if (cycle.number > 1) {
            Residual residual = orbitals.residual(matrix);
            if (!std::isfinite(residual.gradient_norm)) throw MachineError("the Fock matrix is not a number");
            cycle.change = fock.energy - result.energy;
            cycle.gradient_norm = residual.gradient_norm;
            diis.add(packed_fock.clone(), std::move(residual.commutator));
        }
        result.energy = fock.energy;
        result.energies = fock.energies;
        machine.lap(timings, "DIIS");

        const bool settled = machine.ranks.agree(has_settled(cycle, settings.convergence));
        const bool last = cycle.number == settings.max_cycles;
        if (settled || last) {
            result.orbital_energies = orbitals.diagonalise(matrix);
            const auto lowest = std::span(result.orbital_energies).first(problem.occupied);
            const double density_times_fock = machine.backend.dot(result.density, packed_fock);
            result.converged =
                settled && machine.ranks.agree(fills_lowest_levels(density_times_fock, lowest, settings.convergence));
        } else {
            if (cycle.number > 1) matrix = layout.unpack_operator(diis.extrapolate());
            orbitals.occupy(matrix);
        }
        if (!result.converged && !last) {
            result.density = layout.pack_density(orbitals.density(), 2);
            machine.reduction.broadcast(result.density);  // degenerate levels could be filled differently on each rank
        }
        machine.lap(timings, "orbitals and density");
        cycle.seconds = timings.total() - start;
        report(cycle);
        if (result.converged || last) break;
    }
    result.diagonalisations = orbitals.diagonalisations();
    return result;
}

}  // namespace hayate
