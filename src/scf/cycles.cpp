#include "scf/cycles.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/errors.hpp"
#include "linalg/products.hpp"
#include "scf/history.hpp"

namespace hayate {

Cycles::Cycles(const Machine& on, const ScfProblem& of, ScfSettings with, Timings& timings, const CycleReport& report)
    : machine(on),
      problem(of),
      settings(with),
      packing(machine.distribution, problem.layout),
      spurious(machine.distribution, packing, problem),
      timings_(timings),
      report_(report),
      seconds_reported_(timings.total()) {}

DensityMatrix Cycles::density(const SharedMatrix& occupied, double occupancy) const {
    if (occupied.rows() == 0) return DensityMatrix::zeros(problem.layout);
    DensityMatrix density = packing.send(packing.density(occupied, occupancy));
    machine.agree_on(density);
    return density;
}

Fock Cycles::build(std::span<const DensityMatrix> densities, BuildKind kind) {
    if (!settings.counts_electrons) return build_guess(densities, kind);
    const Spins spins = problem.spins;
    for (int spin = 0; spin < std::ssize(densities); ++spin) {
        const int electrons = densities.size() == 1 ? spins.alpha + spins.beta : spins.occupied(spin);
        const double found = problem.layout.total(expectation(densities[spin], problem.orthogonaliser.overlap));
        if (!(std::abs(found - electrons) <= norm_tolerance() * electrons))
            throw MachineError(fmt::format("a density holds {:.9g} electrons in place of {}", found, electrons));
    }
    return build_guess(densities, kind);
}

Fock Cycles::build_guess(std::span<const DensityMatrix> densities, BuildKind kind) {
    Fock fock = in_double_if_need_be(
        problem.accuracy, [&] { return problem.terms.build(densities, timings_, kind); },
        [&] { problem.terms.forget(); });
    for (OperatorMatrix& matrix : fock.matrices) matrix = packing.bring(std::move(matrix));
    for (OperatorMatrix& matrix : fock.jump) matrix = packing.bring(std::move(matrix));
    count_builds(1);
    return fock;
}

FockResponse Cycles::linearise(std::span<const DensityMatrix> densities, ResponseRequest request) {
    lap(Part::orbitals_and_density);
    return [this, respond = problem.terms.linearise(densities, request, timings_)](const DensityBatch& trials) {
        lap(Part::orbitals_and_density);
        OperatorBatch responses = in_double_if_need_be(problem.accuracy, [&] { return respond(trials); }, [] {});
        count_builds(trials.size());
        return responses;
    };
}

void Cycles::count_builds(int count) {
    builds_ += count;
    if (!stopped_ && settings.watch != nullptr && settings.watch->must_stop()) {
        stopped_ = true;
        limit_ = std::min(limit_, done_ + 1);
    }
}

void Cycles::check_idempotent(const SharedMatrix& occupied) const {
    const MatrixDistribution& distribution = machine.distribution;
    const int count = occupied.rows();
    if (count == 0) return;
    const SharedMatrix rows = problem.orthogonaliser.coordinates(distribution, occupied);
    SharedMatrix excess = distribution.matrix(count, count, [](int row, int column) { return row == column ? -1 : 0; });
    distribution.backend.add(1, outer_product(distribution, rows, rows).slab.values(), excess.slab.values());
    const double error = distribution.norm(excess.slab.data(), excess.slab.size());
    if (!(error <= norm_tolerance() * count))
        throw MachineError(fmt::format("the density is not idempotent: its orbitals overlap by {:.1e}", error));
}

void Cycles::offer(const std::function<NearbyOrbitals()>& orbitals, bool last) const {
    if (settings.watch == nullptr || !settings.watch->wants_orbitals(last)) return;
    settings.watch->keep(orbitals());
    lap(Part::checkpoint);
}

bool Cycles::tighten() {
    if (!problem.accuracy.tighten()) return false;
    problem.terms.forget();
    ++tightenings_;
    return true;
}

void Cycles::take_up(const ScfHistory& history) {
    last_gradient_ = history.gradient;
    while (tightenings_ < history.tightenings && tighten()) continue;
}

// Rounding and truncation move a large molecule's energy by more than the convergence in every cycle. They hardly touch
// the gradient g, so two small ones in a row will do, if the energy then lies under the convergence above its limit. It
// lies under g² / (2 gap). Purification goes by the gradient alone, so that a restart, which rounds afresh, ends in the
// same cycle.
bool Cycles::settles(const Cycle& cycle) const {
    constexpr int wanders_from = 2000;  // functions
    if (!cycle.change || !cycle.gradient_norm) return false;
    const double gradient = *cycle.gradient_norm;
    if (!std::isfinite(gradient)) throw MachineError("the orbital gradient is not a number");
    if (cycle.rough || gradient >= gradient_limit()) return false;
    if (!cycle.purified && std::abs(*cycle.change) < settings.convergence) return true;
    const int functions = problem.layout.functions();
    const InverseFactor* factor = problem.orthogonaliser.factor();
    if ((functions < wanders_from && factor == nullptr) || last_gradient_ >= gradient_limit()) return false;
    const double under_truncation = factor != nullptr ? 0.1 * functions * std::pow(factor->truncation().cut, 2) : 0;
    return gradient * gradient < 2 * cycle.gap.value_or(small_gap) * std::max(settings.convergence, under_truncation);
}

void Cycles::end(Cycle cycle) {
    lap(Part::orbitals_and_density);
    last_gradient_ = cycle.gradient_norm.value_or(INFINITY);
    cycle.number = ++done_;
    cycle.builds = builds_ - std::exchange(builds_reported_, builds_);
    cycle.seconds = timings_.total() - std::exchange(seconds_reported_, timings_.total());
    if (report_) report_(cycle);
}

}  // namespace hayate
