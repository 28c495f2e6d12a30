#include "geometry/optimiser.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <memory>
#include <tuple>

#include "geometry/step_space.hpp"

namespace hayate {
namespace {

/// In the length of M: a bond's change in bohr, or a group's turn in radians.
constexpr double first_radius = 0.5, largest_radius = 1, saddle_radius = 0.2, least_radius = 2e-3;
/// In hartree. A smaller change of the energy says nothing about the trust radius, and a smaller rise is let pass.
constexpr double energy_noise = 2e-7;
constexpr double least_curvature = Frame::least_curvature;
/// Steps further back lie where the Hessian was another.
constexpr std::size_t remembered_steps = 40;

/// The energy's parabola in the Hessian's modes. A search for a saddle climbs one of them.
struct Parabola {
    Modes modes;
    Numbers slopes;
    std::optional<std::size_t> climbed;
    std::optional<StepSpace> space{};  ///< in a large search, which has only the modes that its steps need

    [[nodiscard]] Numbers shifted(double shift) const {
        Numbers amounts(slopes.size());
        for (std::size_t k = 0; k < amounts.size(); ++k)
            amounts[k] =
                (k == climbed ? 1 : -1) * slopes[k] / (std::max(std::abs(modes.values[k]), least_curvature) + shift);
        return amounts;
    }

    [[nodiscard]] double shift_for(double radius) const {
        double low = 0, high = norm(slopes) / radius;
        for (int halving = 0; halving < 60; ++halving) {
            const double middle = (low + high) / 2;
            (norm(shifted(middle)) > radius ? low : high) = middle;
        }
        return high;
    }

    /// Adds modes until the step with this shift changes by less than some share of its length.
    void refine(const std::function<double()>& shift, double tolerance) {
        for (bool settled = !space; !settled;) {
            settled = space->extend(shift(), tolerance);
            modes = space->modes();
            slopes = modes.slopes(space->gradient());
        }
    }

    [[nodiscard]] Numbers within(double radius) {
        refine([&] { return shift_for(radius); }, 1e-5);
        Numbers amounts = shifted(shift_for(radius));
        // Near a minimum there is no slope to climb by.
        if (climbed && !is_over_the_top() && norm(amounts) < radius / 2)
            amounts[*climbed] = std::copysign(radius / 2, slopes[*climbed]);
        return amounts;
    }

    [[nodiscard]] bool is_over_the_top() const { return modes.values[climbed.value()] < -least_curvature; }

    [[nodiscard]] double change(const Numbers& amounts) const {
        return dot(amounts, slopes + Numbers(modes.values.data(), amounts.size()) * amounts / 2.0);
    }
};

/// Where a saddle is flat, the updates may give a curvature the wrong sign. Each step then leads further from the
/// point that it seems to approach, down to a minimum.
class Drift {
public:
    /// Takes each point of a search, and tells whether the forces have kept growing where they should have fallen.
    bool has_lost_its_way(const Sample& here, double force, const Parabola& parabola) {
        constexpr int patience = 3, most_returns = 3;
        if (!parabola.climbed) return false;
        rises_ = parabola.is_over_the_top() && force > last_force_ ? rises_ + 1 : 0;
        last_force_ = force;
        if (rises_ == 0) {
            nearest_ = here.positions;
            least_force_ = force;
        }
        return rises_ >= patience && force > patience * least_force_ && returns_ < most_returns;
    }

    /// Where the forces began to grow.
    Positions take_nearest() {
        ++returns_;
        last_force_ = std::numeric_limits<double>::infinity();
        return nearest_;
    }

private:
    Positions nearest_;
    double least_force_ = 0, last_force_ = std::numeric_limits<double>::infinity();
    int rises_ = 0, returns_ = 0;
};

class Search {
public:
    Search(const Molecule& molecule, Sample start, const SearchSettings& settings)
        : molecule_(molecule),
          settings_(settings),
          here_(std::make_shared<Point>(Point{std::move(start)})),
          largest_radius_(settings.trust_radius.value_or(settings.saddle ? 1.5 * saddle_radius : largest_radius)),
          radius_(std::min(settings.saddle ? saddle_radius : first_radius, largest_radius_)) {
        if (settings.curvature != nullptr) anchor_ = *settings.curvature;
    }

    SearchResult run(const Surface& surface, const StepReport& report) {
        std::shared_ptr<Point> latest = here_;
        std::optional<double> change;
        for (int gradients = 1, rejections = 0;; ++gradients) {
            choose_coordinates();
            const Frame frame = frame_at(here_->positions);
            Parabola parabola = parabola_in(frame);
            const Sizes forces = sizes_of(settings_.constraints.free_part(here_->positions, here_->gradient));
            const Sizes step = sizes_of(parabola.modes.combined(parabola.shifted(0)));
            report({gradients, *latest, change, rejections > 0, forces, step});

            const auto end = [&](SearchResult::End why) {
                SearchResult result{why, *here_, gradients};
                if (settings_.saddle) result.hessian = frame.cartesian_hessian(hessian(), *here_).hessian;
                return result;
            };
            const Thresholds& limit = settings_.thresholds;
            const bool settled =
                (forces.under(limit.forces) && step.under(limit.step())) || forces.under(limit.forces, 0.01);
            if (settled && (!settings_.saddle || parabola.is_over_the_top())) return end(SearchResult::End::converged);
            if (gradients >= settings_.most_gradients) return end(SearchResult::End::out_of_steps);

            if (settings_.compute && drift_.has_lost_its_way(*here_, forces.rms, parabola)) {
                std::optional<Sample> back = surface(drift_.take_nearest());
                std::optional<Curvature> computed = back ? settings_.compute(*back, gradients + 1) : std::nullopt;
                if (!computed) return end(SearchResult::End::no_energy);
                change = back->energy - here_->energy;
                here_ = latest = std::make_shared<Point>(Point{std::move(*back)});
                anchor(std::move(*computed));
                radius_ = std::min(saddle_radius, largest_radius_) / 2;
                continue;
            }

            Numbers amounts;
            std::optional<Sample> trial;
            // Where the surface has no energy, a shorter step may find one.
            for (int attempt = 0; attempt < 3 && !trial; ++attempt) {
                if (attempt > 0) radius_ = std::max(norm(amounts) / 3, least_radius);
                Positions positions;
                std::tie(amounts, positions) = step_from(frame, parabola);
                trial = surface(positions);
            }
            if (!trial) return end(SearchResult::End::no_energy);
            latest = std::make_shared<Point>(Point{std::move(*trial)});
            change = latest->energy - here_->energy;
            // After some rejections in a row, the rise is a jump in the surface that no shorter step avoids.
            const bool accepted = judge(*change, parabola.change(amounts), norm(amounts)) || rejections == 3;
            rejections = accepted ? 0 : rejections + 1;
            steps_.push_back({here_, latest});
            if (!anchor_ && steps_.size() > remembered_steps) steps_.pop_front();
            if (accepted) move_to(latest, gradients + 1);
        }
    }

private:
    /// A sample, and what is known of it in the present set.
    struct Point : Sample {
        struct Internals {
            Numbers values, gradient;
        };

        std::optional<bool> is_held{};
        std::optional<Internals> internals{};

        void express_in(const Frame& frame) {
            if (!internals) internals = {frame.values(), frame.internal_gradient(gradient)};
        }
        void forget() {
            is_held.reset();
            internals.reset();
        }
    };

    struct Step {
        std::shared_ptr<Point> from, to;
    };

    [[nodiscard]] Frame frame_at(const Positions& positions) const {
        return {*set_, settings_.constraints, positions, settings_.large_from};
    }

    bool holds_at(Point& point) const {
        if (!point.is_held) point.is_held = set_->holds_at(point.positions);
        return *point.is_held;
    }

    const Point::Internals& internals_at(Point& point) const {
        if (!point.internals) point.express_in(frame_at(point.positions));
        return *point.internals;
    }

    void move_to(const std::shared_ptr<Point>& point, int number) {
        here_ = point;
        const int every = settings_.compute_every;
        const Sizes forces = sizes_of(settings_.constraints.free_part(here_->positions, here_->gradient));
        if (every == 0 || (number - 1) % every != 0 || forces.under(settings_.thresholds.forces)) return;
        if (std::optional<Curvature> computed = settings_.compute(*here_, number)) anchor(std::move(*computed));
    }

    void anchor(Curvature computed) {
        anchor_ = std::move(computed);
        steps_.clear();
        set_.reset();
    }

    /// Keeps the set while it is good. A computed Hessian crosses over to a new one with all that it has learnt.
    void choose_coordinates() {
        if (set_ && holds_at(*here_) && !set_->is_stale_at(here_->positions)) return;
        if (set_ && anchor_) {
            anchor_ = frame_at(here_->positions).cartesian_hessian(hessian(), *here_);
            steps_.clear();
        }
        set_ = std::make_unique<Connectivity>(molecule_.at(here_->positions));
        here_->forget();
        for (const auto& [from, to] : steps_) {
            from->forget();
            to->forget();
        }
        if (anchor_) anchored_ = frame_at(anchor_->at.positions).internal_hessian(*anchor_);
    }

    /// The model is taken at the present geometry, and learns all the steps again.
    InternalHessian hessian() {
        InternalHessian estimate = anchor_ ? anchored_ : InternalHessian{set_->stiffness(here_->positions)};
        for (const Step& step : steps_) {
            if (!holds_at(*step.from) || !holds_at(*step.to)) continue;
            const Point::Internals &from = internals_at(*step.from), &to = internals_at(*step.to);
            if (anchor_) {
                estimate.update_for_saddle(set_->difference(to.values, from.values), to.gradient - from.gradient);
            } else {
                estimate.update_for_minimum(set_->difference(to.values, from.values), to.gradient - from.gradient);
            }
        }
        return estimate;
    }

    Parabola parabola_in(const Frame& frame) {
        here_->express_in(frame);
        const Numbers gradient = frame.cartesian_gradient(here_->internals->gradient);
        if (frame.is_large() && !settings_.saddle && !anchor_) {
            Parabola parabola{{}, {}, {}, StepSpace(frame, set_->weights(), hessian(), gradient)};
            parabola.refine([] { return 0.0; }, 1e-2);  // the step without a radius only tells of convergence
            return parabola;
        }
        Parabola parabola{frame.modes(hessian()), {}, {}};
        const Modes& modes = parabola.modes;
        parabola.slopes = modes.slopes(gradient);
        if (!settings_.saddle) return parabola;

        // The lowest mode, once it is negative. Until then, that which is most like the last one climbed.
        parabola.climbed = 0;
        if (climbed_.size() > 0 && !parabola.is_over_the_top()) {
            Numbers overlaps =
                std::abs(modes.slopes(frame.cartesian_gradient(set_->weights() * frame.internal_step(climbed_))));
            parabola.climbed = std::ranges::max_element(elements_of(overlaps)) - elements_of(overlaps).begin();
        }
        climbed_ = modes.vectors[*parabola.climbed];
        return parabola;
    }

    /// The amounts of the modes, and where they lead.
    std::pair<Numbers, Positions> step_from(const Frame& frame, Parabola& parabola) {
        constexpr double farthest = 2;  // bohr, for any atom: small turns in a long chain add up
        for (double radius = radius_;; radius /= 2) {
            const Numbers amounts = parabola.within(radius), step = parabola.modes.combined(amounts);
            radius = std::min(radius, norm(amounts));
            if (radius > least_radius && std::abs(step).max() > farthest) continue;
            if (std::optional<Positions> there = frame.after(step)) return {amounts, std::move(*there)};
            if (radius <= 16 * least_radius)
                return {amounts, as_vectors(as_numbers(here_->positions) + frame.step_for(frame.internal_step(step)))};
        }
    }

    /// Fletcher's rule for the radius, by how well the parabola has foreseen the change. False if the step is rejected.
    bool judge(double change, double foreseen, double length) {
        const double miss = settings_.saddle ? std::abs(change - foreseen) : change - foreseen;
        if (miss > 0.75 * std::abs(foreseen) + energy_noise) radius_ = std::max(length / 2, least_radius);
        if (miss < 0.25 * std::abs(foreseen) + energy_noise) radius_ = std::clamp(2 * length, radius_, largest_radius_);
        return settings_.saddle || change < energy_noise;
    }

    const Molecule& molecule_;
    const SearchSettings& settings_;
    std::shared_ptr<Point> here_;
    double largest_radius_, radius_;
    std::unique_ptr<Connectivity> set_;
    std::deque<Step> steps_;
    std::optional<Curvature> anchor_;  ///< a Hessian that takes the model's place
    InternalHessian anchored_{};       ///< the same in the present set
    Numbers climbed_;                  ///< as a Cartesian step
    Drift drift_;
};

}  // namespace

SearchResult optimise(const Molecule& molecule, Sample start, const Surface& surface, const SearchSettings& settings,
                      const StepReport& report) {
    return Search(molecule, std::move(start), settings).run(surface, report);
}

}  // namespace hayate
