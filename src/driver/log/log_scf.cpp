// The log's account of the SCF: its cycles, and the state that it has found.
#include <fmt/format.h>

#include "chem/elements.hpp"
#include "core/units.hpp"
#include "driver/log/log.hpp"

namespace hayate {
namespace {

std::string optional_number(std::optional<double> value) { return value ? fmt::format("{:.2e}", *value) : ""; }

/// Nothing for the usual cycles.
std::string remark_on(const Cycle& cycle) {
    switch (cycle.step) {
        case Cycle::Step::ediis:
            return cycle.smeared ? "  EDIIS, smeared" : "  EDIIS";
        case Cycle::Step::newton:
            return fmt::format("  Newton, {} builds", cycle.builds);
        case Cycle::Step::rejected:
            return fmt::format("  Newton, {} builds, rejected", cycle.builds);
        case Cycle::Step::downhill:
            return fmt::format("  down from a saddle point of curvature {:.1e}, {} builds", cycle.curvature.value(),
                               cycle.builds);
        default:
            return cycle.smeared ? "  smeared" : "";
    }
}

std::string in_words(const Stability& stability) {
    if (!stability.curvature && stability.verdict == Stability::Verdict::undecided) return "not checked";
    if (!stability.curvature) return "a minimum: no rotation of the orbitals changes the state";
    const char* verdict = stability.verdict == Stability::Verdict::minimum  ? "a minimum"
                          : stability.verdict == Stability::Verdict::saddle ? "a SADDLE POINT"
                                                                            : "undecided";
    return fmt::format("{}: the least curvature found is {:.2e} hartree", verdict, *stability.curvature);
}

std::string advice_on_gap(const KohnShamModel& model) {
    std::string advice = model.functional.exact_exchange().any() ? "" : "a hybrid functional would widen it; ";
    if (!model.continuum) advice += "charged groups may need a solvent; ";
    return advice + (model.spins().kind == Spins::Kind::closed ? "a closed shell may not describe this system"
                                                               : "another multiplicity may lie lower");
}

}  // namespace

void Log::spins(const KohnShamModel& model) const {
    const Spins spins = model.spins();
    if (spins.kind == Spins::Kind::closed) return entry("spins", "closed shell");
    entry("spins", "multiplicity {}, {} alpha and {} beta electrons, {}{}", model.molecule.multiplicity, spins.alpha,
          spins.beta, spins.kind == Spins::Kind::unrestricted ? "unrestricted" : "restricted open shell",
          model.mixed_guess ? ", from a guess that mixes HOMO and LUMO" : "");
}

void Log::cycle(const Cycle& cycle) const {
    line("  {:>5}  {:>22.10f}  {:>10}  {:>9}  {:>8.3f}{}{}", cycle.number, cycle.energy, optional_number(cycle.change),
         optional_number(cycle.gradient_norm), cycle.seconds, remark_on(cycle), cycle.anchored ? "  anchor" : "");
    if (cycle.tightened) line("         progress has stalled: rebuilding with tighter thresholds");
}

void Log::state(const SinglePoint& point) const {
    frontier(point);
    if (point.scf.fill) {
        entry("density solver", "purification, with {:.1f}% of the density matrix's blocks", 100 * *point.scf.fill);
    } else if (point.model.purifies() && !point.scf.purified) {
        warn(
            "the job has diagonalised, since purification needs a gap, independent basis functions, electrons of each "
            "spin, empty levels, and neither a mixed guess nor a spurious level");
    }
    if (const auto& stability = point.scf.stability) entry("stability", "{}", in_words(*stability));
    if (point.scf.converged && point.scf.stability && point.scf.stability->verdict == Stability::Verdict::undecided)
        warn(point.scf.fill
                 ? "the stability check takes orbitals, which do not fit the memory, so a lower state may exist"
                 : "the stability check has not settled, so a lower state may exist");
    if (const auto& stability = point.scf.spin_stability) {
        entry("with two spins", "{}", in_words(*stability));
        if (stability->verdict == Stability::Verdict::saddle) {
            warn("an unrestricted state lies lower: --unrestricted goes down to it");
        }
    }
    if (point.properties.spin) spin_properties(point);
}

void Log::frontier(const SinglePoint& point) const {
    const std::vector<Levels>& spins = point.scf.levels;
    for (std::size_t spin = 0; spin < spins.size(); ++spin) {
        const std::string which = spins.size() == 1 ? "" : spin == 0 ? ", alpha" : ", beta";
        const std::optional<double> homo = spins[spin].homo(), lumo = spins[spin].lumo();
        if (homo) entry("HOMO" + which, "{:.6f} hartree ({:.3f} eV)", *homo, *homo * ev_per_hartree);
        if (!lumo) continue;
        entry("LUMO" + which, "{:.6f} hartree ({:.3f} eV){}", *lumo, *lumo * ev_per_hartree,
              homo ? fmt::format(", gap {:.3f} eV", (*lumo - *homo) * ev_per_hartree) : "");
    }
    const double gap = least_gap(spins);
    if (gap < small_gap) {
        warn(fmt::format("the gap {}: {}", gap > 0 ? "is closing" : "has closed", advice_on_gap(point.model)));
    }
    if (gap < 0 && point.scf.converged && point.scf.stability) {
        entry("note",
              "an empty level lies under a filled one, yet no small rotation of the orbitals lowers the energy");
    }
}

void Log::spin_properties(const SinglePoint& point) const {
    constexpr double worth_a_line = 0.005;
    const Molecule& molecule = point.model.molecule;
    const SpinProperties& density = point.properties.spin.value();
    const double spin = (molecule.multiplicity - 1) / 2.0;
    entry("<S^2>", "{:.6f}, where a pure spin state has {:.2f}", density.s_squared, spin * (spin + 1));
    std::string_view label = "Mulliken spins";
    for (std::size_t atom = 0; atom < molecule.atoms.size(); ++atom) {
        if (std::abs(density.populations[atom]) < worth_a_line) continue;
        entry(std::exchange(label, ""), "{:<2} {:<5} {:>7.4f}", element_symbol(molecule.atoms[atom].element), atom + 1,
              density.populations[atom]);
    }
}

void Log::populations(const SinglePoint& point) const {
    const Populations& found = point.populations.value();
    const Molecule& molecule = point.model.molecule;
    line("\n{:<11} {:>10} {:>10} {:>10}", "Charges", "Mulliken", "Lowdin", "Hirshfeld");
    for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
        line("  {:<2} {:<6} {:>10.5f} {:>10.5f} {:>10.5f}{}", molecule.symbol(atom), atom + 1, found.mulliken[atom],
             found.lowdin[atom], found.hirshfeld[atom], molecule.atoms[atom].ghost ? "  ghost" : "");
    }
    line("\nMayer's bond orders over {}", least_bond_order);
    for (const auto& [a, b, order] : found.mayer)
        line("  {:<2} {:<6} {:<2} {:<6} {:>8.4f}", molecule.symbol(a), a + 1, molecule.symbol(b), b + 1, order);
}

}  // namespace hayate
