#include "app/calculator.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "scf/solution.hpp"

namespace hayate {
namespace {

void unreported(const Cycle& /*cycle*/) {}

/// A grid that loses this share of the electrons gives an energy that means nothing.
void check_grid(const SinglePoint& point) {
    constexpr double most_lost = 0.01;
    const int electrons = point.model.molecule.electrons();
    const double found = point.properties.grid_electrons.value_or(electrons);
    if (point.scf.converged && std::abs(found / electrons - 1) > most_lost) {
        throw InputError(fmt::format("the {} grid finds {:.3f} of the {} electrons: it is too coarse for this job",
                                     point.model.grid.description(), found, electrons));
    }
}

}  // namespace

Calculator::Calculator(const Options& options, const KohnShamModel& model, const Hardware& hardware, const Log& log)
    : options_(options), model_(model), machine_(hardware.machine()), alone_(hardware.machine_alone()), log_(log) {}

void Calculator::run(const std::function<void()>& lead) {
    if (machine_.ranks.rank() > 0) return serve();
    try {
        lead();
    } catch (const InputError&) {
        if (others_listen_) announce(Request::refuse);  // within a calculation they have thrown too
        throw;
    }
    announce(Request::stop);
}

void Calculator::announce(Request request, Positions positions) {
    if (machine_.ranks.rank() > 0) return;
    positions.resize(model_.molecule.atoms.size());
    std::ignore = machine_.ranks.agree(request);
    machine_.ranks.broadcast(std::as_writable_bytes(std::span(positions)), 0);
}

void Calculator::serve() {
    for (Positions positions(model_.molecule.atoms.size());;) {
        const Request request = machine_.ranks.agree(Request::stop);
        machine_.ranks.broadcast(std::as_writable_bytes(std::span(positions)), 0);
        switch (request) {
            case Request::point:
            case Request::point_with_gradient:
                std::ignore = single_point(positions, request == Request::point_with_gradient);
                break;
            case Request::sample:
                std::ignore = sample(positions);
                break;
            case Request::differences:
                std::ignore = differences(positions);
                break;
            case Request::rewind:
                rewind();
                break;
            case Request::stop:
                return;
            case Request::refuse:
                throw InputError("rank 0 has refused the input");
        }
    }
}

KohnShamModel Calculator::model_at(const Positions& positions) const {
    KohnShamModel model = model_;
    model.molecule = model_.molecule.at(positions);
    return model;
}

SinglePoint Calculator::single_point(const Positions& positions, bool with_gradient) {
    announce(with_gradient ? Request::point_with_gradient : Request::point, positions);
    others_listen_ = false;
    const KohnShamModel model = model_at(positions);
    Timings timings;
    KohnSham calculation(machine_, model, timings);
    log_.plans(calculation, model, with_gradient);
    std::vector<double> cycle_seconds;
    const auto report = [&](const Cycle& cycle) {
        log_.cycle(cycle);
        cycle_seconds.push_back(cycle.seconds);
    };
    ScfResult scf =
        calculation.solve({options_.convergence, options_.max_cycles, options_.stability}, report, last_.get());
    const Properties properties = calculation.properties(scf);
    const auto whole_build = options_.benchmark ? std::optional(calculation.time_whole_build(scf)) : std::nullopt;
    SinglePoint point{model,
                      std::move(scf),
                      properties,
                      calculation.basis().size(),
                      calculation.orthogonaliser().orbitals(),
                      calculation.grid() ? calculation.grid()->total_points() : 0,
                      calculation.pairs().plan().multipoles ? std::optional(calculation.far_field()) : std::nullopt,
                      timings,
                      cycle_seconds,
                      gather_times(machine_.ranks, timings),
                      whole_build};
    check_grid(point);
    if (point.scf.converged && with_gradient)
        point.gradient = calculation.gradient(point.scf, point.gradient_timings = {});
    if (point.scf.converged && (options_.tasks.frequencies || options_.tasks.moves_atoms()))
        last_ = of_point_ = std::make_shared<NearbyOrbitals>(occupied_orbitals(machine_, model.spins(), point.scf));
    point.scf.densities.clear();
    point.scf.orbitals.clear();
    others_listen_ = true;
    return point;
}

std::optional<Sample> Calculator::sample(const Positions& positions) {
    announce(Request::sample, positions);
    others_listen_ = false;
    Timings timings;
    KohnSham calculation(machine_, model_at(positions), timings);
    const ScfResult scf = calculation.solve(quiet_settings(), unreported, last_.get());
    others_listen_ = true;
    cycles_ = scf.cycles;
    if (!scf.converged) return std::nullopt;
    last_ = std::make_shared<NearbyOrbitals>(occupied_orbitals(machine_, model_.spins(), scf));
    return Sample{positions, scf.energy, calculation.gradient(scf, timings)};
}

// Each rank takes whole displacements if its memory allows, which needs no exchange until the end.
std::optional<Differences> Calculator::differences(const Positions& positions) {
    announce(Request::differences, positions);
    others_listen_ = false;
    const Machine& machine = alone_ ? *alone_ : machine_;
    const int workers = alone_ ? machine_.ranks.size() : 1, worker = alone_ ? machine_.ranks.rank() : 0;
    Differences found(positions);
    Log::Progress progress(log_, found.count(), workers);
    bool converged = true;
    for (int number = worker; number < found.count() && converged; number += workers) {
        Timings timings;
        KohnSham calculation(machine, model_at(found.displaced(number)), timings);
        const ScfResult scf = calculation.solve(quiet_settings(), unreported, of_point_.get());
        converged = scf.converged;
        if (converged) found.record(number, calculation.gradient(scf, timings), calculation.dipole(scf));
        progress.advance();
    }
    if (alone_) {
        for (const std::span<double> sums : found.sums()) machine_.ranks.sum(sums);
    }
    const bool all_converged = machine_.ranks.total(converged ? 0 : 1) == 0;
    others_listen_ = true;
    return all_converged ? std::optional(std::move(found)) : std::nullopt;
}

void Calculator::rewind() {
    announce(Request::rewind);
    last_ = of_point_;
}

}  // namespace hayate
