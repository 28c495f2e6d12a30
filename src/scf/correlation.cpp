#include "scf/correlation.hpp"

#include <algorithm>

#include "correlation/frozen_core.hpp"

namespace hayate {
namespace {

/// Rank 0's, since others may have other signs, or have mixed degenerate levels otherwise.
CanonicalOrbitals canonical_orbitals(const Machine& machine, const ScfResult& state, std::size_t spin, int frozen) {
    const SharedMatrix& shared = state.orbitals[spin];
    Levels levels = state.levels[spin];
    machine.ranks.copy_from(0, levels.energies);
    return {{Buffer(machine.backend, machine.on_hosts(shared)), shared.rows(), shared.columns},
            levels.energies,
            frozen,
            levels.occupied};
}

}  // namespace

Correlation correlate(const Machine& machine, const Molecule& molecule, const PairList& pairs,
                      const CorrelationModel& model, const ScfResult& state, double product_cut) {
    if (machine.ranks.agree(least_gap(state.levels)) <= 0)
        throw InputError("MP2 needs a gap, and this Hartree-Fock state has an empty level under a filled one");
    const Stopwatch watch;
    // An ion may have lost some of its core.
    const int frozen = model.all_electron ? 0 : std::min(core_orbitals(molecule), state.levels.back().occupied);
    std::vector<CanonicalOrbitals> spins;
    for (std::size_t spin = 0; spin < state.levels.size(); ++spin)
        spins.push_back(canonical_orbitals(machine, state, spin, frozen));
    const AuxiliaryBasis auxiliary(machine.backend, Basis(molecule, model.auxiliary), machine.share());
    const Metric metric(machine.all_ranks(), auxiliary, coulomb_form);
    const Fit fit(machine.all_ranks(), pairs, auxiliary, metric, product_cut);
    const Mp2Energy energy = mp2_energy(fit, spins, model.precision);
    return {energy, auxiliary.size(), frozen, state.energy, watch.seconds()};
}

}  // namespace hayate
