#include "geometry/reaction_path.hpp"

#include <algorithm>

#include "geometry/hessian.hpp"
#include "geometry/vibrations.hpp"

namespace hayate {
namespace {

/// A point is on the path once the next correction is under this share of the step.
constexpr double on_the_path = 0.01;
constexpr int most_corrections = 12;

/// All its vectors are mass-weighted.
class Descent {
public:
    Descent(const Curvature& saddle, std::span<const double> masses, const Surface& surface)
        : masses_(masses),
          roots_(roots_of(masses)),
          surface_(surface),
          hessian_(mass_weighted(saddle.hessian, masses)),
          here_(saddle.at) {}

    [[nodiscard]] const Sample& here() const { return here_; }
    [[nodiscard]] int gradients() const { return gradients_; }
    [[nodiscard]] Numbers position() const { return roots_ * as_numbers(here_.positions); }
    [[nodiscard]] Eigenvectors modes() const { return modes_without(rigid(), hessian_); }

    [[nodiscard]] Numbers gradient() const {
        Numbers weighted = as_numbers(here_.gradient) / roots_;
        project_out(rigid(), weighted);
        return weighted;
    }

    /// Moves to the lowest point on the far side of a sphere. False if the surface has no energy on the way.
    bool cross_sphere(const Numbers& centre, double radius) {
        Numbers next = 2.0 * centre - position();
        for (int correction = 0; correction < most_corrections; ++correction) {
            if (!move_to(next)) return false;
            next = centre + lowest_on_sphere(position() - centre, radius);
            if (norm(next - position()) < on_the_path * 2 * radius) break;
        }
        return true;
    }

private:
    [[nodiscard]] std::vector<Numbers> rigid() const { return weighted_rigid_motions(here_.positions, masses_); }

    bool move_to(const Numbers& target) {
        std::optional<Sample> there = surface_(as_vectors(target / roots_));
        ++gradients_;
        if (!there) return false;
        const Numbers step = target - position(),
                      change = (as_numbers(there->gradient) - as_numbers(here_.gradient)) / roots_;
        InternalHessian learnt{Numbers(step.size())};
        learnt.update_for_saddle(step, change - hessian_.times(step));
        hessian_.add_squares(learnt.vectors, learnt.factors);
        here_ = std::move(*there);
        return true;
    }

    /// A Newton step within the sphere's surface, from the present offset. Unlike the lowest point of the whole
    /// parabola, it stays on this side where a curvature is negative.
    [[nodiscard]] Numbers lowest_on_sphere(const Numbers& offset, double radius) const {
        std::vector<Numbers> forbidden = rigid();
        extend(forbidden, offset, 0);
        Numbers slope = gradient();
        const double outward =
            -dot(slope, offset) / (radius * radius);  // the multiplier, which adds to every curvature
        project_out(forbidden, slope);
        const Eigenvectors across = modes_without(forbidden, hessian_);
        Numbers amounts = across.vectors.times(slope, 'T');
        for (std::size_t k = 0; k < amounts.size(); ++k)
            amounts[k] /= -std::max(std::abs(across.values[k] + outward), 2 * norm(slope) / radius + 1e-12);
        const Numbers moved = offset + across.vectors.times(amounts);
        return radius / norm(moved) * moved;
    }

    std::span<const double> masses_;
    Numbers roots_;
    const Surface& surface_;
    Square hessian_;
    Sample here_;
    int gradients_ = 0;
};

}  // namespace

Path follow_path(const Curvature& saddle, std::span<const double> masses, bool forward, const Surface& surface,
                 PathSettings settings, const std::function<void(const PathPoint&)>& report) {
    Descent descent(saddle, masses, surface);
    Numbers heading = descent.modes().vectors.column(0);
    if ((heading.max() >= -heading.min()) != forward) heading = -heading;

    Path path{Path::End::out_of_points, {}, 0};
    double energy = saddle.at.energy, distance = 0;
    while (std::ssize(path.points) < settings.most_points) {
        const Numbers start = descent.position(), centre = start + settings.step / 2 * heading;
        if (!descent.cross_sphere(centre, settings.step / 2)) {
            path.end = Path::End::no_energy;
            break;
        }
        // The path leaves the sphere straight outwards, unless the minimum lies within.
        const Numbers outward = descent.position() - centre;
        if (descent.here().energy >= energy || dot(descent.gradient(), outward) >= 0) {
            path.end = Path::End::near_minimum;
            break;
        }
        energy = descent.here().energy;
        distance += (forward ? 1 : -1) * norm(descent.position() - start);
        report(path.points.emplace_back(PathPoint{descent.here(), distance}));
        heading = outward / norm(outward);
    }
    path.gradients = descent.gradients();
    return path;
}

}  // namespace hayate
