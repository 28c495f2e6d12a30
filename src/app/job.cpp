#include "app/job.hpp"

#include <algorithm>
#include <cmath>

#include "app/hardware.hpp"
#include "app/job_files.hpp"
#include "app/log.hpp"
#include "app/model.hpp"
#include "app/qcschema.hpp"
#include "app/tasks.hpp"
#include "core/errors.hpp"
#include "io/output_file.hpp"

namespace hayate {
namespace {

/// A rank waits in ScaLAPACK for as long as that works, which is some 10 N³ operations.
double rank_timeout(const Options& options, ScfSize size) {
    return options.rank_timeout.value_or(std::max(usual_rank_timeout, std::pow(size.functions, 3) / 1e9));
}

}  // namespace

ExitStatus run_job(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi, Process& process) {
    const KohnShamModel model = read_model(options);
    ScfSize size = model.size();
    if (options.stability) size.spins = 2;  // the check lets a closed shell's spins differ
    process.patrol.wait_at_most(rank_timeout(options, size));
    if (options.time_limit) process.stop.limit_time(*options.time_limit);

    const TaskPlan plan(options, model.molecule);
    check_outputs(options, plan, ranks);
    Resumed resumed = resume(options, model, plan.start, ranks);
    const Log log(ranks.rank() == 0, &process.stop);
    log.title();
    log.job(options, model);
    if (!resumed.note.empty()) log.note("restart", resumed.note);

    std::vector<PlacedOrbitals> orbitals = resumed.state.orbitals;
    Safeguard safeguard(options, model, std::move(resumed.state), process.patrol,
                        ranks.rank() == 0 && !options.dry_run);
    const Hardware hardware(options, ranks, mpi, size, job_need(options, model, ranks.size()));
    const Machine machine = hardware.machine();
    log.hardware(hardware);
    log.memory(hardware.memory(), options.dry_run);
    hardware.memory().check(options);
    if (options.dry_run) return ExitStatus::converged;

    std::optional<Findings> findings;  // on rank 0
    Calculator calculator({options, model, log, process.stop, safeguard}, hardware, std::move(orbitals),
                          std::move(resumed.guess));
    calculator.run([&] { findings = run_tasks(plan, model.molecule, calculator, safeguard.journal(), log); });

    const double peak_on_host = ranks.largest(peak_host_bytes());
    const double peak_on_device = ranks.largest(double(machine.backend.peak_device_bytes()));
    const bool converged = ranks.agree(findings && findings->converged);
    const StopReason stop = converged ? StopReason::none : process.stop.agreed();
    safeguard.close(converged, stop, [&] {
        const Outcome outcome{findings.value(),
                              hardware,
                              machine,
                              process.watch.seconds(),
                              peak_on_host,
                              peak_on_device,
                              stop,
                              safeguard.file(stop),
                              safeguard.journal().seconds()};
        if (options.json) write_whole(*options.json, atomic_result(options, outcome));
        log.costs(outcome);
    });
    std::ignore = ranks.total(0);  // a rank that left before rank 0 has written could make the launcher end it
    return converged ? ExitStatus::converged : ExitStatus::not_converged;
}

}  // namespace hayate
