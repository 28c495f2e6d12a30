#include "driver/resolve_options.hpp"

#include <fmt/format.h>

#include "core/composite_methods.hpp"
#include "core/text.hpp"
#include "driver/fast.hpp"
#include "options/table.hpp"

namespace hayate {
namespace {

/// Pairs of options that say the same thing in two ways.
std::vector<std::pair<OptionId, OptionId>> rivals() {
    return {{&Options::cartesian, &Options::spherical},
            {&Options::pressure, &Options::one_molar},
            {&Options::restricted, &Options::unrestricted},
            {&Options::stability, &Options::no_stability},
            {&Options::hessian, &Options::hessian_every}};
}

bool is_overridden(OptionId option, const Options& typed) {
    const auto is_one_of = [&](std::initializer_list<OptionId> ids) { return std::ranges::count(ids, option) > 0; };
    for (const auto& [one, other] : rivals()) {
        if ((option == one && typed.has(other)) || (option == other && typed.has(one))) return true;
    }
    if (option == &Options::aux_basis && typed.has(&Options::fit)) return true;
    if (typed.has(&Options::solvent) && is_one_of({&Options::epsilon, &Options::smd_descriptors})) return true;
    if (typed.has(&Options::solvent) && !typed.continuum() &&
        is_one_of({&Options::solvent_model, &Options::cavity, &Options::cavity_radii}))
        return true;
    if (typed.has(&Options::solvent_model) &&
        option == (typed.uses_smd() ? OptionId(&Options::cavity) : OptionId(&Options::smd_descriptors)))
        return true;
    if (option == &Options::restricted && typed.mixed_guess) return true;
    return typed.has(option) || (option == &Options::unrestricted && typed.method == "rohf");
}

Options joined(Options typed, const Options& of_file) {
    for (const Option& option : option_table()) {
        if (of_file.has(option.id)) option.copy(of_file, typed);
    }
    return typed;
}

Options with_file(const Options& typed, InputJob& job) {
    Options& of_file = job.options;
    std::erase_if(of_file.given, [&](OptionId option) { return is_overridden(option, typed); });
    for (const auto& [option, fault] : job.unread_options) {
        if (of_file.has(option)) throw InputError(fault);
    }
    const Options all = joined(typed, of_file);
    std::erase_if(of_file.given, [&](OptionId id) {
        const Option& option = option_of(id);
        const bool constrains = id == &Options::freeze || id == &Options::scan;
        if (option.need.is_met(all) || (constrains && all.tasks.moves_atoms() && !typed.has(&Options::tasks)))
            return false;
        job.notes.push_back(fmt::format("this task has no use for the file's {} {}", option.name,
                                        in_quotes(option.is_flag() ? "" : option.text(of_file))));
        return true;
    });
    return joined(typed, of_file);
}

/// A 3c method brings its basis. Where the command line names it, it overrides the file's basis too.
void add_composite_basis(const Options& typed, Options& options, InputJob& job) {
    const CompositeMethod* composite = find_composite(options.method);
    if (composite == nullptr) return;
    if (typed.has(&Options::method) && !typed.has(&Options::basis)) {
        if (options.has(&Options::basis) || (job.gaussian && (!job.gaussian->gen.empty() || job.gaussian->taken.basis)))
            job.notes.push_back(
                fmt::format("{} brings {}, in place of the file's basis", composite->name, composite->basis));
        options.set(&Options::basis, std::string(composite->basis));
    } else if (!options.has(&Options::basis) || options.basis.empty()) {
        options.basis = composite->basis;
    }
    if (!job.fragments.empty() || job.molecule.has_ghosts()) {
        job.warnings.push_back(
            fmt::format("{} was fitted to make up for its basis set's superposition error, so a counterpoise "
                        "correction counts that twice",
                        composite->name));
    }
}

void refuse_idle_options(const Options& options) {
    for (const Option& option : option_table()) {
        if (options.has(option.id) && !option.need.is_met(options))
            throw InputError(fmt::format("{} needs {}", option.name, option.need.what));
    }
    for (const auto& [one, other] : rivals()) {
        if (options.has(one) && options.has(other))
            throw InputError(fmt::format("{} contradicts {}", option_of(one).name, option_of(other).name));
    }
    if (options.hessian && options.scan) throw InputError("--hessian is of one geometry, which contradicts --scan");
    if (options.hessian && options.tasks.frequencies && !options.tasks.searches())
        throw InputError("--hessian contradicts --task frequencies, which computes it anew");
}

void refuse_contradictions(const Options& options) {
    if (options.method == "rohf" && (options.unrestricted || options.mixed_guess)) {
        throw InputError(fmt::format("{} contradicts --method rohf, where both spins share their orbitals",
                                     options.unrestricted ? "--unrestricted" : "--guess mix"));
    }
    if (options.restricted && options.mixed_guess) throw InputError("--guess mix contradicts --restricted");
    if (options.coulomb_double && options.precision == Precision::double_only) {
        throw InputError("--coulomb-double contradicts --precision double, where every term is in double precision");
    }
    if (options.coulomb_skip && options.coulomb_double && *options.coulomb_skip > *options.coulomb_double) {
        throw InputError("--coulomb-skip must not be above --coulomb-double");
    }
    if (options.device == DeviceChoice::cpu && options.eigensolver == EigensolverChoice::cusolver) {
        throw InputError("--eigensolver cusolver needs a GPU, which contradicts --device cpu");
    }
    if (options.device == DeviceChoice::cpu && options.reduction == ReductionChoice::nccl) {
        throw InputError("--reduction nccl needs a GPU, which contradicts --device cpu");
    }
    if (options.device == DeviceChoice::cpu && options.gpu_memory) {
        throw InputError("--gpu-memory needs a GPU, which contradicts --device cpu");
    }
    if (options.nccl_timeout && (options.device == DeviceChoice::cpu || options.reduction == ReductionChoice::mpi)) {
        throw InputError("--nccl-timeout contradicts --device cpu and --reduction mpi, which do without NCCL");
    }
}

const char* response_of(const Options& options) { return options.tasks.nmr ? "NMR shieldings" : "polarizability"; }

void refuse_misfits(const Options& options) {
    if (!options.fast) refuse_idle_details(options);  // else the basis decides
    if (options.fit == FitChoice::jk && options.exchange == ExchangeChoice::seminumerical)
        throw InputError("--exchange seminumerical contradicts --fit jk, which fits exact exchange: use --fit j");
    for (const OptionId option : {OptionId(&Options::mp2_basis), OptionId(&Options::all_electron)}) {
        if (options.has(option) && !options.correlates())
            throw InputError(fmt::format("{} needs --method ri-mp2 or a double hybrid", option_of(option).name));
    }
    if (options.method == "ri-mp2" && options.dispersion != DispersionChoice::none)
        throw InputError("--dispersion contradicts --method ri-mp2, whose correlation energy holds the dispersion");
    if (options.correlates() && options.tasks.need_gradient())
        throw InputError(fmt::format("--method {} has no gradient, so it supports only --task energy", options.method));
    if (options.correlates() && options.tasks.need_response())
        throw InputError(
            fmt::format("--method {} has no {}: use one without MP2", options.method, response_of(options)));
    if (options.tasks.nmr && options.fit == FitChoice::jk)
        throw InputError("--task nmr does not support --fit jk: use --fit j, or --fast");
}

void refuse_odd_surroundings(const Options& options, const InputJob& job) {
    const bool solvated = options.continuum().has_value(), smd = options.uses_smd();
    for (const OptionId option : std::initializer_list<OptionId>{&Options::solvent_model, &Options::cavity,
                                                                 &Options::cavity_radii, &Options::smd_descriptors}) {
        if (options.has(option) && !solvated)
            throw InputError(fmt::format("{} needs --solvent or --epsilon", option_of(option).name));
    }
    if (options.has(&Options::solvent) && !options.solvent && options.epsilon)
        throw InputError("--epsilon contradicts --solvent none");
    if (smd && options.has(&Options::cavity)) throw InputError("--cavity contradicts SMD, which has radii of its own");
    if (smd && !options.solvent && !options.smd_descriptors)
        throw InputError("SMD needs more than --epsilon: name a --solvent, or give --smd-descriptors");
    if (!smd && options.smd_descriptors) throw InputError("--smd-descriptors needs --solvent-model smd");
    const bool embedded = options.point_charges || !job.point_charges.empty();
    if (solvated && embedded)
        throw InputError("point charges in a solvent are not supported: the cavity would not hold them");
    if ((solvated || embedded) && !job.fragments.empty())
        throw InputError("Counterpoise is not supported in a solvent or among point charges: correct in vacuum");
    if (options.tasks.need_response() && !job.fragments.empty())
        throw InputError(fmt::format("Counterpoise corrects no {}: use a job of its own", response_of(options)));
    if (options.hessian_method == HessianMethod::analytic && !job.fragments.empty())
        throw InputError("--hessian-method analytic does not support Counterpoise");
    if (solvated && !options.wavelengths.empty())
        throw InputError(
            "--wavelengths is not supported in a solvent, which would follow light as it does a static field");
    if (embedded && options.tasks.irc)
        throw InputError("a reaction path is that of a free molecule, which has no point charges");
}

/// The errors of forces and of responses are of first order in the SCF's, and must stay well under a search's
/// thresholds.
void tighten(Options& options) {
    const Tasks& tasks = options.tasks;
    const bool only_searches =
        tasks.searches() && !tasks.frequencies && !tasks.irc && !tasks.need_response() && !options.hessian_every;
    double needed = only_searches ? convergence_for_searches : convergence_for_hessians;
    if (options.thresholds == Strictness::tight) needed = 1e-11;
    if (options.thresholds == Strictness::very_tight) {
        needed = 1e-12;
        if (!options.has(&Options::precision) && !options.coulomb_double) options.precision = Precision::double_only;
    }
    if (tasks.need_gradient() || tasks.need_response() || options.correlates())
        options.convergence = std::min(options.convergence, needed);
}

}  // namespace

Options resolve_options(const Options& typed, InputJob& job) {
    Options options = with_file(typed, job);
    add_composite_basis(typed, options, job);
    if (!job.missing_hydrogens.empty() && !options.allow_missing_hydrogens) {
        job.fault = job.missing_hydrogens + "; add them, or give --allow-missing-hydrogens to compute it as it stands";
    } else if (!job.missing_hydrogens.empty()) {
        job.warnings.push_back(job.missing_hydrogens);
    }
    refuse_idle_options(options);
    refuse_contradictions(options);
    refuse_misfits(options);
    refuse_odd_surroundings(options, job);
    tighten(options);
    options.included = job.options.included;
    options.echo = {job.title, job.id, job.returns_hessian};
    return options;
}

}  // namespace hayate
