#include "geometry/stationary_point.hpp"

#include <algorithm>

#include "core/lanczos.hpp"
#include "geometry/symmetry.hpp"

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

std::vector<SymmetryOperation> near_symmetry(const Molecule& molecule, const Positions& positions) {
    return symmetry_operations(positions, Molecule{molecule.atoms}.masses(), nearly_symmetric);
}

}  // namespace

bool is_nearly_symmetric(const Molecule& molecule, const Positions& positions) {
    return near_symmetry(molecule, positions).size() > 1;
}

StationaryPoint::StationaryPoint(const Molecule& molecule, Sample at, const Constraints& constraints,
                                 const Square* hessian)
    : molecule_{molecule.at(at.positions).atoms},
      at_(std::move(at)),
      constraints_(constraints),
      set_(molecule_),
      frame_(set_, constraints, at_.positions),
      modes_(frame_.modes(hessian != nullptr ? frame_.internal_hessian({at_, *hessian})
                                             : InternalHessian{set_.stiffness(at_.positions)})),
      scales_(modes_.values.size()) {
    for (std::size_t k = 0; k < scales_.size(); ++k) {
        const Numbers change = frame_.internal_step(modes_.vectors[k]);
        if (dot(change, set_.weights() * change) > 0.5)
            scales_[k] = 1 / std::sqrt(std::max(std::abs(modes_.values[k]), least_stiffness));
    }
}

int StationaryPoint::negative_curvatures() const {
    return int(std::ranges::lower_bound(modes_.values, -Frame::least_curvature) - modes_.values.begin());
}

Numbers StationaryPoint::mode(std::size_t which) const {
    Numbers amounts(scales_.size());
    amounts[which] = 1;
    return amounts;
}

Numbers StationaryPoint::slopes_of(const Numbers& gradient) const {
    return modes_.slopes(frame_.cartesian_gradient(gradient));
}

Positions StationaryPoint::moved(const Numbers& amounts) const {
    const Numbers step = modes_.combined(amounts);
    return frame_.after(step).value_or(as_vectors(as_numbers(at_.positions) + step));
}

std::optional<Numbers> StationaryPoint::hessian_times(const Numbers& scaled, const Surface& surface) const {
    const std::optional<Sample> there = surface(moved(probe_length * scales_ * scaled));
    if (!there) return std::nullopt;
    const Numbers change = Frame(set_, constraints_, there->positions).internal_gradient(there->gradient) -
                           frame_.internal_gradient(at_.gradient);
    return Numbers(scales_ * slopes_of(change) / probe_length);
}

// Lanczos's recurrence. Its start is a scattered force on each internal coordinate, in proportion to the root of its
// stiffness, which has a like part in all scaled modes.
std::optional<Numbers> StationaryPoint::probe(const Projector& project, const Surface& surface) const {
    constexpr double nothing_left = 0.02;
    Numbers forces = std::sqrt(set_.stiffness(at_.positions));
    for (std::size_t q = 0; q < forces.size(); ++q) forces[q] *= scattered(q);
    std::vector<Numbers> directions, images;
    extend(directions, project(scales_ * slopes_of(forces)), 1e-3);
    LanczosBound bound(least_negative, double(scales_.size()));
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
        Numbers down(scales_.size());
        for (std::size_t i = 0; i < images.size(); ++i) down += ritz.vectors(i, 0) * directions[i];
        return Numbers(scales_ * down);
    }
    return std::nullopt;
}

std::optional<Numbers> StationaryPoint::probe_across_symmetry(const Surface& surface) const {
    const std::vector<SymmetryOperation> operations = near_symmetry(molecule_, at_.positions);
    if (operations.size() < 2) return std::nullopt;
    const auto asymmetric = [&](const Numbers& scaled) {
        const Numbers step = asymmetric_part(operations, modes_.combined(scales_ * scaled));
        Numbers amounts = slopes_of(set_.weights() * frame_.internal_step(step));
        for (std::size_t k = 0; k < amounts.size(); ++k) amounts[k] = scales_[k] > 0 ? amounts[k] / scales_[k] : 0;
        return amounts;
    };
    return probe(asymmetric, surface);
}

// A Hessian that is positive across one direction has at most one negative eigenvalue.
bool StationaryPoint::probe_first_order_saddle(const Surface& surface) const {
    const std::optional<Numbers> ahead = hessian_times(mode(0), surface);
    const std::optional<Numbers> behind = ahead ? hessian_times(-mode(0), surface) : std::nullopt;
    if (!ahead || !behind || ((*ahead)[0] - (*behind)[0]) / 2 > least_negative) return false;
    bool has_energy = true;
    const Surface watched = [&](const Positions& positions) {
        std::optional<Sample> sample = surface(positions);
        has_energy = sample.has_value();
        return sample;
    };
    const auto across = [&](const Numbers& scaled) { return Numbers(scaled - scaled[0] * mode(0)); };
    return !probe(across, watched) && has_energy;
}

std::optional<Sample> StationaryPoint::descend(Numbers direction, const Surface& surface) const {
    constexpr double usual = 0.1, within_a_shallow_well = 0.03, longest = 1;  // in the length of M
    direction /= std::copysign(norm(direction), -dot(direction, slopes_of(frame_.internal_gradient(at_.gradient))));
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
