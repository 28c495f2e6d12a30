#include "geometry/stationary_point.hpp"

#include <algorithm>

#include "core/lanczos.hpp"

namespace hayate {
namespace {

/// In bohr. The forces on a geometry that is this near to a symmetric saddle point may be under a search's thresholds.
constexpr double nearly_symmetric = 0.15;
/// A mode is probed as if it were no softer, so that no probe goes far.
constexpr double least_stiffness = 1e-3;
/// In scaled directions. A probe then changes the energy by 1e-5 hartree, and a soft mode's gradient by 50 times its
/// noise.
constexpr double probe_length = 0.005;
/// Of the estimated curvature. One that is less negative is within the noise.
constexpr double least_negative = -0.03;
constexpr int most_probes = 40;
/// In hartree: a way down that gains less is noise, and means nothing to a chemist.
constexpr double least_gain = 1e-6;

}  // namespace

std::vector<SymmetryOperation> near_symmetry(const Molecule& molecule, const Positions& positions) {
    return symmetry_operations(positions, Molecule{molecule.atoms}.masses(), nearly_symmetric);
}

StationaryPoint::StationaryPoint(const Molecule& molecule, Sample at, const Constraints& constraints,
                                 const Square* hessian, int large_from)
    : at_(std::move(at)),
      constraints_(constraints),
      large_from_(large_from),
      set_(molecule.at(at_.positions)),
      frame_(set_, constraints, at_.positions, large_from),
      gradient_(frame_.internal_gradient(at_.gradient)) {
    if (hessian == nullptr && frame_.is_large()) {
        scale_by_model();
    } else {
        scale_by_modes(hessian != nullptr ? frame_.internal_hessian({at_, *hessian})
                                          : InternalHessian{set_.stiffness(at_.positions)});
    }
}

// A direction has the amount of each mode, times the root of its curvature. Rigid and constrained modes have none.
void StationaryPoint::scale_by_modes(const InternalHessian& hessian) {
    modes_ = frame_.modes(hessian);
    Numbers roots(modes_.values.size()), scales(roots.size());
    for (std::size_t k = 0; k < roots.size(); ++k) {
        const Numbers change = frame_.internal_step(modes_.vectors[k]);
        if (dot(change, set_.weights() * change) <= 0.5) continue;
        roots[k] = std::sqrt(std::max(std::abs(modes_.values[k]), least_stiffness));
        scales[k] = 1 / roots[k];
    }
    step_of_ = [this, scales](const Numbers& scaled) { return modes_.combined(scales * scaled); };
    scaled_gradient_ = [this, scales](const Numbers& gradient) -> Numbers {
        return scales * modes_.slopes(frame_.cartesian_gradient(gradient));
    };
    scaled_step_ = [this, roots](const Numbers& step) -> Numbers {
        return roots * modes_.slopes(frame_.cartesian_gradient(set_.weights() * frame_.internal_step(step)));
    };
}

// With the model's diagonal h, the direction of a step s is √h B s, over the internal coordinates. (BᵀhB)⁻¹ Bᵀ √h leads
// back, and no mode is needed.
void StationaryPoint::scale_by_model() {
    Numbers model = set_.stiffness(at_.positions);
    for (std::size_t q = 0; q < model.size(); ++q) model[q] = std::max(model[q], least_stiffness * set_.weights()[q]);
    const Numbers roots = std::sqrt(model);
    const Stiffness stiffness = frame_.stiffness({model});
    const auto relaxed = [this, stiffness,
                          multigrid = std::make_shared<Multigrid>(stiffness.multigrid())](const Numbers& gradient) {
        return stiffness.solve(frame_.cartesian_gradient(gradient), *multigrid, Stiffness::exact);
    };
    step_of_ = [relaxed, roots](const Numbers& scaled) { return relaxed(roots * scaled); };
    scaled_step_ = [this, roots](const Numbers& step) -> Numbers { return roots * frame_.internal_step(step); };
    scaled_gradient_ = [this, relaxed](const Numbers& gradient) { return scaled_step_(relaxed(gradient)); };
}

int StationaryPoint::negative_curvatures() const {
    return int(std::ranges::lower_bound(modes_.values, -Frame::least_curvature) - modes_.values.begin());
}

Positions StationaryPoint::moved(const Numbers& step) const {
    return frame_.after(step).value_or(as_vectors(as_numbers(at_.positions) + step));
}

std::optional<Numbers> StationaryPoint::hessian_times(const Numbers& scaled, const Surface& surface) const {
    const std::optional<Sample> there = surface(moved(step_of_(probe_length * scaled)));
    if (!there) return std::nullopt;
    const Frame frame(set_, constraints_, there->positions, large_from_);
    return Numbers(scaled_gradient_(frame.internal_gradient(there->gradient) - gradient_) / probe_length);
}

// Lanczos's recurrence. Its start is a scattered force on each internal coordinate, in proportion to the root of its
// stiffness, which has a like part in all scaled modes.
std::optional<Numbers> StationaryPoint::probe(const Map& project, const Surface& surface) const {
    constexpr double nothing_left = 0.02;
    Numbers forces = std::sqrt(set_.stiffness(at_.positions));
    for (std::size_t q = 0; q < forces.size(); ++q) forces[q] *= scattered(q);
    std::vector<Numbers> directions, images;
    extend(directions, project(scaled_gradient_(forces)), 1e-3);
    LanczosBound bound(least_negative, 3 * double(at_.positions.size()));
    bool found = false;
    while (images.size() < directions.size()) {
        const std::optional<Numbers> image = hessian_times(directions.back(), surface);
        if (!image) return std::nullopt;
        Numbers rest = images.emplace_back(project(*image));
        project_out(directions, rest);

        Square hessian(images.size());
        for (std::size_t i = 0; i < hessian.values.size(); ++i)
            hessian.values[i] = dot(directions[i % hessian.size], images[i / hessian.size]);
        hessian.symmetrise();
        const Eigenvectors ritz(hessian);
        const double lowest = ritz.values.front(), residual = norm(rest) * std::abs(ritz.vectors(hessian.size - 1, 0));
        found = found || lowest < least_negative;
        const bool settled =
            found ? residual < std::abs(lowest) / 2
                  : bound.add(dot(directions.back(), images.back()), norm(rest)) == LanczosBound::Verdict::none_below;
        if (!settled && std::ssize(images) < most_probes) extend(directions, rest, nothing_left);
        if (images.size() < directions.size() || lowest >= 0) continue;
        Numbers down(rest.size());
        for (std::size_t i = 0; i < images.size(); ++i) down += ritz.vectors(i, 0) * directions[i];
        return step_of_(down);
    }
    return std::nullopt;
}

std::optional<Numbers> StationaryPoint::probe_across_symmetry(std::span<const SymmetryOperation> operations,
                                                              const Surface& surface) const {
    if (operations.size() < 2) return std::nullopt;
    return probe([&](const Numbers& scaled) { return scaled_step_(asymmetric_part(operations, step_of_(scaled))); },
                 surface);
}

// A Hessian that is positive across one direction has at most one negative eigenvalue.
bool StationaryPoint::probe_first_order_saddle(const Surface& surface) const {
    Numbers lowest(modes_.values.size());
    lowest[0] = 1;
    const std::optional<Numbers> ahead = hessian_times(lowest, surface);
    const std::optional<Numbers> behind = ahead ? hessian_times(-lowest, surface) : std::nullopt;
    if (!ahead || !behind || ((*ahead)[0] - (*behind)[0]) / 2 > least_negative) return false;
    bool has_energy = true;
    const Surface watched = [&](const Positions& positions) {
        std::optional<Sample> sample = surface(positions);
        has_energy = sample.has_value();
        return sample;
    };
    const auto across = [&](const Numbers& scaled) { return Numbers(scaled - scaled[0] * lowest); };
    return !probe(across, watched) && has_energy;
}

std::optional<Sample> StationaryPoint::descend(Numbers direction, const Surface& surface) const {
    constexpr double usual = 0.1, within_a_shallow_well = 0.03, longest = 1;  // in the length of M
    direction /= std::copysign(std::sqrt(dot(direction, frame_.metric_times(direction))),
                               -dot(frame_.internal_step(direction), gradient_));
    for (const double first : {usual, -usual, within_a_shallow_well}) {
        Sample lowest = at_;
        for (double length = first; std::abs(length) < longest; length *= 2) {
            std::optional<Sample> there = surface(moved(length * direction));
            if (!there || there->energy >= lowest.energy) break;
            lowest = std::move(*there);
        }
        if (lowest.energy < at_.energy - least_gain) return lowest;
    }
    return std::nullopt;
}

}  // namespace hayate
