// What all the stages of an SCF share: they build Fock matrices, and count and report their cycles.
#pragma once

#include "linalg/packing.hpp"
#include "scf/problem.hpp"
#include "scf/spurious_levels.hpp"

namespace hayate {

class Cycles {
public:
    Cycles(const Machine& on, const ScfProblem& of, ScfSettings with, Timings& timings, const CycleReport& report);

    /// The density of the orbitals in a matrix's rows, as the terms take it. All ranks get the same to the last bit.
    [[nodiscard]] DensityMatrix density(const SharedMatrix& occupied, double occupancy) const;
    /// Its matrices are in the distribution's memory. Throws MachineError if the densities do not hold the electrons.
    [[nodiscard]] Fock build(std::span<const DensityMatrix> densities, BuildKind kind = BuildKind::fine);
    /// The same for a guess, which may hold any number.
    [[nodiscard]] Fock build_guess(std::span<const DensityMatrix> densities, BuildKind kind = BuildKind::fine);
    /// The Fock matrices' response at some densities, until the next build. Each trial counts as a build.
    [[nodiscard]] FockResponse linearise(std::span<const DensityMatrix> densities, ResponseRequest request);
    /// Makes the next build a whole and more accurate one. False if the accuracy is at its best already.
    bool tighten();
    [[nodiscard]] int tightenings() const { return tightenings_; }
    /// Goes on from the last cycle of an SCF that has ended early.
    void take_up(const ScfHistory& history);

    [[nodiscard]] double gradient_limit() const {
        return std::min(std::sqrt(settings.convergence), settings.gradient_limit.value_or(1));
    }
    /// Whether a cycle meets the criteria of convergence.
    [[nodiscard]] bool settles(const Cycle& cycle) const;
    [[nodiscard]] bool checks_stability() const {
        if (settings.stability != StabilityCheck::of_new_states) return settings.stability != StabilityCheck::never;
        return problem.nearby == nullptr || !problem.nearby->solved;
    }
    [[nodiscard]] bool always_checks() const { return settings.stability == StabilityCheck::always; }
    /// Throws MachineError unless the orbitals in a matrix's rows are orthonormal, and so their density idempotent.
    void check_idempotent(const SharedMatrix& occupied) const;
    /// Gives the watch, if it wants them, the orbitals of an SCF under way.
    void offer(const std::function<NearbyOrbitals()>& orbitals, bool last) const;
    /// Numbers a cycle, and reports it with the builds and the time since the last.
    void end(Cycle cycle);
    /// It also asks the watch whether to stop.
    void count_builds(int count);
    [[nodiscard]] int done() const { return done_; }
    /// Once the watch has asked to stop, only the cycle under way is left.
    [[nodiscard]] int left() const { return limit_ - done_; }
    [[nodiscard]] bool stopped() const { return stopped_; }
    [[nodiscard]] int builds() const { return builds_; }

    void lap(Part step) const { machine.lap(timings_, step); }

    const Machine& machine;
    const ScfProblem& problem;
    const ScfSettings settings;
    const Packing packing;
    const SpuriousLevels spurious;
    int diagonalisations = 0, saddle_points = 0;

private:
    /// What rounding may do to an orbital's norm.
    [[nodiscard]] double norm_tolerance() const { return 1e-7 + 1e-13 / problem.orthogonaliser.least_kept(); }

    Timings& timings_;
    const CycleReport& report_;
    int done_ = 0, builds_ = 0, builds_reported_ = 0, tightenings_ = 0;
    double seconds_reported_, last_gradient_ = INFINITY;
    int limit_ = settings.max_cycles;
    bool stopped_ = false;
};

}  // namespace hayate
