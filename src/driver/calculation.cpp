#include "driver/calculation.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/identity.hpp"
#include "driver/job_files.hpp"
#include "driver/log/log.hpp"
#include "driver/model.hpp"
#include "driver/tasks/tasks.hpp"
#include "scf/exchange_range.hpp"

namespace hayate {
namespace {

/// A rank waits in ScaLAPACK for as long as that works, which is some 10 N³ operations.
double rank_timeout(const Options& options, ScfSize size) {
    return options.rank_timeout.value_or(std::max(usual_rank_timeout, std::pow(size.functions, 3) / 1e9));
}

/// Purification cannot serve a job that takes orbitals. Unless it is asked for, it is also kept from jobs that it would
/// weaken: two spins need orbitals for their stability check, and its truncation is noise in a Hessian.
SparseUse sparse_use(const KohnShamModel& model, const Options& options, const Exports& exports, int spins) {
    const bool takes_orbitals = model.correlation || options.tasks.need_response() || options.stability ||
                                exports.any() || model.mixed_guess ||
                                model.spins().kind == Spins::Kind::restricted_open;
    if (takes_orbitals || model.density_solver == DensitySolverChoice::diagonalisation) return SparseUse::never;
    if (model.purifies())
        return model.density_solver == DensitySolverChoice::sparse ? SparseUse::always : SparseUse::if_needed;
    const bool is_weakened =
        (spins == 2 && !options.no_stability) || options.precision != Precision::mixed || options.needs_hessians();
    const bool is_unsuited = options.eigensolver != EigensolverChoice::automatic || model.fits_exchange();
    return is_weakened || is_unsuited ? SparseUse::never : SparseUse::if_faster;
}

/// A closed shell's fragments may have two spins.
ScfSize size_of(const KohnShamModel& model, const Calculation& job, const Exports& exports) {
    ScfSize size = model.size();
    const auto is_open = [](const Fragment& fragment) { return fragment.multiplicity > 1; };
    if (std::ranges::any_of(job.input.fragments, is_open)) size.spins = 2;
    size.sparse = sparse_use(model, job.options, exports, size.spins);
    if (size.exchange_functions > 0) size.exchange_share = share_within_first_range(model);
    return size;
}

std::optional<Curvature> earlier_hessian(const std::optional<EarlierJob>& earlier, InputJob& input) {
    if (!earlier || !input.gaussian->taken.hessian) return std::nullopt;
    if (!earlier->state.curvature)
        input.notes.push_back(earlier->file.string() +
                              " holds no Hessian, so the job starts as it would without ReadFC");
    return earlier->state.curvature;
}

/// Collective.
Resources resources_of(const Hardware& hardware, const Communicator& ranks) {
    const Machine machine = hardware.machine();
    return {machine.ranks.size(),
            machine.backend.name(),
            machine.reduction.name(),
            machine.eigensolver.name(),
            hardware.devices().placements(),
            hardware.devices().warnings(),
            ranks.largest(peak_host_bytes()),
            ranks.largest(double(machine.backend.peak_device_bytes()))};
}

Checkpoint without_results(const Checkpoint& state) {
    return {"running", "", state.molecule, state.settings, state.basis, {}, {}, {}};
}

}  // namespace

Reply run_calculation(Calculation job, const Workplace& place) {
    InputJob& input = job.input;
    Options& options = job.options;
    Process& process = place.process;
    const Communicator& ranks = place.ranks;
    const Log log = place.log.for_a_job();
    const JobMark mark{text_of_rank_0(ranks, [&] { return identity_of(job); }), job.replaces};
    std::optional<EarlierJob> earlier_run = read_earlier_run(job, mark.identity, ranks);
    std::optional<EarlierJob> earlier = take_from_earlier_job(job, earlier_run, ranks);
    const Taken taken = earlier ? input.gaussian->taken : Taken();
    const KohnShamModel model = make_model(options, input, taken.basis ? &earlier->state.basis : nullptr);
    const TaskPlan plan(options, model, earlier_hessian(earlier, input), !input.fragments.empty());
    const Exports exports(options, model);
    ScfSize size = size_of(model, job, exports);
    process.monitor.wait_at_most(rank_timeout(options, size));

    Counterpoise counterpoise(input.fragments, model.molecule);
    check_outputs(options, {plan.files(), exports.files(), earlier ? std::optional(earlier->file) : std::nullopt},
                  ranks);
    Resumed resumed = resume(options, model,
                             {plan.start, input.fragments, mark, earlier_run ? &*earlier_run : nullptr,
                              taken.guess || taken.guess_if_any ? &*earlier : nullptr},
                             ranks);
    if (taken.hessian && !resumed.state.curvature)
        resumed.state.curvature = plan.stored;  // for a second run of this job
    earlier.reset();
    earlier_run.reset();
    if (place.last != nullptr) follow(std::exchange(*place.last, without_results(resumed.state)), plan.start, resumed);
    log.job(input, options, model);
    if (!resumed.note.empty()) log.note("restart", resumed.note);

    std::vector<PlacedOrbitals> orbitals = resumed.state.orbitals;
    const bool continues_file = resumed.continued && same_file(*resumed.continued, options.checkpoint_file());
    Safeguard safeguard(options, model, {std::move(resumed.state), continues_file}, process.monitor, log,
                        ranks.rank() == 0 && !options.dry_run);
    const std::shared_ptr<Devices> devices = place.devices();
    size.regions = regions_to_plan_for(model, size, *devices);
    JobNeed need = job_need(options, model, size.regions, *devices);
    need.exports = exports.bytes(model);
    const Hardware hardware(devices, options, size, need);
    log.hardware(hardware);
    log.memory(hardware.memory(), options.dry_run);
    hardware.memory().check(options);
    if (options.dry_run) return {};

    std::optional<PrefixFiles> files;  // these two on rank 0
    std::optional<Findings> findings;
    if (ranks.rank() == 0) files.emplace(options, mark.identity, resumed.was_unfinished, log);
    Calculator calculator({options, model, exports, counterpoise, log, process.stop, safeguard}, hardware,
                          std::move(orbitals), std::move(resumed.guess));
    calculator.run(
        [&] { findings = run_tasks(plan, model.molecule, calculator, safeguard.journal(), files.value(), log); });

    const Resources resources = resources_of(hardware, ranks);
    const bool converged = ranks.agree(findings && findings->converged);
    if (converged && place.last != nullptr) place.last->orbitals = calculator.orbitals();
    const StopReason stop = converged ? StopReason::none : process.stop.agreed();
    Reply reply{converged ? ExitStatus::converged : ExitStatus::not_converged};
    safeguard.close(converged, stop, [&] {
        const std::string ending = log.ending(findings.value(), stop);
        const Result& result =
            reply.result.emplace(Result{options, std::move(*findings), resources, process.watch.seconds(), stop,
                                        safeguard.file(), safeguard.journal().seconds(), log.warnings(), ending});
        if (place.on_result) place.on_result(result);
        log.costs(result);
        std::set<std::filesystem::path> written;
        for (const std::filesystem::path& file : exports.write(result.findings, files.value()))
            log.note("written", written.insert(file).first->string());
        files->close(converged);
        std::ranges::set_union(written, files->written(), std::back_inserter(reply.files));
        log.write("\n" + ending);
    });
    return reply;
}

}  // namespace hayate
