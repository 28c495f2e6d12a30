#include "driver/log/log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <set>

#include "chem/elements.hpp"
#include "core/errors.hpp"
#include "core/units.hpp"
#include "scf/spurious_levels.hpp"
#include "xc/gcp.hpp"

namespace hayate {
namespace {

/// In Hill's order: carbon, hydrogen, then the alphabet.
std::string formula(const Molecule& molecule) {
    const bool organic = std::ranges::count(molecule.atoms, 6, &Atom::element) > 0;
    std::map<std::pair<int, std::string_view>, int> counts;
    for (const Atom& atom : molecule.atoms) {
        if (atom.ghost) continue;
        const int precedence = organic && (atom.element == 6 || atom.element == 1) ? 0 : 1;
        ++counts[{precedence, element_symbol(atom.element)}];
    }
    std::string text;
    for (const auto& [key, count] : counts)
        text += fmt::format("{}{}", key.second, count > 1 ? std::to_string(count) : "");
    return text;
}

/// As in "28 electrons of I, 60 electrons of Au".
std::string cores_in(const Molecule& molecule) {
    std::set<std::pair<int, int>> kinds;
    for (const Atom& atom : molecule.atoms) {
        if (!atom.ghost && atom.core > 0) kinds.emplace(atom.element, atom.core);
    }
    std::string text;
    for (const auto& [element, electrons] : kinds)
        text += fmt::format("{}{} electrons of {}", text.empty() ? "" : ", ", electrons, element_symbol(element));
    return text;
}

std::string angular_form(const Basis& basis) {
    std::map<int, bool> spherical;
    for (const auto& [kind, own] : basis.kinds()) {
        for (const NormalisedShell& shell : own.shells) {
            if (shell.l > 1) spherical[shell.l] = shell.spherical;
        }
    }
    std::string text;
    for (const auto& [l, is_spherical] : spherical)
        text += fmt::format(", {} {}", is_spherical ? "spherical" : "Cartesian", "spdfg"[l]);
    return text;
}

/// As it must be typed.
std::string shell_word(const std::string& text) {
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_-./+,=", c) != nullptr; };
    if (std::ranges::all_of(text, is_plain)) return text;
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
    return word + "'";
}

}  // namespace

void Log::write(const std::string& line) const {
    if (kept_ != nullptr) kept_->append(line) += '\n';
    if (!writes_) return;
    if (std::fprintf(stdout, "%s\n", line.c_str()) >= 0 && std::fflush(stdout) == 0) return;
    // A closed pipe or terminal must not cost the job its work.
    if (errno != EPIPE && errno != EIO) throw MachineError("cannot write the log to standard output");
    StopRequest::hang_up();
}

void Log::title() const { line("Hayate {}\n", HAYATE_VERSION); }

void Log::job(const InputJob& input, const Options& options, const KohnShamModel& model) const {
    const Molecule& molecule = model.molecule;
    entry("input", "{}", input.place);
    if (!input.title.empty()) entry("title", "{}", input.title);
    for (const std::string& note : input.notes) entry("note", "{}", note);
    for (const std::string& warning : input.warnings) warn(warning);
    entry("molecule", "{}, {} atoms, charge {}, {} electrons", formula(molecule), molecule.atoms.size(),
          molecule.charge, molecule.electrons());
    if (molecule.has_ghosts()) entry("ghost atoms", "{} of those", std::ranges::count_if(molecule.atoms, &Atom::ghost));
    if (!input.fragments.empty()) entry("counterpoise", "corrected for {} fragments", input.fragments.size());
    spins(model);
    const std::vector<std::string> tasks = options.tasks.names();
    entry("task", "{}", tasks.empty() ? "energy" : fmt::format("{}", fmt::join(tasks, "+")));
    entry("method", "{}: {}{}", model.functional.name(), model.functional.description(),
          model.correlation ? ", then second-order Moller-Plesset with fitted integrals" : "");
    if (model.functional.on_grid()) {
        entry("functional evaluated", "{}{}", model.functional.mix() ? "by Hayate's kernels" : "by Libxc on the host",
              model.model_potential ? ", with the model potential" : "");
    } else if (options.grid) {
        entry("note", "Hartree-Fock integrates nothing on a grid, so --grid {} does not change its result",
              *options.grid);
    }
    if (model.dispersion.any()) entry("dispersion", "{}", model.dispersion.description());
    if (const GcpChoice gcp = gcp_of(model.functional.name()); gcp != GcpChoice::none)
        entry("basis correction", "{}", description_of(gcp));
    const Basis basis(molecule, model.basis_set);
    entry("basis set", "{}{}", model.basis_set.name, angular_form(basis));
    if (options.dry_run) entry("basis functions", "{}", basis.size());
    if (const std::string cores = cores_in(molecule); !cores.empty()) entry("core potentials", "for {}", cores);
    if (options.fast) {
        const char* fit = model.fit ? "density fitting" : "no fit";
        entry("fast", "{}{}", fit,
              !model.functional.exact_exchange().any() || model.fits_exchange() ? ""
              : model.exchange_grid                                             ? ", and seminumerical exchange"
                                                                                : ", and analytic exchange");
    }
    if (model.fit) {
        entry("density fitting", "of the Coulomb term{}, in {}", model.fits_exchange() ? " and exact exchange" : "",
              model.fit->auxiliary.name);
    }
    if (model.correlation) entry("MP2's auxiliary basis", "{}", model.correlation->auxiliary.name);
    if (model.continuum) {
        entry("solvent", "{}", model.continuum->description());
        entry("cavity", "a smooth surface of spheres with {}, and {} points each",
              model.continuum->cavity_description(), Cavity::points_per_sphere);
    }
    if (model.point_charges) {
        double sum = 0;
        for (const PointCharge& point : *model.point_charges) sum += point.charge;
        entry("point charges", "{}, which add up to {:.6f}", model.point_charges->size(), sum);
    }
    entry("convergence", "energy {:.1e} hartree, orbital gradient {:.1e}, within {} cycles", options.convergence,
          std::sqrt(options.convergence), options.max_cycles);
}

void Log::hardware(const Hardware& hardware) const {
    const Devices& devices = hardware.devices();
    for (std::size_t rank = 0; rank < devices.placements().size(); ++rank) {
        const Placement& placement = devices.placements()[rank];
        const RankResources& resources = placement.resources;
        entry(fmt::format("rank {}", rank), "{}, {}, {} thread{} on core{} {}", resources.host, devices.names()[rank],
              placement.threads, placement.threads == 1 ? "" : "s", resources.cores.size() == 1 ? "" : "s",
              as_ranges(resources.cores));
    }
    entry("sums over ranks", "{}", devices.sums().description);
    entry("eigensolver", "{}", hardware.eigensolver_description());
    for (const std::string& warning : devices.warnings()) warn(warning);
}

void Log::memory(const MemoryPlan& plan, bool in_parts) const {
    const auto show = [&](std::string_view label, const Budget& budget) {
        entry(label, "each rank needs {} at least, wants {} for full speed, and may use {} ({})",
              size_in_words(budget.total()), size_in_words(budget.wanted()), size_in_words(budget.limit.bytes),
              budget.limit.source);
        if (!in_parts) return;
        for (const auto& [name, bytes] : budget.parts) entry("", "{:>10} for {}", size_in_words(bytes), name);
        if (budget.for_speed > 0)
            entry("", "{:>10} more if it is free, for a whole grid, whole fitted tensors and large batches",
                  size_in_words(budget.for_speed));
    };
    show("memory of the host", plan.host);
    if (plan.card) show("memory of the card", *plan.card);
    if (in_parts) line("\nThis is a dry run, which computes nothing and writes no file.");
}

void Log::plans(const Hamiltonian& hamiltonian, const KohnShamModel& model, bool with_gradient) const {
    const Orthogonaliser& orthogonaliser = hamiltonian.orthogonaliser();
    const Accuracy& accuracy = hamiltonian.accuracy();
    entry("basis functions", "{}, smallest overlap eigenvalue kept {:.1e}", hamiltonian.basis().size(),
          orthogonaliser.least_kept());
    if (orthogonaliser.dropped() > 0) {
        entry("linear dependence", "{} combinations with overlap eigenvalues under {:.1e} are projected out",
              orthogonaliser.dropped(), model.overlap_cut);
        if (with_gradient) warn("the gradient leaves out how those combinations turn as the atoms move");
    }
    if (const std::string elements = elements_with_spurious_levels(hamiltonian.promolecule()); !elements.empty())
        entry("note", "the core potential of {} has a spurious s level, which is kept empty", elements);
    if (const std::optional<Fitting>& fitting = hamiltonian.fitting()) {
        entry("auxiliary functions", "{}, with {:.0e} added to their metric's diagonal", fitting->functions(),
              fitting->shift());
        if (const std::optional<Fit>& fit = fitting->exchange()) entry("fitted products", "{}", fit->columns());
    }
    entry("Coulomb", "{} primitive pairs; terms under {:.1e} skipped, {} in double precision",
          hamiltonian.pairs().plan().total_pairs, accuracy.change.skip,
          accuracy.change.double_above > 0 ? fmt::format("over {:.1e}", accuracy.change.double_above) : "all others");
    if (const FarFieldSize& far = hamiltonian.far_field(); hamiltonian.pairs().plan().multipoles) {
        entry("far field", "multipoles up to order {} on {} levels over {} boxes, of whose pairs {:.1f}% are near",
              far.order, far.levels, far.leaves, 100 * far.near_share);
    } else {
        entry("far field", "direct");
    }
    if (const double range = hamiltonian.exchange_range(); std::isfinite(range))
        entry("range of exchange", "{:.1f} bohr, unless the density matrix turns out to reach further", range);
    if (const Embedding* embedding = hamiltonian.embedding())
        entry("far point charges", "{}", embedding->has_multipoles() ? "through multipoles" : "direct");
    if (const std::optional<Grid>& grid = hamiltonian.grid()) {
        entry("grid", "{}, {} points with {:.0f} live functions on average, in {} precision", model.grid.description(),
              grid->total_points(), grid->mean_live_functions(),
              accuracy.grid == Precision::mixed ? "single" : "double");
    }
    if (const std::optional<Grid>& grid = hamiltonian.vv10_grid())
        entry("grid of VV10", "{}, {} points", model.vv10_grid.description(), grid->total_points());
    if (const std::optional<Grid>& grid = hamiltonian.exchange_grid()) {
        entry("exact exchange", "seminumerical on {}, {} points", model.exchange_grid.value().description(),
              grid->total_points());
    }
    if (const std::optional<Grid>& grid = hamiltonian.rough_grid())
        entry("rough builds", "of exchange-correlation on {} points, between the anchors", grid->total_points());
    if (const std::optional<Grid>& grid = hamiltonian.rough_exchange_grid())
        entry("rough builds", "of exact exchange on {} points, between the anchors", grid->total_points());
    line("\n  cycle  {:>22}  {:>10}  {:>9}  {:>8}", "energy / hartree", "change", "gradient", "time / s");
}

void Log::single_point(const SinglePoint& point, bool final) const {
    if (point.scf.converged) {
        line("\nConverged in {} cycles.\n", point.scf.cycles);
    } else {
        line("\n{} {} cycles. The values below are the last cycle's, and not a result.\n",
             is_stopping() ? "STOPPED after" : "NOT CONVERGED in", point.scf.cycles);
    }
    if (!final && point.scf.converged) return state(point);
    results(point);
    for (const PolarizabilityAt& found : point.polarizabilities) polarizability(found);
    if (point.populations) populations(point);
    if (!point.gradient.empty()) gradient(point);
}

void Log::results(const SinglePoint& point) const {
    for (const auto& [part, energy] : point.scf.energies) entry(names_of(part).label, "{:>22.10f}", energy);
    entry("total energy", "{:>22.10f} hartree\n", point.scf.energy);
    for (int number = 1; const auto& [alone, with_ghosts] : point.counterpoise)
        entry(fmt::format("fragment {}", number++), "{:>22.10f} alone, {:.10f} in the whole basis", alone, with_ghosts);
    if (point.correlation) correlation(point);

    state(point);
    const Vec3 dipole = debye_per_au * point.properties.dipole;
    entry("dipole", "{:.5f} debye ({:.5f}, {:.5f}, {:.5f}){}", norm(dipole), dipole.x, dipole.y, dipole.z,
          point.model.molecule.charge != 0 ? ", about the input's origin" : "");
    const std::optional<double> found = point.properties.grid_electrons;
    if (!found) return;
    const int electrons = point.model.molecule.electrons();
    entry("electrons on the grid", "{:.6f} of {}", *found, electrons);
    constexpr double usual_relative_error = 1e-4;
    if (std::abs(*found / electrons - 1) > usual_relative_error) {
        warn("the grid integrates this density poorly: try a finer --grid");
    }
}

void Log::correlation(const SinglePoint& point) const {
    const Correlation& found = point.correlation.value();
    entry("MP2", "{} auxiliary functions, {} frozen orbitals of each spin", found.auxiliary_functions,
          found.frozen_orbitals);
    const bool double_hybrid = point.model.functional.on_grid();
    entry(double_hybrid ? "SCF energy" : "Hartree-Fock energy", "{:>22.10f}", found.reference_energy);
    entry("same-spin part", "{:>22.10f}", found.energy.same_spin);
    entry("opposite-spin part", "{:>22.10f}", found.energy.opposite_spin);
    if (double_hybrid) return entry("note", "these two are not scaled, and all that follows is the SCF's\n");
    entry("SCS-MP2 energy", "{:>22.10f}{}", found.reference_energy + found.energy.spin_component_scaled(),
          point.counterpoise.empty() ? "" : ", without the counterpoise correction");
    entry("note", "the orbitals, the density and all that follows are Hartree-Fock's\n");
}

void Log::costs(const Result& result) const {
    const SinglePoint& point = result.findings.point;
    line("\nTime by step / s{}", result.findings.optimisation_gradients ? ", in the last SCF" : "");
    for (const auto& [part, seconds] : point.timings.steps()) {
        if (seconds >= 0.0005) entry(names_of(part).label, "{:>9.3f}", seconds);
    }
    entry("whole SCF", "{:>9.3f}", point.timings.total());
    if (point.correlation) entry("MP2 correlation", "{:>9.3f}", point.correlation->seconds);
    if (point.gradient_timings.total() > 0) entry("one gradient", "{:>9.3f}", point.gradient_timings.total());
    const AnalysisTimes& analysis = point.analysis_times;
    for (const auto& [name, seconds] : {std::pair("forces", analysis.forces),
                                        {"populations", analysis.populations},
                                        {"exports", analysis.exports},
                                        {"polarizability", analysis.polarizability},
                                        {"NMR shieldings", analysis.nmr},
                                        {"Raman activities", analysis.raman},
                                        {"all Hessians", result.findings.hessian_seconds}}) {
        if (seconds >= 0.0005) entry(name, "{:>9.3f}", *seconds);
    }
    if (result.checkpoint) entry("all checkpoints", "{:>9.3f}", result.checkpoint_seconds);
    entry("whole process", "{:>9.3f}", result.wall_seconds);
    if (const std::optional<BuildTimes>& build = point.whole_build) {
        entry("one Coulomb build", "{:>10.4f}", build->coulomb);
        if (build->exchange > 0) entry("one exchange build", "{:>10.4f}", build->exchange);
        if (build->xc > 0) entry("one XC build", "{:>10.4f}", build->xc);
    }
    line("");
    entry("Fock builds", "{}", point.scf.builds);
    entry("diagonalisations", "{}", point.scf.diagonalisations);
    if (const std::optional<SurfaceSize>& surface = point.properties.surface) {
        entry("solvent's surface", "{} points on {:.1f} square angstrom, {} products with its matrices",
              surface->points, surface->area * angstrom_per_bohr * angstrom_per_bohr, surface->products);
    }
    entry("in single precision", "{:.1f}% of a whole build's integrals, {:.1f}% of all builds' arithmetic",
          100 * point.properties.whole_build_quartets.single_share(), 100 * point.properties.flops.single_share());
    if (const std::optional<double> kept = point.properties.kept_tensor; kept && *kept < 1) {
        entry("note",
              "only {:.0f}% of the fitted tensor stayed in memory, and each build made the rest anew: more memory or "
              "more ranks would be faster, and so may --fit j",
              100 * *kept);
    }
    entry("peak memory of a rank", "{:.2f} GB on the host, {:.2f} GB on the device",
          result.resources.peak_host_bytes / 1e9, result.resources.peak_device_bytes / 1e9);
    if (point.rank_times.size() > 1) rank_times(point);
    if (result.stop == StopReason::none) return;
    const std::string advice =
        !result.checkpoint ? "There is no checkpoint of this job."
        : result.options.has(&Options::restart)
            ? "The same command goes on."
            : "The same command goes on, as it is or with --restart " + shell_word(result.checkpoint->string());
    line("\nSTOPPED by {}. {}", in_words(result.stop), advice);
}

void Log::rank_times(const SinglePoint& point) const {
    line("\n{:<26}{:>9}  {:>9}  {:>9}  {:>13}", "Time by rank / s", "computing", "waiting", "reducing",
         "diagonalising");
    int rank = 0;
    for (const RankTimes& times : point.rank_times) {
        entry(fmt::format("rank {}", rank++), "{:>9.3f}  {:>9.3f}  {:>9.3f}  {:>13.3f}", times.computing, times.waiting,
              times.reducing, times.diagonalising);
    }
}

void Log::check(const std::string& subject, const Finding& finding) const {
    entry(subject, "{}: {}", finding.passed ? "passed" : "FAILED", finding.detail);
}

void Log::checks_passed(double seconds, std::size_t warnings) const {
    line("\nThe self-test passed in {:.1f} s{}.", seconds, warnings > 0 ? ", but see the warnings above" : "");
}

}  // namespace hayate
