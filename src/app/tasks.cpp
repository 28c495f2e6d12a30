#include "app/tasks.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "geometry/frame.hpp"
#include "geometry/symmetry.hpp"
#include "io/output_file.hpp"
#include "io/xyz.hpp"

namespace hayate {
namespace {

Sample sample_of(const SinglePoint& point) {
    return {point.model.molecule.positions(), point.scf.energy, point.gradient};
}

bool has_converged(const SearchResult& search) { return search.end == SearchResult::End::converged; }

class TaskRunner {
public:
    TaskRunner(const TaskPlan& plan, const Molecule& molecule, Calculator& calculator, const Log& log)
        : plan_(plan),
          molecule_(molecule),
          masses_(molecule.masses()),
          calculator_(calculator),
          log_(log),
          surface_([&calculator](const Positions& positions) { return calculator.sample(positions); }),
          found_{calculator.single_point(plan.start, plan.tasks.any()), false},
          curvature_(plan.stored) {}

    Findings run() && {
        const Tasks& tasks = plan_.tasks;
        log_.single_point(found_.point, !tasks.searches());
        found_.converged = found_.point.scf.converged && (!tasks.searches() || relax()) &&
                           (!tasks.frequencies || analyse()) && (!tasks.irc || descend());
        return std::move(found_);
    }

private:
    [[nodiscard]] std::string frame_of(const Sample& sample, const std::string& remark = "") const {
        return xyz_text(molecule_.at(sample.positions), fmt::format("energy={:.10f}{}", sample.energy, remark));
    }

    /// Keeps the last accepted geometry in a file, and adds every one to a trajectory if there is one.
    SearchResult search(Sample start, const SearchSettings& settings, std::string_view name, bool with_trajectory) {
        log_.search_heading(settings);
        Stopwatch watch;
        const SearchResult result =
            optimise(molecule_, std::move(start), surface_, settings, [&](const SearchStep& step) {
                log_.search_step(step, calculator_.cycles(), std::exchange(watch, {}).seconds());
                if (with_trajectory) append_to(plan_.file("trajectory"), frame_of(step.sample));
                if (!step.rejected) write_whole(plan_.file(name), frame_of(step.sample));
            });
        log_.search_end(result, settings, plan_.file(name));
        return result;
    }

    /// An optimisation, a search for a saddle point, or a scan.
    bool relax() {
        if (plan_.tasks.ts && !curvature_ && !differentiate()) return false;
        write_whole(plan_.file("trajectory"), "");
        if (!plan_.scan.empty()) write_whole(plan_.file("scan"), "");
        bool converged = true;
        int gradients = 0;
        Sample last = sample_of(found_.point);
        for (std::size_t point = 0; point < std::max<std::size_t>(plan_.scan.size(), 1); ++point) {
            const SearchSettings settings{plan_.tasks.ts, plan_.most_gradients, plan_.constraints_at(point),
                                          curvature_ ? &*curvature_ : nullptr};
            const std::optional<Sample> start = point == 0 ? last : next_of_scan(settings.constraints, last);
            converged = converged && start;
            if (!start) break;
            const SearchResult result = search(*start, settings, "final", true);
            last = result.last;
            gradients += result.gradients;
            converged = converged && has_converged(result);
            if (plan_.scan.empty()) break;
            found_.scan.push_back({plan_.scan[point], result});
            append_to(plan_.file("scan"),
                      frame_of(last, fmt::format(" value={:.6f}", plan_.scan[point].typed_value())));
            log_.scan_progress(point + 1, plan_.scan.size(), since_start_.seconds());
        }
        if (!found_.scan.empty()) log_.scan(found_.scan);
        found_.optimisation_gradients = gradients;
        curvature_.reset();
        return end_at(last) && converged;
    }

    std::optional<Sample> next_of_scan(const Constraints& constraints, const Sample& last) {
        std::optional<Positions> positions;
        try {
            positions = meeting(constraints, molecule_.at(last.positions));
        } catch (const InputError& error) {
            log_.stop(error.what());  // the points so far are worth keeping
            return std::nullopt;
        }
        std::optional<Sample> start = surface_(*positions);
        if (!start) log_.stop("the SCF has not converged at the scan's next point");
        return start;
    }

    /// The final geometry's properties. False if the SCF finds another state there, as a stability check may.
    bool end_at(const Sample& last) {
        constexpr double same_state = 1e-6;
        Timings gradient_timings = std::move(found_.point.gradient_timings);
        found_.point = calculator_.single_point(last.positions, false);
        found_.point.gradient_timings = std::move(gradient_timings);
        const bool same = found_.point.scf.converged && std::abs(found_.point.scf.energy - last.energy) < same_state;
        if (same) found_.point.gradient = last.gradient;
        log_.single_point(found_.point, true);
        if (!same) log_.stop("the SCF at the final geometry has not found the state that was optimised");
        return same;
    }

    /// The Hessian at the last single point.
    std::optional<Differences> differentiate() {
        std::optional<Differences> differences = calculator_.differences(found_.point.model.molecule.positions());
        if (differences) curvature_ = {sample_of(found_.point), differences->hessian()};
        if (!differences) log_.stop("the SCF has not converged at a displaced geometry");
        return differences;
    }

    bool analyse() {
        const std::optional<Differences> differences = differentiate();
        if (!differences) return false;
        const Curvature& curvature = curvature_.value();
        const std::vector<Vibration> modes = vibrations(curvature, masses_, differences->dipole_slopes());
        const int symmetry = plan_.symmetry_number.value_or(symmetry_number(curvature.at.positions, masses_));
        found_.harmonic = {curvature.hessian,
                           differences->dipole_slopes(),
                           modes,
                           symmetry,
                           plan_.conditions,
                           thermochemistry({curvature.at.positions, masses_}, modes, symmetry, molecule_.multiplicity,
                                           plan_.conditions)};
        log_.harmonic(*found_.harmonic, curvature.at, plan_.tasks);
        return true;
    }

    /// Whether a path can start here. A geometry that the user has given as a saddle point and is none is bad input.
    [[nodiscard]] bool is_saddle(const Curvature& curvature) const {
        constexpr double least_wavenumber = 10, loose = 10;
        const double lowest = vibrations(curvature, masses_).front().wavenumber;
        const Sizes forces = sizes_of(Constraints().free_part(curvature.at.positions, curvature.at.gradient));
        if (lowest < -least_wavenumber && forces.under(converged_forces, loose)) return true;
        const std::string cause = fmt::format(
            "a reaction path starts at a saddle point, but here the lowest mode is at {:.1f} cm-1 and the largest "
            "force is {:.1e}",
            lowest, forces.largest);
        if (!plan_.tasks.ts && !plan_.tasks.frequencies) throw InputError(cause + ": use --task ts+irc");
        log_.stop(cause);
        return false;
    }

    bool descend() {
        if (!curvature_ && !differentiate()) return false;
        const Curvature saddle{sample_of(found_.point), curvature_.value().hessian};
        if (!is_saddle(saddle)) return false;
        std::string frames = frame_of(saddle.at, " distance=0");
        write_whole(plan_.file("irc"), frames);
        bool converged = true;
        for (const bool forward : {false, true}) {
            log_.path_heading(forward);
            calculator_.rewind();
            Branch& branch = found_.branches.emplace_back();
            branch.path = follow_path(saddle, masses_, forward, surface_, plan_.path, [&](const PathPoint& point) {
                log_.path_point(point, saddle.at.energy);
                frames.insert(forward ? frames.size() : 0,
                              frame_of(point.sample, fmt::format(" distance={:.4f}", point.distance)));
                write_whole(plan_.file("irc"), frames);
            });
            log_.path_end(branch.path);
            if (branch.path.end != Path::End::no_energy && !branch.path.points.empty())
                branch.minimum = search(branch.path.points.back().sample, {false, plan_.most_gradients},
                                        forward ? "forward" : "backward", false);
            converged = converged && branch.minimum && has_converged(*branch.minimum);
        }
        return converged;
    }

    const TaskPlan& plan_;
    const Molecule& molecule_;
    std::vector<double> masses_;
    Calculator& calculator_;
    const Log& log_;
    Surface surface_;
    Stopwatch since_start_;
    Findings found_;
    std::optional<Curvature> curvature_;
};

}  // namespace

Findings run_tasks(const TaskPlan& plan, const Molecule& molecule, Calculator& calculator, const Log& log) {
    return TaskRunner(plan, molecule, calculator, log).run();
}

}  // namespace hayate
