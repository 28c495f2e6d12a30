#include "scf/driver.hpp"

#include "scf/iteration.hpp"
#include "scf/newton.hpp"
#include "scf/stability.hpp"

namespace hayate {
namespace {

/// Goes down from saddle point to saddle point. Returns nothing if it has to end before it has settled.
std::optional<Stability> descend(const Landscape& landscape, Point& point, bool settled) {
    while (settled || minimise(landscape, point)) {
        SoftestMode mode = softest_mode(landscape, point);
        if (landscape.cycles.stopped()) break;
        if (mode.stability.verdict != Stability::Verdict::saddle || landscape.cycles.left() == 0) return mode.stability;
        if (!leave_saddle(landscape, point, mode))
            return Stability{Stability::Verdict::minimum, mode.stability.curvature};
        settled = false;
    }
    return std::nullopt;
}

/// Whether a closed shell would gain by letting its spins differ.
Stability spin_stability(Cycles& cycles, const SharedMatrix& orbitals) {
    const Landscape two_spins(cycles, cycles.problem.spins.unrestricted());
    std::vector<SharedMatrix> sets;
    for (int spin = 0; spin < 2; ++spin) sets.push_back(orbitals.clone());
    cycles.problem.terms.forget();
    Point point = two_spins.at(std::move(sets));
    return softest_mode(two_spins, point).stability;
}

void take_state(Cycles& cycles, Point point, ScfResult& result) {
    // Each spin of a restricted open shell has levels of its own too, within its occupied and its empty orbitals.
    const Spins spins = cycles.problem.spins;
    if (spins.kind == Spins::Kind::restricted_open) point.orbitals.push_back(point.orbitals.front().clone());
    result.levels = Landscape(cycles, spins.count() == 2 ? spins.unrestricted() : spins).make_canonical(point);
    result.energy = point.fock.energy;
    result.energies = std::move(point.fock.energies);
    result.densities = std::move(point.densities);
    result.orbitals = std::move(point.orbitals);
}

/// A state with an empty level under a filled one counts only if it is known to be a minimum.
bool is_a_result(const std::optional<Stability>& stability, double gap) {
    if (!stability || stability->verdict == Stability::Verdict::saddle) return false;
    return stability->verdict == Stability::Verdict::minimum || gap >= 0;
}

}  // namespace

ScfResult run_scf(const Machine& machine, const ScfProblem& problem, ScfSettings settings, Timings& timings,
                  const CycleReport& report) {
    Cycles cycles(machine, problem, settings, timings, report);
    ScfResult result;
    if (std::optional<Unfinished> unfinished = iterate(cycles, result)) {
        result.densities.clear();
        while (settings.stability && cycles.tighten()) continue;
        const Landscape landscape(cycles, problem.spins);
        Point point = landscape.spanned_by(std::move(unfinished->occupied));
        const bool followed = !cycles.checks_stability() && minimise(landscape, point);
        if (cycles.checks_stability()) result.stability = descend(landscape, point, unfinished->settled);
        for (int spin = 0; spin < problem.spins.count(); ++spin)
            cycles.check_idempotent(landscape.occupied(point, spin));
        if (cycles.left() == 0 || cycles.stopped()) landscape.offer(point, true);
        take_state(cycles, std::move(point), result);
        result.converged = followed || is_a_result(result.stability, least_gap(result.levels));
        if (result.converged && settings.stability && problem.spins.kind == Spins::Kind::closed) {
            const Stability found = spin_stability(cycles, result.orbitals.front());
            result.converged = !cycles.stopped();
            if (result.converged) result.spin_stability = found;
        }
        cycles.lap("orbitals and density");
    }
    result.cycles = cycles.done();
    result.builds = cycles.builds();
    result.diagonalisations = cycles.diagonalisations;
    return result;
}

}  // namespace hayate
