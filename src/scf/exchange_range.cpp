#include "scf/exchange_range.hpp"

#include <cmath>

#include "chem/atom_cells.hpp"
#include "scf/history.hpp"

namespace hayate {
namespace {

/// In bohr. At the usual truncation, liquid water in 6-31G has enough with 28 bohr, and a protein does not.
double first_exchange_range(const KohnShamModel& model) {
    constexpr double bohr_by_decade = 6;
    if (model.fits_exchange() || model.density_solver == DensitySolverChoice::dense) return KeptBlocks::all.range;
    return -bohr_by_decade * std::log10(block_truncation(model.accuracy).cut);
}

/// Whether the SCF is sure to diagonalise, or to go on to Newton's method or the check of its stability.
bool comes_to_orbitals(const Machine& machine, const KohnShamModel& model, const ScfSettings& settings,
                       const NearbyOrbitals* nearby) {
    const Spins spins = model.spins();
    const bool is_checked = settings.stability == StabilityCheck::always ||
                            (spins.count() == 2 && settings.stability != StabilityCheck::never && machine.holds_dense);
    return !machine.tries_to_purify(model.density_solver) || settings.needs_orbitals || is_checked ||
           model.mixed_guess || spins.kind == Spins::Kind::restricted_open || (nearby != nullptr && nearby->delicate);
}

}  // namespace

double share_within_first_range(const KohnShamModel& model) {
    constexpr int most_sampled = 256;
    const std::vector<Atom>& atoms = model.molecule.atoms;
    const AtomCells cells(atoms);
    double within = 0, all = 0;
    for (std::size_t atom = 0; atom < atoms.size(); atom += pieces(atoms.size(), most_sampled)) {
        cells.view().for_each_within(atoms[atom].position, first_exchange_range(model), [&](int, Vec3) { ++within; });
        all += double(atoms.size());
    }
    return within / all;
}

ExchangeRange::Solved ExchangeRange::solve(const Machine& machine, const KohnShamModel& model, ScfSettings settings,
                                           Timings& timings, const NearbyOrbitals* nearby, const CycleReport& report,
                                           const Prepare& prepare) {
    constexpr double everywhere = KeptBlocks::all.range, first_widening = 1.4;
    const bool may_cut = !comes_to_orbitals(machine, model, settings, nearby);
    const bool in_regions = machine.tries_to_purify(model.density_solver) && !settings.needs_orbitals;
    range_ = std::max(range_, first_exchange_range(model));
    if (nearby != nullptr && nearby->history) range_ = std::max(range_, nearby->history->exchange_range);
    std::optional<NearbyOrbitals> reached;
    for (int cycles = 0, builds = 0;;) {
        const KeptBlocks kept{may_cut ? range_ : everywhere};
        auto hamiltonian = std::make_unique<Hamiltonian>(machine, model, timings, kept, in_regions, balances_);
        const bool is_cut = hamiltonian->exchange_range() < everywhere;
        if (is_cut && hamiltonian->orthogonaliser().factor() == nullptr) {
            range_ = everywhere;
            continue;
        }
        const ScfStart start{nearby, prepare ? prepare(*hamiltonian) : std::span<const DensityMatrix>()};
        ScfResult state = run_scf(*hamiltonian, settings, report, reached ? ScfStart{&*reached} : start);
        balances_ = hamiltonian->next_balances();
        settings.max_cycles -= state.cycles;
        cycles = state.cycles += cycles;
        builds = state.builds += builds;
        if (!state.outgrown) return {std::move(hamiltonian), std::move(state)};
        // Each step is bolder, since the density matrix may not decay at all.
        range_ *= state.outgrown->needs_orbitals ? everywhere : first_widening * range_ / first_exchange_range(model);
        reached = std::move(state.outgrown->reached);
    }
}

}  // namespace hayate
