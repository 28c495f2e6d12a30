// Exact exchange reaches as far as the density matrix, which in an insulator decays exponentially. A job that purifies
// keeps the blocks of both within a range. Its SCF measures what that leaves out, and goes on in a wider range if it
// is too much.
#pragma once

#include <memory>

#include "scf/driver.hpp"

namespace hayate {

/// It remembers what one geometry has needed for the next.
class ExchangeRange {
public:
    struct Solved {
        std::unique_ptr<Hamiltonian> hamiltonian;
        ScfResult state;
    };
    /// It is called with each Hamiltonian before its SCF.
    using Prepare = std::function<ScfStart(Hamiltonian&)>;

    /// Collective. The settings' cycles are those of all ranges together.
    [[nodiscard]] Solved solve(const Machine& machine, const KohnShamModel& model, ScfSettings settings,
                               Timings& timings, const CycleReport& report, const Prepare& prepare);
    [[nodiscard]] Solved solve(const Machine& machine, const KohnShamModel& model, const ScfSettings& settings,
                               Timings& timings, const NearbyOrbitals* nearby) {
        return solve(machine, model, settings, timings, {}, [&](Hamiltonian&) { return ScfStart{nearby}; });
    }

private:
    double widening_ = 1;
};

/// Of all pairs of atoms, about the share that a purified model starts with.
[[nodiscard]] double share_within_first_range(const KohnShamModel& model);

}  // namespace hayate
