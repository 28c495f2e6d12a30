#include "driver/tasks/calculator.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/units.hpp"
#include "driver/shared_checkpoint.hpp"
#include "properties/energy_gradient.hpp"
#include "properties/polarizability_slopes.hpp"
#include "properties/shieldings.hpp"
#include "scf/driver.hpp"
#include "scf/projection.hpp"
#include "scf/solution.hpp"

namespace hayate {
namespace {

/// What an SCF leaves of the orbitals' response to a displacement has opposite signs on its two sides, and so stays in
/// the Hessian.
constexpr double displaced_gradient_limit = 1e-7;
/// An analytic Hessian's error is of the first order in it.
constexpr double hessian_gradient_limit = 1e-6;

/// At the geometries that a job reports.
StabilityCheck check_of(const Options& options) {
    return options.stability ? StabilityCheck::always : StabilityCheck::usual;
}

/// A grid that loses this share of the electrons gives an energy that means nothing.
void check_grid(const SinglePoint& point) {
    constexpr double most_lost = 0.01;
    const int electrons = point.model.molecule.electrons();
    const double found = point.properties.grid_electrons.value_or(electrons);
    if (point.scf.converged && std::abs(found - electrons) > most_lost * electrons) {
        throw InputError(fmt::format("the {} grid finds {:.3f} of the {} electrons: it is too coarse for this job",
                                     point.model.grid.description(), found, electrons));
    }
}

}  // namespace

/// Gives an SCF its safe points. One from a guess also has its orbitals saved, where any other is quick to repeat.
class Calculator::Watch final : public ScfWatch {
public:
    Watch(Calculator& calculator, const Communicator& ranks, const Positions* saved_at = nullptr)
        : calculator_(calculator), journal_(calculator.job_.safeguard.journal()), ranks_(ranks), saved_at_(saved_at) {}

    [[nodiscard]] ScfSettings settings(StabilityCheck stability = StabilityCheck::of_new_states) {
        const Options& options = calculator_.job_.options;
        return {.convergence = options.convergence,
                .max_cycles = options.max_cycles,
                .stability = options.no_stability ? StabilityCheck::never : stability,
                .watch = this};
    }

    bool must_stop() override {
        if (saved_at_ == nullptr) journal_.save_if_due();
        return calculator_.job_.stop.poll(ranks_);
    }

    bool wants_orbitals(bool last) override {
        gathering_ = {};
        return saved_at_ != nullptr && (last || ranks_.agree(journal_.is_due()));
    }

    void keep(NearbyOrbitals orbitals) override {
        calculator_.keep({of_point}, *saved_at_, std::move(orbitals), &gathering_);
        journal_.save_if_due();
    }

    [[nodiscard]] std::filesystem::path spool_folder() const override {
        return hayate::spool_folder(calculator_.job_.options, ranks_);
    }

private:
    Calculator& calculator_;
    Journal& journal_;
    const Communicator& ranks_;
    const Positions* saved_at_;
    Stopwatch gathering_;
};

Calculator::Calculator(const Job& job, const Hardware& hardware, std::vector<PlacedOrbitals> orbitals,
                       std::optional<StoredGuess> guess)
    : job_(job),
      machine_(hardware.machine()),
      alone_(hardware.machine_alone()),
      orbitals_(std::move(orbitals)),
      to_save_(orbitals_),
      guess_(std::move(guess)) {}

void Calculator::run(const std::function<void()>& lead) {
    if (machine_.ranks.rank() > 0) return serve();
    try {
        lead();
    } catch (const InputError&) {
        if (others_listen_) announce(Request::refuse);  // within a hamiltonian they have thrown too
        throw;
    }
    announce(Request::end);
}

void Calculator::announce(Request request, Positions positions) {
    if (request != Request::first_point) guess_.reset();
    if (machine_.ranks.rank() > 0) return;
    positions.resize(job_.model.molecule.atoms.size());
    std::ignore = machine_.ranks.agree(request);
    machine_.ranks.copy_from(0, positions);
}

void Calculator::serve() {
    for (Positions positions(job_.model.molecule.atoms.size());;) {
        const Request request = machine_.ranks.agree(Request::end);
        machine_.ranks.copy_from(0, positions);
        switch (request) {
            case Request::first_point:
                std::ignore = first_point(positions);
                break;
            case Request::last_point:
                std::ignore = last_point(positions);
                break;
            case Request::sample:
            case Request::checked_sample:
            case Request::lowest_state:
                std::ignore = sample(request, positions);
                break;
            case Request::displace:
                std::ignore = displace(positions, {});
                break;
            case Request::hessian:
                std::ignore = analytic_hessian(positions, {});
                break;
            case Request::end:
                return;
            case Request::refuse:
                throw InputError("rank 0 has refused the input");
        }
    }
}

std::shared_ptr<const NearbyOrbitals> Calculator::nearest_to(const Positions& positions) const {
    return orbitals_.at(machine_.ranks.agree(nearest(orbitals_, positions) - orbitals_.data())).orbitals;
}

void Calculator::keep(const std::vector<Slot>& slots, const Positions& positions, NearbyOrbitals orbitals,
                      const Stopwatch* gathering) {
    const auto own = std::make_shared<const NearbyOrbitals>(std::move(orbitals));
    const auto whole = ready_to_save(own, job_.options, machine_.ranks);
    for (const Slot slot : slots) {
        orbitals_.resize(std::max(orbitals_.size(), slot + 1));
        to_save_.resize(orbitals_.size());
        orbitals_[slot] = {positions, own};
        to_save_[slot] = {positions, whole};
    }
    job_.safeguard.journal().keep(to_save_, gathering != nullptr ? gathering->seconds() : 0);
}

void Calculator::warn_of_precision(const Hamiltonian& hamiltonian) const {
    if (hamiltonian.accuracy().has_given_up_single())
        job_.log.warn("single precision gave no number, so the step was repeated in double");
}

SinglePoint Calculator::first_point(const Positions& positions) {
    announce(Request::first_point, positions);
    return single_point(positions, guess_ ? &*guess_ : nullptr, true);
}

SinglePoint Calculator::last_point(const Positions& positions) {
    announce(Request::last_point, positions);
    const StoredGuess guess{job_.model.basis_set, nearest_to(positions), true, true};
    return single_point(positions, &guess, false);
}

SinglePoint Calculator::single_point(const Positions& positions, const StoredGuess* guess, bool first) {
    others_listen_ = false;
    const Options& options = job_.options;
    const KohnShamModel model = job_.model.at(positions);
    const bool with_gradient = first && options.tasks.need_gradient();
    Watch fragments_watch(*this, machine_.ranks);
    const std::optional<Correction> correction =
        job_.counterpoise(machine_, model, fragments_watch.settings(), with_gradient);
    if (!correction) job_.log.stop("the SCF of a counterpoise fragment has not converged");
    Timings timings;
    const NearbyOrbitals* nearby = guess != nullptr && guess->exact ? guess->orbitals.get() : nullptr;
    std::vector<DensityMatrix> carried;
    const auto prepare = [&](Hamiltonian& hamiltonian) {
        job_.exports.check_levels(hamiltonian.orthogonaliser().orbitals());
        if (guess != nullptr && !guess->exact) {
            carried = carry_over(hamiltonian, guess->basis, *guess->orbitals, guess->keep_spins);
            if (carried.empty())
                job_.log.note("note",
                              "the stored orbitals do not fit this basis and geometry, so the guess is the atoms'");
        }
        job_.log.plans(hamiltonian, model, with_gradient);
        return std::span<const DensityMatrix>(carried);
    };
    std::vector<double> cycle_seconds;
    const auto report = [&](const Cycle& cycle) {
        job_.log.cycle(cycle);
        job_.safeguard.saw(positions, cycle.energy);
        cycle_seconds.push_back(cycle.seconds);
    };
    Watch watch(*this, machine_.ranks, nearby != nullptr && nearby->solved ? nullptr : &positions);
    const bool is_final = !(first && options.tasks.searches());
    ScfSettings settings = watch.settings(check_of(options));
    settings.needs_orbitals = is_final && (model.correlation || options.tasks.need_response() || job_.exports.any());
    auto [solved, scf] = exchange_range_.solve(machine_, model, settings, timings, nearby, report, prepare);
    Hamiltonian& hamiltonian = *solved;
    if (first && nearby != nullptr && scf.saddle_points > 0) job_.safeguard.journal().forget_gradients();
    const bool goes_on = options.tasks.need_gradient() || model.correlation || options.tasks.need_response();
    const bool is_followed = options.in_session || options.tasks.moves_atoms() || options.tasks.frequencies;
    if (scf.converged && (options.checkpoint || is_followed || goes_on))
        keep({of_point}, positions, occupied_orbitals(hamiltonian, scf));

    const Properties properties = basic_properties(hamiltonian, scf);
    const auto whole_build =
        options.benchmark ? std::optional(hamiltonian.time_whole_build(scf.densities)) : std::nullopt;
    SinglePoint point{model,
                      std::move(scf),
                      properties,
                      hamiltonian.basis().size(),
                      hamiltonian.orthogonaliser().orbitals(),
                      hamiltonian.grid() ? hamiltonian.grid()->total_points() : 0,
                      hamiltonian.pairs().plan().multipoles ? std::optional(hamiltonian.far_field()) : std::nullopt,
                      timings,
                      cycle_seconds,
                      gather_times(machine_.ranks, timings),
                      whole_build};
    check_grid(point);
    if (point.scf.converged && is_final) add_responses(hamiltonian, point);
    hamiltonian.terms().release();
    point.scf.converged = point.scf.converged && correction;
    if (point.scf.converged) {
        if (model.correlation) job_.safeguard.journal().save_if_due();
        point.correlation = correlate(hamiltonian, point.scf);
    }
    if (correction && !correction->fragments.empty()) {
        point.counterpoise = correction->fragments;
        point.scf.energies.push_back({Part::counterpoise, correction->energy});
        point.scf.energy += correction->energy;
    }
    if (point.scf.converged && with_gradient) {
        job_.safeguard.journal().save_if_due();
        point.gradient = energy_gradient(hamiltonian, point.scf, point.gradient_timings = {});
        correction->add_to(point.gradient);
    }
    if (point.scf.converged && is_final) analyse(hamiltonian, point);
    warn_of_precision(hamiltonian);
    point.scf.densities.clear();
    point.scf.orbitals.clear();
    point.scf.densities_only.clear();
    others_listen_ = true;
    return point;
}

void Calculator::add_responses(Hamiltonian& hamiltonian, SinglePoint& point) {
    constexpr double nm_times_hartree = 1e7 / wavenumbers_per_hartree;
    const Options& options = job_.options;
    Watch watch(*this, machine_.ranks);
    const auto solved = [&](std::string_view name, std::optional<double>& seconds, const auto& compute) {
        Timings timings;
        auto found = compute(hamiltonian, point.scf, watch.settings(), timings);
        machine_.lap(timings, Part::orbitals_and_density);
        seconds = timings.total();
        if (!found) job_.log.stop(fmt::format("the equations of the {} have not converged", name));
        return found;
    };
    AnalysisTimes& times = point.analysis_times;
    if (options.tasks.polarizability) {
        std::vector<double> frequencies{0};
        for (const double wavelength : options.wavelengths) frequencies.push_back(nm_times_hartree / wavelength);
        const auto tensors =
            solved("polarizability", times.polarizability, std::bind_front(polarizabilities, frequencies));
        for (std::size_t i = 0; tensors && i < tensors->size(); ++i)
            point.polarizabilities.push_back(
                {i > 0 ? std::optional(options.wavelengths[i - 1]) : std::nullopt, (*tensors)[i]});
    }
    if (options.tasks.nmr) point.shieldings = solved("shieldings", times.nmr, shieldings);
    if (options.tasks.raman)
        point.polarizability_slopes = solved("Raman activities", times.raman, polarizability_slopes);
}

void Calculator::analyse(const Hamiltonian& hamiltonian, SinglePoint& point) const {
    auto lap = [this, watch = Stopwatch()]() mutable {
        machine_.backend.wait();
        return std::exchange(watch, {}).seconds();
    };
    if (point.model.point_charges && job_.options.tasks.need_gradient()) {
        point.forces_on_charges = hamiltonian.forces_on_charges(point.scf.densities);
        point.analysis_times.forces = lap();
    }
    if (job_.options.populations) point.populations = populations(hamiltonian, point.scf);
    point.analysis_times.populations = lap();
    point.exported = job_.exports.take(hamiltonian, point.scf);
    point.analysis_times.exports = lap();
}

Surface Calculator::surface(bool checked) {
    return [this, checked](const Positions& positions) {
        return sample(checked ? Request::checked_sample : Request::sample, positions);
    };
}

std::optional<Sample> Calculator::lowest_state(const Sample& sample) {
    const std::optional<Sample> found = this->sample(Request::lowest_state, sample.positions);
    return found && found->gradient.empty() ? sample : found;
}

std::optional<Sample> Calculator::sample(Request request, const Positions& positions) {
    announce(request, positions);
    Watch watch(*this, machine_.ranks);
    if (watch.must_stop()) return std::nullopt;
    others_listen_ = false;
    const KohnShamModel model = job_.model.at(positions);
    const std::optional<Correction> correction = job_.counterpoise(machine_, model, watch.settings(), true);
    Timings timings;
    const StabilityCheck check = request == Request::lowest_state     ? check_of(job_.options)
                                 : request == Request::checked_sample ? StabilityCheck::usual
                                                                      : StabilityCheck::of_new_states;
    const auto [solved, scf] =
        exchange_range_.solve(machine_, model, watch.settings(check), timings, nearest_to(positions).get());
    Hamiltonian& hamiltonian = *solved;
    others_listen_ = true;
    cycles_ = scf.cycles;
    if (!scf.converged || !correction) return std::nullopt;
    keep(request == Request::lowest_state ? std::vector{of_point, of_sample} : std::vector{of_sample}, positions,
         occupied_orbitals(hamiltonian, scf));
    job_.safeguard.saw(positions, scf.energy + correction->energy);
    if (request == Request::lowest_state && scf.saddle_points == 0) return Sample{positions, scf.energy, {}};
    Sample sample{positions, scf.energy + correction->energy, energy_gradient(hamiltonian, scf, timings)};
    correction->add_to(sample.gradient);
    warn_of_precision(hamiltonian);
    return sample;
}

HessianEnd Calculator::analytic_hessian(const Positions& centre, HessianRequest request) {
    announce(Request::hessian, centre);
    const Communicator& ranks = machine_.ranks;
    for (std::vector<int>* atoms : {&request.atoms, &request.missing}) {
        atoms->resize(ranks.agree(atoms->size()));
        ranks.copy_from(0, *atoms);
    }
    if (!machine_.holds_dense) return HessianEnd::too_large;
    Watch watch(*this, ranks);
    if (watch.must_stop()) return HessianEnd::unconverged;
    others_listen_ = false;
    ScfSettings settings = watch.settings();
    settings.gradient_limit = hessian_gradient_limit;
    settings.needs_orbitals = true;
    Timings timings;
    const auto [solved, scf] = ExchangeRange(exchange_range_)
                                   .solve(machine_, job_.model.at(centre), settings, timings, nearest_to(centre).get());
    HessianEnd end = scf.converged ? HessianEnd::too_large : HessianEnd::unconverged;
    if (scf.converged && workers() > 1 && alone_) {
        Watch own_watch(*this, alone_->ranks);
        end = nuclear_hessian(*solved, scf, request, own_watch.settings(), hessian_timings_ = {}, &*alone_);
        job_.stop.poll(ranks);
    }
    // Ranks that share each build may share the rotations too.
    if (end == HessianEnd::too_large) end = nuclear_hessian(*solved, scf, request, settings, hessian_timings_ = {});
    warn_of_precision(*solved);
    others_listen_ = true;
    return end;
}

std::optional<Displaced> Calculator::displace(const Machine& machine, const Positions& centre,
                                              const NearbyOrbitals& nearby, Counterpoise counterpoise, int number) {
    Watch watch(*this, machine.ranks);
    if (number < 0 || watch.must_stop()) return std::nullopt;
    const KohnShamModel model = job_.model.at(displaced(centre, number));
    ScfSettings settings = watch.settings();
    settings.gradient_limit = displaced_gradient_limit;
    // Only copies change, since all ranks must keep the same orbitals and the same range.
    const std::optional<Correction> correction = counterpoise(machine, model, settings, true);
    Timings timings;
    const auto [solved, scf] = ExchangeRange(exchange_range_).solve(machine, model, settings, timings, &nearby);
    Hamiltonian& hamiltonian = *solved;
    if (!scf.converged || !correction) return std::nullopt;
    std::vector<Vec3> gradient = energy_gradient(hamiltonian, scf, timings);
    correction->add_to(gradient);
    warn_of_precision(hamiltonian);
    const std::span<const double> numbers = components(gradient);
    return Displaced{number, {numbers.begin(), numbers.end()}, dipole_moment(hamiltonian, scf) + correction->dipole};
}

std::vector<Displaced> Calculator::displace(const Positions& centre, std::vector<int> numbers) {
    announce(Request::displace, centre);
    others_listen_ = false;
    const Communicator& ranks = machine_.ranks;
    numbers.resize(workers(), -1);
    ranks.copy_from(0, numbers);
    const int worker = alone_ ? ranks.rank() : 0;
    std::shared_ptr<const NearbyOrbitals> nearby = nearest_to(centre);
    if (alone_ && !nearby->projectors.empty()) nearby = std::make_shared<NearbyOrbitals>(nearby->on_every_rank(ranks));
    std::optional<Displaced> own =
        displace(alone_ ? *alone_ : machine_, centre, *nearby,
                 alone_ ? job_.counterpoise.on_every_rank(ranks) : job_.counterpoise, numbers[worker]);

    // A row for each worker: 1 if it has a result, the dipole, and the gradient.
    const std::size_t width = 4 + 3 * centre.size();
    std::vector<double> table(workers() * width);
    if (own) {
        own->gradient.insert(own->gradient.begin(), {1, own->dipole.x, own->dipole.y, own->dipole.z});
        std::ranges::copy(own->gradient, &table[worker * width]);
    }
    if (alone_) ranks.sum(table);
    job_.stop.poll(ranks);
    others_listen_ = true;

    std::vector<Displaced> found;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const double* row = &table[i * width];
        if (row[0] > 0) found.push_back({numbers[i], {row + 4, row + width}, {row[1], row[2], row[3]}});
    }
    return found;
}

}  // namespace hayate
