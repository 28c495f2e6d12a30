#include "driver/tasks/task_plan.hpp"

#include <fmt/format.h>

#include <array>

#include "core/errors.hpp"
#include "driver/tasks/stored_hessian.hpp"
#include "geometry/frame.hpp"
#include "hamiltonian/hamiltonian.hpp"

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

}  // namespace

TaskPlan::TaskPlan(const Options& options, const KohnShamModel& model, const std::optional<Curvature>& earlier)
    : tasks(options.tasks),
      prefix(options.file_prefix()),
      start(model.molecule.positions()),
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
