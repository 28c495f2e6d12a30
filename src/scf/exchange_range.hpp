// Exact exchange reaches as far as the density matrix, which in an insulator decays exponentially. A job that purifies
// keeps the blocks of both within a range. Its SCF measures what that leaves out, and goes on in a wider range if it
// is too much.
#pragma once

#include <memory>

#include "scf/driver.hpp"

namespace hayate {

/// It remembers for the next geometry what range this one has needed, and how its regions should have been cut.
class ExchangeRange {
public:
    struct Solved {
        std::unique_ptr<Hamiltonian> hamiltonian;
        ScfResult state;
    };
    /// It is called with each Hamiltonian before its SCF, and may give it densities to start from.
    using Prepare = std::function<std::span<const DensityMatrix>(Hamiltonian&)>;

    /// Collective. `nearby` may be null. The settings' cycles are those of all ranges together.
    [[nodiscard]] Solved solve(const Machine& machine, const KohnShamModel& model, ScfSettings settings,
                               Timings& timings, const NearbyOrbitals* nearby, const CycleReport& report = {},
                               const Prepare& prepare = {});

private:
    double range_ = 0;  ///< in bohr
    RegionBalances balances_;
};

/// Of all pairs of atoms, about the share that a purified model starts with.
[[nodiscard]] double share_within_first_range(const KohnShamModel& model);

}  // namespace hayate
