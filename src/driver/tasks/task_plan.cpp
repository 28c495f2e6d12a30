#include "driver/tasks/task_plan.hpp"

#include <fmt/format.h>

#include <array>

#include "core/errors.hpp"
#include "driver/tasks/stored_hessian.hpp"
#include "geometry/frame.hpp"
#include "properties/nuclear_hessian.hpp"

namespace hayate {
namespace {

/// By Strictness, as in Gaussian.
constexpr std::array<Sizes, 4> force_limits{{{2.5e-3, 1.7e-3}, converged_forces, {1.5e-5, 1e-5}, {1.5e-6, 1e-6}}};

/// A path starts where its Hessian was computed, to the digits that a file of a geometry keeps.
void check_same_place(const Curvature& stored, const Positions& start, const std::filesystem::path& file) {
    constexpr double tolerance = 1e-3;  // bohr
    if (std::abs(as_numbers(stored.at.positions) - as_numbers(start)).max() > tolerance)
        throw InputError(
            fmt::format("{}: --task irc needs the Hessian of the input's own geometry and orientation", file.string()));
}

std::optional<std::string> reason_for_differences(const Options& options, const KohnShamModel& model,
                                                  bool has_counterpoise) {
    if (options.hessian_method == HessianMethod::differences) return "--hessian-method asks for that";
    if (has_counterpoise) return "Counterpoise has no analytic one";
    std::optional<std::string> lack = lack_of_analytic_hessian(model);
    if (lack && options.hessian_method == HessianMethod::analytic)
        throw InputError(fmt::format("--hessian-method analytic is not possible, since {}", *lack));
    return lack;
}

void check_response(const Options& options, Spins spins) {
    if (options.tasks.nmr && spins.kind != Spins::Kind::closed)
        throw InputError(
            "--task nmr needs a restricted closed shell: unpaired electrons have terms that are not computed");
    if (!options.wavelengths.empty() && spins.kind == Spins::Kind::restricted_open)
        throw InputError("--wavelengths does not support a restricted open shell: use an unrestricted one");
}

/// A partial Hessian has only zeros for its frozen atoms.
void check_covers(const Square& hessian, std::span<const int> moving) {
    for (const std::size_t atom : moving) {
        if (moving.size() > 1 && hessian(3 * atom, 3 * atom) == 0 && hessian(3 * atom + 1, 3 * atom + 1) == 0 &&
            hessian(3 * atom + 2, 3 * atom + 2) == 0)
            throw InputError(
                fmt::format("the stored Hessian is a partial one, and lacks atom {}, which moves here", atom + 1));
    }
}

}  // namespace

TaskPlan::TaskPlan(const Options& options, const KohnShamModel& model, const std::optional<Curvature>& earlier,
                   bool has_counterpoise)
    : tasks(options.tasks),
      prefix(options.file_prefix()),
      start(model.molecule.positions()),
      masses(model.molecule.masses()),
      is_embedded(model.point_charges),
      why_differences(options.needs_hessians() ? reason_for_differences(options, model, has_counterpoise)
                                               : std::nullopt),
      insists_on_analytic(options.hessian_method == HessianMethod::analytic),
      most_gradients(options.max_steps.value_or(std::max(100, 3 * int(start.size())))),
      hessian_every(options.hessian_every),
      thresholds{force_limits.at(std::size_t(options.thresholds))},
      trust_radius(options.trust_radius),
      keep_symmetry(options.keep_symmetry),
      symmetry_number(options.symmetry_number) {
    const Molecule& molecule = model.molecule;
    if (start.size() == 1 && (tasks.ts || tasks.irc))
        throw InputError("one atom has no transition state and no reaction path");
    if (molecule.has_ghosts() && (tasks.moves_atoms() || tasks.frequencies))
        throw InputError(
            "ghost atoms have no mass and no place of rest: use --task energy or gradient, or Counterpoise");
    if (options.freeze) constraints = parse_constraints(*options.freeze, start);
    if (!tasks.searches() && !constraints.internals.empty())
        throw InputError("without a search, --freeze takes only atoms, for a partial Hessian");
    for (int atom = 0; atom < std::ssize(start); ++atom) {
        if (!constraints.freezes(atom)) moving.push_back(atom);
    }
    if (moving.empty() && tasks.frequencies) throw InputError("--freeze leaves no atom to vibrate");
    if (is_held() && (options.symmetry_number || options.pressure || options.one_molar))
        throw InputError(
            "frozen atoms or point charges hold the molecule, so it has no --symmetry-number, --pressure or "
            "--standard-state");
    check_response(options, model.spins());
    if (options.nmr_reference) nmr_reference = read_nmr_reference(*options.nmr_reference, model);
    if (model.point_charges && tasks.searches() && !constraints.rigid_motions(start).empty())
        throw InputError(
            "a search neither shifts nor turns the molecule, so among point charges it needs --freeze with three "
            "atoms that are not on a line");
    if (options.scan) scan = parse_scan(*options.scan, start);
    for (std::size_t point = 0; point < std::max<std::size_t>(scan.size(), 1); ++point)
        check_consistent(constraints_at(point), start);
    if (options.dry_run) {
        check_can_meet(constraints_at(0), molecule);
    } else {
        start = meeting(constraints_at(0), molecule);
    }

    if (options.hessian) {
        stored = read_hessian(*options.hessian, molecule);
        if (!tasks.searches()) check_same_place(*stored, start, *options.hessian);
    } else if (earlier && !hessian_every && tasks.moves_atoms()) {
        stored = earlier;
        if (!tasks.searches()) check_same_place(*stored, start, "the checkpoint");
    }
    if (stored) check_covers(stored->hessian, moving);
    if (options.irc_direction != PathDirection::forward) directions.push_back(false);
    if (options.irc_direction != PathDirection::backward) directions.push_back(true);
    path.step = options.irc_step.value_or(path.step);
    path.most_points = options.irc_points.value_or(path.most_points);
    conditions.temperature = options.temperature.value_or(conditions.temperature);
    conditions.pressure =
        options.one_molar ? conditions.pressure_of_one_molar() : options.pressure.value_or(conditions.pressure);
    conditions.quasi_harmonic = options.quasi_harmonic;
    conditions.frequency_floor = options.frequency_floor.value_or(conditions.frequency_floor);
}

std::vector<Vibration> TaskPlan::vibrations(const Curvature& curvature, std::span<const Vec3> dipole_slopes) const {
    if (!is_held()) return hayate::vibrations(curvature, masses, dipole_slopes);
    const HeldPart part{moving,
                        is_embedded ? std::vector<Numbers>() : constraints.rigid_motions(curvature.at.positions)};
    return hayate::vibrations(part, curvature.hessian, masses, dipole_slopes);
}

Sizes TaskPlan::forces(const Sample& sample) const {
    if (!is_held()) return forces_at(sample);
    if (!is_embedded) return sizes_of(Constraints{constraints.atoms, {}}.free_part(sample.positions, sample.gradient));
    std::vector<Vec3> on_moving = sample.gradient;
    for (const int atom : constraints.atoms) on_moving[atom] = {};
    return sizes_of(as_numbers(on_moving));
}

std::filesystem::path TaskPlan::file(std::string_view name) const { return fmt::format("{}_{}.xyz", prefix, name); }

std::vector<std::filesystem::path> TaskPlan::files() const {
    std::vector<std::filesystem::path> all;
    if (tasks.searches()) all = {file("trajectory"), file("final")};
    if (!scan.empty()) all.push_back(file("scan"));
    if (!tasks.irc) return all;
    all.push_back(file("irc"));
    for (const bool forward : directions) all.push_back(file(forward ? "forward" : "backward"));
    return all;
}

Constraints TaskPlan::constraints_at(std::size_t point) const {
    Constraints all = constraints;
    if (!scan.empty()) all.internals.push_back(scan[point]);
    return all;
}

}  // namespace hayate
