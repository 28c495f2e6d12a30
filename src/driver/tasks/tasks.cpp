#include "driver/tasks/tasks.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "driver/tasks/hessians.hpp"
#include "driver/tasks/searches.hpp"
#include "geometry/frame.hpp"
#include "geometry/symmetry.hpp"
#include "restart/replayed_surface.hpp"

namespace hayate {
namespace {

Sample sample_of(const SinglePoint& point) {
    return {point.model.molecule.positions(), point.scf.energy, point.gradient};
}

bool has_converged(const SearchResult& search) { return search.end == SearchResult::End::converged; }

constexpr const char* first_hessian = "start";

class TaskRunner {
public:
    TaskRunner(const TaskPlan& plan, const Molecule& molecule, Calculator& calculator, Journal& journal,
               PrefixFiles& files, const Log& log)
        : plan_(plan),
          molecule_(molecule),
          calculator_(calculator),
          journal_(journal),
          files_(files),
          log_(log),
          hessians_(plan, calculator, journal, log),
          searches_{plan, molecule, calculator, hessians_, journal, files, log},
          curvature_(plan.stored) {}

    Findings run() && {
        const Tasks& tasks = plan_.tasks;
        const bool converged = begin() && (!tasks.searches() || relax()) && has_responses() &&
                               (!tasks.frequencies || analyse()) && (!tasks.irc || descend());
        found_.hessian_seconds = hessians_.seconds();
        found_.hessian_timings = calculator_.hessian_timings();
        return {std::move(found_), std::move(point_).value(), converged};
    }

private:
    [[nodiscard]] std::string trail_name(std::size_t point) const {
        return !plan_.scan.empty() ? fmt::format("scan {}", point + 1) : plan_.tasks.ts ? "saddle" : "minimum";
    }

    [[nodiscard]] bool lacks_hessian() const { return (plan_.tasks.ts || plan_.hessian_every) && !curvature_; }

    /// The first single point, unless a search is past it already.
    bool begin() {
        const std::optional<Sample> stored = plan_.tasks.searches() ? journal_.recall(trail_name(0), 0) : std::nullopt;
        if (stored && (!lacks_hessian() || hessians_.has(first_hessian, stored->positions))) {
            here_ = *stored;
            return true;
        }
        point_ = calculator_.first_point(plan_.start);
        here_ = sample_of(*point_);
        log_.single_point(*point_, !plan_.tasks.searches());
        return point_->scf.converged;
    }

    /// An optimisation, a search for a saddle point, or a scan.
    bool relax() {
        if (lacks_hessian() && !compute_hessian()) return false;
        files_.write(plan_.file("trajectory"), "");
        if (!plan_.scan.empty()) files_.write(plan_.file("scan"), "");
        bool converged = true;
        int gradients = 0;
        for (std::size_t point = 0; point < std::max<std::size_t>(plan_.scan.size(), 1); ++point) {
            const Constraints constraints = plan_.constraints_at(point);
            const std::optional<Sample> start = point == 0 ? here_ : next_of_scan(point, constraints);
            converged = converged && start;
            if (!start) break;
            // A transition state's search, and that of a scan's first point, may start from a computed Hessian.
            auto [result, derivatives] = searches_.run({.name = trail_name(point),
                                                        .start = *start,
                                                        .constraints = constraints,
                                                        .saddle = plan_.tasks.ts,
                                                        .curvature = curvature_ && point == 0 ? &*curvature_ : nullptr,
                                                        .with_hessian = plan_.tasks.frequencies || plan_.tasks.irc});
            here_ = result.last;
            derivatives_ = std::move(derivatives);
            gradients += result.gradients;
            converged = converged && has_converged(result);
            if (plan_.scan.empty()) break;
            found_.scan.push_back({plan_.scan[point], result});
            if (calculator_.stopped() && !has_converged(result)) break;
            files_.append(plan_.file("scan"),
                          searches_.frame(here_, fmt::format("value={:.6f} {}", plan_.scan[point].typed_value(),
                                                             converged_key(has_converged(result)))));
            log_.scan_progress(point + 1, plan_.scan.size(), since_start_.seconds());
        }
        if (!found_.scan.empty()) log_.scan(found_.scan);
        found_.optimisation_gradients = gradients;
        curvature_.reset();
        keep_hessian();
        return end_here() && converged;
    }

    std::optional<Sample> next_of_scan(std::size_t point, const Constraints& constraints) {
        std::optional<Positions> positions;
        try {
            positions = meeting(constraints, molecule_.at(here_.positions));
        } catch (const InputError& error) {
            log_.stop(error.what());  // the points so far are worth keeping
            return std::nullopt;
        }
        std::optional<Sample> start = ReplayedSurface(journal_, trail_name(point), calculator_.surface())(*positions);
        if (!start) log_.stop("the SCF has not converged at the scan's next point");
        return start;
    }

    /// The final geometry's properties. False if the SCF finds another state there, as a stability check may.
    bool end_here() {
        Timings gradient_timings = point_ ? std::move(point_->gradient_timings) : Timings();
        SinglePoint& point = point_.emplace(calculator_.last_point(here_.positions));
        point.gradient_timings = std::move(gradient_timings);
        const bool same = point.scf.converged && std::abs(point.scf.energy - here_.energy) < same_state;
        const bool cut_short = calculator_.stopped() && !point.scf.converged;
        if (cut_short) point.scf.energy = here_.energy;
        if (same || cut_short) point.gradient = here_.gradient;
        log_.single_point(point, true);
        if (!same) log_.stop("the SCF at the final geometry has not found the state that was optimised");
        return same;
    }

    /// At the input's geometry.
    bool compute_hessian() {
        derivatives_ = hessians_.at(first_hessian, here_);
        keep_hessian();
        return derivatives_.has_value();
    }

    void keep_hessian() {
        if (derivatives_) journal_.keep(curvature_.emplace(Curvature{here_, derivatives_->hessian()}));
    }

    /// Those that the final single point was to compute.
    bool has_responses() {
        const Tasks& tasks = plan_.tasks;
        const SinglePoint& point = point_.value();
        if (point.shieldings) {
            found_.nmr_signals = nmr_signals(point.model.molecule, *point.shieldings, plan_.nmr_reference);
            log_.shieldings(point.model.molecule, *point.shieldings, found_.nmr_signals);
        }
        return (!tasks.polarizability || !point.polarizabilities.empty()) &&
               (!tasks.raman || point.polarizability_slopes) && (!tasks.nmr || point.shieldings);
    }

    bool analyse() {
        if (!derivatives_ && !compute_hessian()) return false;
        const Curvature& curvature = curvature_.value();
        const std::vector<Vec3>& dipole_slopes = derivatives_.value().dipole_slopes;
        const Positions shape = plan_.is_held() ? curvature.at.positions : straightened(curvature, plan_.masses);
        Harmonic& harmonic = found_.harmonic.emplace(Harmonic{
            curvature.hessian, dipole_slopes, plan_.vibrations(curvature, dipole_slopes),
            plan_.is_held() ? 1 : plan_.symmetry_number.value_or(symmetry_number(shape, plan_.masses)),
            plan_.conditions, plan_.forces(curvature.at), !derivatives_.value().has_differences(), plan_.is_held()});
        if (const auto& slopes = point_.value().polarizability_slopes) add_raman_activities(*slopes, harmonic.modes);
        if (harmonic.forces.under(nearly_stationary_forces)) {
            // However soft it is, a transition state's first mode is no vibration.
            const std::size_t across = plan_.tasks.ts && harmonic.imaginary_modes() > 0 ? 1 : 0;
            harmonic.thermochemistry =
                thermochemistry(harmonic.is_held ? std::nullopt : std::optional(Inertia(shape, plan_.masses)),
                                std::span(harmonic.modes).subspan(across), harmonic.symmetry_number,
                                molecule_.multiplicity, plan_.conditions);
        }
        log_.harmonic(molecule_, harmonic, curvature.at.energy, plan_.tasks);
        return true;
    }

    /// Whether a path can start here. A geometry that the user has given as a saddle point and is none is bad input.
    [[nodiscard]] bool is_saddle(const Curvature& curvature) const {
        constexpr double least_wavenumber = 10;
        const double lowest = vibrations(curvature, plan_.masses).front().wavenumber;
        const Sizes forces = forces_at(curvature.at);
        if (lowest < -least_wavenumber && forces.under(nearly_stationary_forces)) return true;
        const std::string cause = fmt::format(
            "a reaction path starts at a saddle point, but here the lowest mode is at {:.1f} cm-1 and the largest "
            "force is {:.1e}",
            lowest, forces.largest);
        if (!plan_.tasks.ts && !plan_.tasks.frequencies) throw InputError(cause + ": use --task ts+irc");
        log_.stop(cause);
        return false;
    }

    /// The spins of an unrestricted singlet may part anywhere along a path, and following them would keep them equal.
    [[nodiscard]] Surface path_surface() const {
        const Spins spins = point_.value().model.spins();
        return calculator_.surface(spins.kind == Spins::Kind::unrestricted && spins.alpha == spins.beta);
    }

    bool descend() {
        if (!curvature_ && !compute_hessian()) return false;
        Curvature saddle{here_, curvature_.value().hessian};
        if (!is_saddle(saddle)) return false;
        std::string frames = searches_.frame(saddle.at, "distance=0");
        files_.write(plan_.file("irc"), frames);
        bool converged = true;
        for (const bool forward : plan_.directions) {
            log_.path_heading(forward);
            const std::string side = forward ? "forward" : "backward";
            ReplayedSurface along(journal_, "path " + side, path_surface(), ReplayedSurface::Takes::same_points);
            saddle.at = along.begin_with(here_);
            Branch& branch = found_.branches.emplace_back();
            branch.forward = forward;
            branch.path =
                follow_path(saddle, plan_.masses, forward, std::ref(along), plan_.path, [&](const PathPoint& point) {
                    log_.path_point(point, saddle.at.energy);
                    frames.insert(forward ? frames.size() : 0,
                                  searches_.frame(point.sample, fmt::format("distance={:.4f}", point.distance)));
                    files_.write(plan_.file("irc"), frames);
                });
            log_.path_end(branch.path);
            if (branch.path.end != Path::End::no_energy && !branch.path.points.empty())
                branch.minimum =
                    searches_.run({.name = side, .start = branch.path.points.back().sample, .side = side}).result;
            converged = converged && branch.minimum && has_converged(*branch.minimum);
            if (!converged && calculator_.stopped()) break;
        }
        return converged;
    }

    const TaskPlan& plan_;
    const Molecule& molecule_;
    Calculator& calculator_;
    Journal& journal_;
    PrefixFiles& files_;
    const Log& log_;
    Hessians hessians_;
    Searches searches_;
    Stopwatch since_start_;
    TaskResults found_;
    std::optional<SinglePoint> point_;
    Sample here_{};  ///< the geometry that the tasks have come to
    std::optional<Curvature> curvature_;
    std::optional<SecondDerivatives> derivatives_;  ///< around here
};

}  // namespace

Findings run_tasks(const TaskPlan& plan, const Molecule& molecule, Calculator& calculator, Journal& journal,
                   PrefixFiles& files, const Log& log) {
    return TaskRunner(plan, molecule, calculator, journal, files, log).run();
}

}  // namespace hayate
