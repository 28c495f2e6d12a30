// Calculations of one model at one geometry after another, each from the nearest orbitals that it has kept.
//
// Rank 0 alone decides where the atoms go, so that rounding cannot make the ranks part ways. The others serve it.
#pragma once

#include "driver/log/log.hpp"
#include "driver/resume.hpp"
#include "driver/stops/safeguard.hpp"
#include "properties/nuclear_hessian.hpp"
#include "scf/exchange_range.hpp"

namespace hayate {

/// What a displaced geometry gives to a Hessian.
struct Displaced {
    int number;
    std::vector<double> gradient;
    Vec3 dipole;
};

/// In hartree. Two SCFs at one geometry that differ by less have found the same state.
inline constexpr double same_state = 1e-6;

class Calculator {
public:
    /// What the whole job shares.
    struct Job {
        const Options& options;
        const KohnShamModel& model;
        const Exports& exports;
        Counterpoise& counterpoise;
        const Log& log;
        StopRequest& stop;
        Safeguard& safeguard;
    };

    /// The orbitals are a checkpoint's, in its order.
    Calculator(const Job& job, const Hardware& hardware, std::vector<PlacedOrbitals> orbitals,
               std::optional<StoredGuess> guess);

    /// Collective. Rank 0 runs `lead`, and only within it may the calls below be made.
    void run(const std::function<void()>& lead);

    /// With a full log and all properties: from the guess, and with a gradient if any task needs one.
    [[nodiscard]] SinglePoint first_point(const Positions& positions);
    /// The same where a sample has been taken, without a gradient.
    [[nodiscard]] SinglePoint last_point(const Positions& positions);
    /// It gives nothing if the SCF does not converge, or the job must stop. Each point follows the state of the nearest
    /// one, and only with `checked` goes down from that if it is unstable.
    [[nodiscard]] Surface surface(bool checked = false);
    /// The sample itself if its state is stable, and else the one of the state below it.
    [[nodiscard]] std::optional<Sample> lowest_state(const Sample& sample);
    /// Up to workers() displacements from the last single point or sample: those whose SCF converges before the job
    /// must stop.
    [[nodiscard]] std::vector<Displaced> displace(const Positions& centre, std::vector<int> numbers);
    /// Of the state of the last single point or sample. Only rank 0's request counts.
    [[nodiscard]] HessianEnd analytic_hessian(const Positions& centre, HessianRequest request);
    /// Of the last, without its SCF.
    [[nodiscard]] const Timings& hessian_timings() const { return hessian_timings_; }

    /// Each rank takes whole displacements if its memory allows.
    [[nodiscard]] int workers() const { return alone_ ? machine_.ranks.size() : 1; }
    [[nodiscard]] bool stopped() const { return job_.stop.agreed() != StopReason::none; }
    [[nodiscard]] const std::vector<PlacedOrbitals>& orbitals() const { return orbitals_; }
    /// Of the last sample.
    [[nodiscard]] int cycles() const { return cycles_; }

private:
    enum class Request {
        first_point,
        last_point,
        sample,
        checked_sample,
        lowest_state,
        displace,
        hessian,
        end,
        refuse
    };
    enum Slot : std::size_t { of_point, of_sample };
    class Watch;

    /// On rank 0, tells the others.
    void announce(Request request, Positions positions = {});
    void serve();
    [[nodiscard]] SinglePoint single_point(const Positions& positions, const StoredGuess* guess, bool first);
    /// For `lowest_state`, it lacks the gradient unless the SCF has gone down from a saddle point.
    [[nodiscard]] std::optional<Sample> sample(Request request, const Positions& positions);
    void add_responses(Hamiltonian& hamiltonian, SinglePoint& point);
    /// What only the final geometry gets.
    void analyse(const Hamiltonian& hamiltonian, SinglePoint& point) const;
    [[nodiscard]] std::optional<Displaced> displace(const Machine& machine, const Positions& centre,
                                                    const NearbyOrbitals& nearby, Counterpoise counterpoise,
                                                    int number);
    [[nodiscard]] std::shared_ptr<const NearbyOrbitals> nearest_to(const Positions& positions) const;
    /// Collective. `gathering` times what is done for the checkpoint's sake alone.
    void keep(const std::vector<Slot>& slots, const Positions& positions, NearbyOrbitals orbitals,
              const Stopwatch* gathering = nullptr);
    void warn_of_precision(const Hamiltonian& hamiltonian) const;

    Job job_;
    const Machine machine_;
    const std::optional<Machine> alone_;
    std::vector<PlacedOrbitals> orbitals_;  ///< by slot, with this rank's part of a projector
    std::vector<PlacedOrbitals> to_save_;   ///< the same, whole on rank 0
    std::optional<StoredGuess> guess_;
    ExchangeRange exchange_range_;
    Timings hessian_timings_;
    int cycles_ = 0;
    bool others_listen_ = true;
};

}  // namespace hayate
