#include "app/job.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

#include "app/hardware.hpp"
#include "app/log.hpp"
#include "app/model.hpp"
#include "app/qcschema.hpp"
#include "io/output_file.hpp"

namespace hayate {
namespace {

double largest_over(const Communicator& ranks, double value) {
    std::vector<double> values(ranks.size());
    values[ranks.rank()] = value;
    ranks.sum(values);
    return std::ranges::max(values);
}

double peak_host_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * double(usage.ru_maxrss);
}

/// A grid that loses this share of the electrons gives an energy that means nothing.
void check_grid(const Outcome& outcome) {
    constexpr double most_lost = 0.01;
    const int electrons = outcome.model.molecule.electrons();
    const double found = outcome.properties.grid_electrons.value_or(electrons);
    if (outcome.scf.converged && std::abs(found / electrons - 1) > most_lost) {
        throw InputError(fmt::format("the {} grid finds {:.3f} of the {} electrons: it is too coarse for this job",
                                     outcome.model.grid.description(), found, electrons));
    }
}

}  // namespace

ExitStatus run_job(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi,
                   const Stopwatch& process) {
    const KohnShamModel model = read_model(options);
    const bool reports = ranks.rank() == 0;
    const std::string json_fault = ranks.gather(reports && options.json ? why_unwritable(*options.json) : "").front();
    if (!json_fault.empty()) throw InputError(json_fault);
    const Log log(reports);
    log.title();
    log.job(options, model);

    ScfSize size = model.size();
    if (options.stability) size.spins = 2;  // the check lets a closed shell's spins differ
    const Hardware hardware(options, ranks, mpi, size);
    const Machine machine = hardware.machine();
    log.hardware(hardware);

    Timings timings;
    KohnSham calculation(machine, model, timings);
    log.plans(calculation, model);
    std::vector<double> cycle_seconds;
    const ScfSettings settings{options.convergence, options.max_cycles, options.stability};
    const ScfResult scf = calculation.solve(settings, [&](const Cycle& cycle) {
        log.cycle(cycle);
        cycle_seconds.push_back(cycle.seconds);
    });

    const Outcome outcome{model,
                          calculation,
                          hardware,
                          machine,
                          scf,
                          timings,
                          cycle_seconds,
                          gather_times(ranks, timings),
                          calculation.properties(scf),
                          options.benchmark ? std::optional(calculation.time_whole_build(scf)) : std::nullopt,
                          process.seconds(),
                          largest_over(ranks, peak_host_bytes()),
                          largest_over(ranks, double(machine.backend.peak_device_bytes()))};
    check_grid(outcome);
    log.outcome(outcome);
    if (reports && options.json) write_whole(*options.json, atomic_result(options, outcome));
    return scf.converged ? ExitStatus::converged : ExitStatus::not_converged;
}

}  // namespace hayate
