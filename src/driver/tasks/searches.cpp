#include "driver/tasks/searches.hpp"

#include <fmt/format.h>

#include "core/units.hpp"
#include "geometry/stationary_point.hpp"
#include "io/structures/xyz.hpp"
#include "restart/replayed_surface.hpp"

namespace hayate {
namespace {

using End = SearchResult::End;

constexpr int most_rounds = 6;
/// In later rounds, an imaginary mode within the noise is not worth another Hessian.
constexpr int rounds_for_soft_modes = 2;

/// One search, and the checks of its end.
class Round {
public:
    Round(const Searches& searches, const SearchRequest& request, int number)
        : of_(searches),
          request_(request),
          number_(number),
          name_(number == 1 ? request.name : fmt::format("{} round {}", request.name, number)),
          checks_(of_.journal, name_ + " checks", of_.calculator.surface(), ReplayedSurface::Takes::same_points) {}

    /// Where the next round starts, if one is needed.
    struct Next {
        Sample start;
        std::optional<Curvature> curvature;
        std::string reason;
    };

    std::optional<Next> run(const Sample& start, const Curvature* curvature, int most_gradients, CheckedSearch& found) {
        found = {search(start, curvature, most_gradients)};
        if (found.result.end != End::converged) return std::nullopt;
        std::optional<Next> next = check_state(found.result);
        if (!next && has_energies_) next = request_.saddle ? check_saddle(found) : check_minimum(found);
        if (has_energies_) return next;
        of_.log.stop("the SCF has not converged in the check of the search's last geometry");
        found.result.end = End::no_energy;
        return std::nullopt;
    }

private:
    /// Keeps the last accepted geometry in a file.
    SearchResult search(const Sample& start, const Curvature* curvature, int most_gradients) {
        const TaskPlan& plan = of_.plan;
        const auto compute = [&](const Sample& at, int step) -> std::optional<Curvature> {
            const std::optional<SecondDerivatives> sums = of_.hessians.at(fmt::format("{} step {}", name_, step), at);
            return sums ? std::optional(Curvature{at, sums->hessian()}) : std::nullopt;
        };
        const SearchSettings settings{.saddle = request_.saddle,
                                      .most_gradients = most_gradients,
                                      .constraints = request_.constraints,
                                      .curvature = curvature,
                                      .thresholds = plan.thresholds,
                                      .trust_radius = plan.trust_radius,
                                      .compute = compute,
                                      .compute_every = request_.side ? 0 : plan.hessian_every.value_or(0)};
        const std::filesystem::path file = plan.file(request_.file_name());
        ReplayedSurface trail(of_.journal, name_, of_.calculator.surface());
        of_.log.search_heading(settings);
        Stopwatch watch;
        const auto report = [&](const SearchStep& step) {
            of_.log.search_step(step, trail.recalled() ? std::nullopt : std::optional(of_.calculator.cycles()),
                                std::exchange(watch, {}).seconds());
            if (!request_.side) of_.files.append(plan.file("trajectory"), of_.frame(step.sample));
            if (!step.rejected) of_.files.write(file, of_.frame(step.sample, converged_key(false)));
        };
        SearchResult result = optimise(of_.molecule, trail.begin_with(start), std::ref(trail), settings, report);
        of_.log.search_end(result, of_.files.place_of(file));
        return result;
    }

    /// False if it cannot be had.
    bool add_hessian(CheckedSearch& found) {
        found.hessian = of_.hessians.at(number_ == 1 ? "end" : name_ + " end", found.result.last);
        return has_energies_ = found.hessian.has_value();
    }

    /// The checks' own surface, which counts its gradients and notes a failure.
    [[nodiscard]] Surface probes() {
        return [this](const Positions& positions) {
            std::optional<Sample> sample = has_energies_ ? checks_(positions) : std::nullopt;
            has_energies_ = sample.has_value();
            ++gradients_;
            return sample;
        };
    }

    /// A state that was stable at the start may have ceased to be so on the way.
    std::optional<Next> check_state(const SearchResult& result) {
        const Sample& last = result.last;
        std::optional<Sample> lowest =
            checks_.next(last.positions, [&](const Positions&) { return of_.calculator.lowest_state(last); });
        has_energies_ = lowest.has_value();
        if (!lowest || lowest->energy > last.energy - same_state) return std::nullopt;
        const std::string reason = fmt::format("another state of the electrons lies {:.3f} kcal/mol lower here",
                                               kcal_per_mole_per_hartree * (last.energy - lowest->energy));
        const auto curvature = result.hessian ? std::optional(Curvature{*lowest, *result.hessian}) : std::nullopt;
        return Next{std::move(*lowest), curvature, reason};
    }

    [[nodiscard]] bool is_worth_leaving(const Curvature& curvature, std::size_t mode) const {
        return number_ <= rounds_for_soft_modes || of_.plan.vibrations(curvature).at(mode).is_clearly_imaginary();
    }

    std::optional<Next> check_minimum(CheckedSearch& found) {
        const Sample& last = found.result.last;
        if ((request_.with_hessian && !add_hessian(found)) || of_.plan.keep_symmetry) return std::nullopt;
        const std::vector<SymmetryOperation> symmetry = near_symmetry(of_.molecule, last.positions);
        if (!found.hessian && symmetry.size() < 2) return std::nullopt;
        const std::optional<Square> hessian = found.hessian ? std::optional(found.hessian->hessian()) : std::nullopt;
        const StationaryPoint point(of_.molecule, last, request_.constraints, hessian ? &*hessian : nullptr);
        std::optional<Numbers> down;
        if (!hessian) down = point.probe_across_symmetry(symmetry, probes());
        if (hessian && point.negative_curvatures() > 0 && is_worth_leaving({last, *hessian}, 0)) down = point.mode(0);
        std::optional<Sample> lower = down ? point.descend(*down, probes()) : std::nullopt;
        if (lower) return Next{std::move(*lower), std::nullopt, "this is a saddle point, and no minimum"};
        if (!hessian && gradients_ > 0 && has_energies_)
            of_.log.probed("no distortion of its symmetry lowers the energy", gradients_);
        return std::nullopt;
    }

    std::optional<Next> check_saddle(CheckedSearch& found) {
        const Sample& last = found.result.last;
        if (!request_.with_hessian &&
            StationaryPoint(of_.molecule, last, request_.constraints, &found.result.hessian.value())
                .probe_first_order_saddle(probes())) {
            of_.log.probed("it has one imaginary mode", gradients_);
            return std::nullopt;
        }
        if (!has_energies_ || !add_hessian(found)) return std::nullopt;
        const Curvature curvature{last, found.hessian.value().hessian()};
        const StationaryPoint point(of_.molecule, last, request_.constraints, &curvature.hessian);
        const int order = point.negative_curvatures();
        if (order == 0) {
            of_.log.stop(
                "the search for a transition state has ended in a minimum: start nearer to the top, or try "
                "--compute-hessian 1");
            found.result.end = End::wrong_kind;
        }
        if (order < 2 || !is_worth_leaving(curvature, 1)) return std::nullopt;
        const std::string reason = fmt::format("this is a saddle point of order {}, and no transition state", order);
        if (of_.plan.keep_symmetry) {
            of_.log.warn(reason);
            return std::nullopt;
        }
        std::optional<Sample> lower = point.descend(point.mode(1), probes());
        return lower ? std::optional(Next{std::move(*lower), curvature, reason}) : std::nullopt;
    }

    const Searches& of_;
    const SearchRequest& request_;
    int number_;
    std::string name_;
    ReplayedSurface checks_;
    int gradients_ = 0;  ///< of the checks
    bool has_energies_ = true;
};

}  // namespace

std::string Searches::frame(const Sample& sample, std::string_view keys) const {
    return xyz_frame(molecule.at(sample.positions), sample.energy, fmt::format("{} {}", keys, files.mark()));
}

CheckedSearch Searches::run(const SearchRequest& request) const {
    CheckedSearch found{{End::converged, request.start, 0}};
    std::optional<Round::Next> next;
    for (int round = 1, used = 0;; ++round) {
        const Curvature* curvature = !next ? request.curvature : next->curvature ? &*next->curvature : nullptr;
        next = Round(*this, request, round)
                   .run(next ? next->start : request.start, curvature, plan.most_gradients - used, found);
        found.result.gradients = used += found.result.gradients;
        if (!next && found.result.end == End::converged)
            files.write(plan.file(request.file_name()), frame(found.result.last, converged_key(true)));
        if (!next) return found;
        if (round == most_rounds || used >= plan.most_gradients) {
            log.stop(fmt::format("{}, after {} steps in {} searches", next->reason, used, round));
            found.result.end = End::wrong_kind;
            return found;
        }
        log.note("note", next->reason + ", so the search goes on");
    }
}

}  // namespace hayate
