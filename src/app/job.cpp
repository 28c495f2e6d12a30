#include "app/job.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "app/hardware.hpp"
#include "app/log.hpp"
#include "app/model.hpp"
#include "app/qcschema.hpp"
#include "app/tasks.hpp"
#include "core/errors.hpp"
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

/// Collective. No calculation should be lost to a file that cannot be written.
void check_writable(const Communicator& ranks, std::vector<std::filesystem::path> files, const Options& options) {
    if (options.json) files.push_back(*options.json);
    std::string fault;
    for (const std::filesystem::path& file : files) {
        if (ranks.rank() == 0 && fault.empty()) fault = why_unwritable(file);
    }
    fault = ranks.gather(fault).front();
    if (!fault.empty()) throw InputError(fault);
}

}  // namespace

ExitStatus run_job(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi,
                   const Stopwatch& process) {
    const KohnShamModel model = read_model(options);
    const TaskPlan plan(options, model.molecule);
    check_writable(ranks, plan.files(), options);
    const Log log(ranks.rank() == 0);
    log.title();
    log.job(options, model);

    ScfSize size = model.size();
    if (options.stability) size.spins = 2;  // the check lets a closed shell's spins differ
    const Hardware hardware(options, ranks, mpi, size);
    const Machine machine = hardware.machine();
    log.hardware(hardware);

    std::optional<Findings> findings;  // on rank 0
    Calculator calculator(options, model, hardware, log);
    calculator.run([&] { findings = run_tasks(plan, model.molecule, calculator, log); });

    const double peak_on_host = largest_over(ranks, peak_host_bytes());
    const double peak_on_device = largest_over(ranks, double(machine.backend.peak_device_bytes()));
    const bool converged = ranks.agree(findings && findings->converged);
    if (findings) {
        const Outcome outcome{*findings, hardware, machine, process.seconds(), peak_on_host, peak_on_device};
        log.costs(outcome);
        if (options.json) write_whole(*options.json, atomic_result(options, outcome));
    }
    return converged ? ExitStatus::converged : ExitStatus::not_converged;
}

}  // namespace hayate
