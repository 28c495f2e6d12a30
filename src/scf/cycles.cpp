#include "scf/cycles.hpp"

#include <cmath>

#include "core/errors.hpp"

namespace hayate {

Cycles::Cycles(const Machine& on, const ScfProblem& of, ScfSettings with, Timings& timings, const CycleReport& report)
    : machine(on),
      problem(of),
      settings(with),
      packing(machine.team, problem.layout),
      timings_(timings),
      report_(report),
      seconds_reported_(timings.total()) {}

Packed Cycles::density(const SharedMatrix& occupied, double occupancy) const {
    if (occupied.rows() == 0) return problem.layout.zeros();
    Packed density = packing.send(packing.density(occupied, occupancy));
    // Ranks that work each for itself could fill degenerate levels differently.
    if (machine.team.ranks.size() < machine.ranks.size()) machine.reduction.broadcast(density);
    return density;
}

Fock Cycles::build(std::span<const Packed> densities) {
    Fock fock = problem.terms.build(densities, timings_);
    for (Packed& matrix : fock.matrices) matrix = packing.bring(std::move(matrix));
    ++builds_;
    return fock;
}

bool Cycles::tighten() {
    if (!problem.accuracy.tighten()) return false;
    problem.terms.forget();
    return true;
}

bool Cycles::settles(const Cycle& cycle) const {
    if (!cycle.change || !cycle.gradient_norm) return false;
    if (!std::isfinite(*cycle.gradient_norm)) throw MachineError("the Fock matrix is not a number");
    return std::abs(*cycle.change) < settings.convergence && *cycle.gradient_norm < std::sqrt(settings.convergence);
}

void Cycles::end(Cycle cycle) {
    lap("orbitals and density");
    cycle.number = ++done_;
    cycle.builds = builds_ - std::exchange(builds_reported_, builds_);
    cycle.seconds = timings_.total() - std::exchange(seconds_reported_, timings_.total());
    report_(cycle);
}

}  // namespace hayate
