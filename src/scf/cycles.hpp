// What all the stages of an SCF share: they build Fock matrices, and count and report their cycles.
#pragma once

#include "dense/packing.hpp"
#include "scf/problem.hpp"

namespace hayate {

class Cycles {
public:
    Cycles(const Machine& on, const ScfProblem& of, ScfSettings with, Timings& timings, const CycleReport& report);

    /// The density of the orbitals in a matrix's rows, as the terms take it. All ranks get the same to the last bit.
    [[nodiscard]] Packed density(const SharedMatrix& occupied, double occupancy) const;
    /// Its matrices are in the team's memory.
    [[nodiscard]] Fock build(std::span<const Packed> densities);
    /// Makes the next build a whole and more accurate one. False if the accuracy is at its best already.
    bool tighten();

    /// Whether a cycle meets the criteria of convergence.
    [[nodiscard]] bool settles(const Cycle& cycle) const;
    /// A state that is followed from a nearby geometry has been checked there.
    [[nodiscard]] bool checks_stability() const { return settings.stability || problem.nearby == nullptr; }
    /// Numbers a cycle, and reports it with the builds and the time since the last.
    void end(Cycle cycle);
    [[nodiscard]] int done() const { return done_; }
    [[nodiscard]] int left() const { return settings.max_cycles - done_; }
    [[nodiscard]] int builds() const { return builds_; }

    void lap(const std::string& step) const { machine.lap(timings_, step); }

    const Machine& machine;
    const ScfProblem& problem;
    const ScfSettings settings;
    const Packing packing;
    int diagonalisations = 0;

private:
    Timings& timings_;
    const CycleReport& report_;
    int done_ = 0, builds_ = 0, builds_reported_ = 0;
    double seconds_reported_;
};

}  // namespace hayate
