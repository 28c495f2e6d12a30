// Calculations of one model at one geometry after another, each from the last one's orbitals.
//
// Rank 0 alone decides where the atoms go, so that rounding cannot make the ranks part ways. The others serve it.
#pragma once

#include "app/log.hpp"
#include "geometry/vibrations.hpp"

namespace hayate {

class Calculator {
public:
    Calculator(const Options& options, const KohnShamModel& model, const Hardware& hardware, const Log& log);

    /// Collective. Rank 0 runs `lead`, and only within it may the calls below be made.
    void run(const std::function<void()>& lead);

    /// With a full log, and all properties. Its orbitals are kept for rewind() and differences().
    [[nodiscard]] SinglePoint single_point(const Positions& positions, bool with_gradient);
    /// Nothing if the SCF does not converge.
    [[nodiscard]] std::optional<Sample> sample(const Positions& positions);
    /// Around the last single point. Nothing if an SCF does not converge.
    [[nodiscard]] std::optional<Differences> differences(const Positions& positions);
    /// Makes the next sample start from the last single point.
    void rewind();

    /// Of the last sample.
    [[nodiscard]] int cycles() const { return cycles_; }

private:
    enum class Request { point, point_with_gradient, sample, differences, rewind, stop, refuse };

    /// On rank 0, tells the others.
    void announce(Request request, Positions positions = {});
    void serve();
    [[nodiscard]] KohnShamModel model_at(const Positions& positions) const;
    [[nodiscard]] ScfSettings quiet_settings() const { return {options_.convergence, options_.max_cycles}; }

    const Options& options_;
    const KohnShamModel& model_;
    const Machine machine_;
    const std::optional<Machine> alone_;
    const Log& log_;
    std::shared_ptr<const NearbyOrbitals> last_, of_point_;
    int cycles_ = 0;
    bool others_listen_ = true;
};

}  // namespace hayate
