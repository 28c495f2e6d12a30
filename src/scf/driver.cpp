#include "scf/driver.hpp"

#include <fmt/format.h>

#include "scf/diagonalisation.hpp"
#include "scf/iteration.hpp"
#include "scf/newton.hpp"
#include "scf/stability.hpp"

namespace hayate {
namespace {

/// To a minimum of the physical rotations, at which those into spurious levels have no slope either.
bool converge(const OrbitalRotations& rotations, Point& point) {
    if (!minimise(rotations, point)) return false;
    return !rotations.cycles.spurious.any() ||
           make_stationary(OrbitalRotations(rotations.cycles, rotations.spins, OrbitalRotations::Kinds::all), point);
}

/// Goes down from saddle point to saddle point. Returns nothing if it has to end before it has settled.
std::optional<Stability> descend(const OrbitalRotations& rotations, Point& point, bool settled) {
    while (settled || converge(rotations, point)) {
        SoftestMode mode = softest_mode(rotations, point);
        if (rotations.cycles.stopped()) break;
        if (mode.stability.verdict != Stability::Verdict::saddle || rotations.cycles.left() == 0) return mode.stability;
        if (!leave_saddle(rotations, point, mode))
            return Stability{Stability::Verdict::minimum, mode.stability.curvature};
        settled = false;
    }
    return std::nullopt;
}

void take_state(Cycles& cycles, Point point, ScfResult& result) {
    // Each spin of a restricted open shell has levels of its own too, within its occupied and its empty orbitals.
    const Spins spins = cycles.problem.spins;
    if (spins.kind == Spins::Kind::restricted_open) point.orbitals.push_back(point.orbitals.front().clone());
    result.levels = OrbitalRotations(cycles, spins.count() == 2 ? spins.unrestricted() : spins).make_canonical(point);
    for (std::size_t spin = 0; spin < result.levels.size(); ++spin)
        cycles.spurious.put_last(point.orbitals[spin], result.levels[spin], result.levels[spin].occupied);
    result.energy = point.fock.energy;
    result.energies = std::move(point.fock.energies);
    result.densities = std::move(point.densities);
    result.orbitals = std::move(point.orbitals);
}

/// A bare nucleus has an energy and empty levels, and nothing to iterate.
void solve_without_electrons(Cycles& cycles, ScfResult& result) {
    const int spins = cycles.problem.spins.count();
    for (int spin = 0; spin < spins; ++spin) result.densities.push_back(DensityMatrix::zeros(cycles.problem.layout));
    Fock fock = cycles.build_guess(result.densities);
    for (int spin = 0; spin < spins; ++spin) {
        Diagonalisation solver(cycles, 0);
        solver.solve(fock.matrices[spin]);
        result.levels.push_back(solver.levels());
        std::move(solver).leave_in(result);
    }
    result.energy = fock.energy;
    result.energies = std::move(fock.energies);
    result.converged = true;
    cycles.end({Cycle::Step::guess, result.energy});
}

void refuse_filled_spurious_levels(const Cycles& cycles, const ScfResult& result) {
    if (!cycles.spurious.any() || cycles.machine.ranks.agree(cycles.spurious.are_empty_in(result))) return;
    throw InputError(fmt::format(
        "this basis cannot describe {} here: its core potential has a spurious s level, and no state was found that "
        "leaves it empty; use another basis for that element, or a functional with more exact exchange",
        elements_with_spurious_levels(*cycles.problem.atoms)));
}

/// A state with an empty level under a filled one counts only if it is known to be a minimum.
bool is_a_result(const std::optional<Stability>& stability, double gap) {
    if (!stability || stability->verdict == Stability::Verdict::saddle) return false;
    return stability->verdict == Stability::Verdict::minimum || gap >= 0;
}

}  // namespace

ScfResult run_scf(const Machine& machine, const ScfProblem& problem, const ScfSettings& settings, Timings& timings,
                  const CycleReport& report) {
    Cycles cycles(machine, problem, settings, timings, report);
    ScfResult result;
    if (problem.spins.alpha == 0) {
        solve_without_electrons(cycles, result);
    } else if (std::optional<Unfinished> unfinished = iterate(cycles, result)) {
        result.densities.clear();
        const OrbitalRotations rotations(cycles, problem.spins);
        Point point = rotations.spanned_by(std::move(unfinished->occupied));
        const bool followed = !cycles.checks_stability() && converge(rotations, point);
        if (cycles.checks_stability()) result.stability = descend(rotations, point, unfinished->settled);
        for (int spin = 0; spin < problem.spins.count(); ++spin)
            cycles.check_idempotent(rotations.occupied(point, spin));
        if (cycles.always_checks() && problem.spins.kind == Spins::Kind::closed && result.stability &&
            result.stability->verdict != Stability::Verdict::saddle) {
            result.spin_stability = spin_stability(rotations, point, *result.stability);
            if (cycles.stopped()) result.stability = result.spin_stability = std::nullopt;
        }
        if (cycles.left() == 0 || cycles.stopped()) rotations.offer(point, true);
        take_state(cycles, std::move(point), result);
        result.converged = followed || is_a_result(result.stability, least_gap(result.levels));
        cycles.lap(Part::orbitals_and_density);
    }
    if (result.converged) refuse_filled_spurious_levels(cycles, result);
    result.saddle_points = cycles.saddle_points;
    result.cycles = cycles.done();
    result.builds = cycles.builds();
    result.diagonalisations = cycles.diagonalisations;
    return result;
}

ScfProblem scf_problem(Hamiltonian& hamiltonian, ScfStart start) {
    const KohnShamModel& model = hamiltonian.model();
    return {hamiltonian.terms(),
            hamiltonian.accuracy(),
            hamiltonian.pairs().layout(),
            hamiltonian.orthogonaliser(),
            hamiltonian.promolecule().density(),
            model.spins(),
            model.mixed_guess && start.nearby == nullptr,
            start.nearby,
            start.carried,
            &hamiltonian.promolecule(),
            model.functional.exact_exchange(),
            hamiltonian.exchange_range()};
}

ScfResult run_scf(Hamiltonian& hamiltonian, const ScfSettings& settings, const CycleReport& report, ScfStart start) {
    return run_scf(hamiltonian.machine(), scf_problem(hamiltonian, start), settings, hamiltonian.timings(), report);
}

}  // namespace hayate
