#include "options/table.hpp"

#include <stdexcept>

#include "options/value_types.hpp"

namespace hayate {
namespace {

using namespace value_types;  // NOLINT(google-build-using-namespace)
using enum Affects;
using enum Source;

/// Null if an optional member has no value.
template <class T>
const T* value_in(const T& member) {
    return &member;
}

template <class T>
const T* value_in(const std::optional<T>& member) {
    return member ? &*member : nullptr;
}

template <class T, class Type>
Option option(const char* name, const char* placeholder, T Options::* member, const Type& type, Affects affects,
              Source source, const char* help, Need need = {}) {
    const auto read = [=](Options& options, const Argument& argument) { options.set(member, type.read(argument)); };
    const auto copy = [=](const Options& from, Options& to) {
        if constexpr (requires { &Type::check; }) {
            if (const auto* held = value_in(from.*member)) type.check(*held, name);
        }
        to.set(member, from.*member);
    };
    const auto value = [=](const Options& options) {
        const auto* held = value_in(options.*member);
        return held != nullptr ? type.show(*held) : OptionValue();
    };
    return {name, placeholder, help, member, affects, source, need, read, copy, value};
}

Option flag(const char* name, bool Options::* member, Affects affects, Source source, const char* help,
            Need need = {}) {
    return option(name, "", member, Flag(), affects, source, help, need);
}

constexpr Need moving_atoms{"--task optimize, ts or irc", [](const Options& o) { return o.tasks.moves_atoms(); }};
constexpr Need files_to_name{"--task optimize, ts or irc, or else --cube or --spectra",
                             [](const Options& o) { return o.tasks.moves_atoms() || !o.cubes.empty() || o.spectra; }};
constexpr Need a_search{"--task optimize or ts", [](const Options& o) { return o.tasks.searches(); }};
constexpr Need something_to_hold{
    "--task optimize or ts, or frequencies if it names atoms, and no irc", [](const Options& o) {
        const bool names_atoms = lower_case(o.freeze.value_or("")).find("atom") != std::string::npos;
        return (o.tasks.searches() || (o.tasks.frequencies && names_atoms)) && !o.tasks.irc;
    }};
constexpr Need a_minimisation_alone{"--task optimize, without frequencies",
                                    [](const Options& o) { return o.tasks.optimize && !o.tasks.frequencies; }};
constexpr Need a_path{"--task irc", [](const Options& o) { return o.tasks.irc; }};
constexpr Need vibrations{"--task frequencies", [](const Options& o) { return o.tasks.frequencies; }};
constexpr Need a_hessian{"--task frequencies, ts or irc, or else --compute-hessian",
                         [](const Options& o) { return o.needs_hessians(); }};
constexpr Need a_polarizability{"--task polarizability", [](const Options& o) { return o.tasks.polarizability; }};
constexpr Need shieldings{"--task nmr", [](const Options& o) { return o.tasks.nmr; }};
constexpr Need something_to_plot{"--task frequencies, raman or nmr",
                                 [](const Options& o) { return o.tasks.frequencies || o.tasks.nmr; }};
constexpr Need vibrational_spectra{"--spectra and --task frequencies or raman",
                                   [](const Options& o) { return o.spectra && o.tasks.frequencies; }};
constexpr Need nmr_spectra{"--spectra and --task nmr", [](const Options& o) { return o.spectra && o.tasks.nmr; }};
constexpr Need no_gradient{"--task energy, since it has no gradient",
                           [](const Options& o) { return !o.tasks.need_gradient() && !o.tasks.nmr; }};
constexpr Need a_cube{"--cube", [](const Options& o) { return !o.cubes.empty(); }};

std::vector<Option> model_options() {
    return {
        option("--task", "NAME", &Options::tasks, TaskList(), results, qcschema_too,
               "energy (default), gradient, optimize, ts, frequencies, irc, polarizability, raman, nmr; join by +"),
        option("--method", "NAME", &Options::method, Text(), energies, command_line,
               "pbe (default), another of the names below, or Libxc names joined by +"),
        option("--basis", "NAME|FILE", &Options::basis, Text(), energies, command_line,
               "def2-svp (default, but a 3c method brings its own), another bundled set, or a Gaussian or NWChem file"),
        flag("--cartesian", &Options::cartesian, energies, qcschema_too,
             "make all shells Cartesian (default: only the d shells of 3-21G and 6-31G)"),
        flag("--spherical", &Options::spherical, energies, command_line, "make all shells spherical"),
        option("--charge", "N", &Options::charge, Integer(), energies, command_line,
               "the molecule's charge (default: the file's, else 0)"),
        option("--multiplicity", "N", &Options::multiplicity, Count(), energies, command_line,
               "2S+1 (default: the file's, else 1); over 1 is unrestricted by default"),
        flag("--allow-missing-hydrogens", &Options::allow_missing_hydrogens, nothing, command_line,
             "compute a PDB or SDF file as it stands, although it lacks hydrogens"),
        flag("--unrestricted", &Options::unrestricted, energies, qcschema_too,
             "give each spin its own orbitals, even in a singlet"),
        flag("--restricted", &Options::restricted, energies, qcschema_too,
             "give both spins the same orbitals, even in an open shell"),
        option("--dispersion", "NAME", &Options::dispersion,
               OneOf<DispersionChoice>{{{"none", DispersionChoice::none},
                                        {"d3bj", DispersionChoice::d3bj},
                                        {"d3zero", DispersionChoice::d3zero},
                                        {"d4", DispersionChoice::d4}}},
               energies, qcschema_too, "none (default), d3bj, d3zero or d4"),
        option("--grid", "NAME|R,A", &Options::grid, LowerCaseText(), energies, qcschema_too,
               "fine (default), coarse, ultrafine (default for meta-GGAs), or R radial by A Lebedev points"),
        option("--vv10-grid", "NAME|R,A", &Options::vv10_grid, LowerCaseText(), energies, qcschema_too,
               "the grid of non-local correlation: coarse (default), or any other of --grid"),
        flag("--fast", &Options::fast, energies, qcschema_too,
             "take the fastest safe approximations for the method and the basis"),
        option("--exchange", "NAME", &Options::exchange,
               OneOf<ExchangeChoice>{
                   {{"analytic", ExchangeChoice::analytic}, {"seminumerical", ExchangeChoice::seminumerical}}},
               energies, qcschema_too, "exact exchange: analytic (default), or seminumerical, which suits large bases"),
        option("--exchange-grid", "NAME|R,A", &Options::exchange_grid, LowerCaseText(), energies, qcschema_too,
               "the grid of seminumerical exchange: by default medium or dense, by the method; or another of --grid"),
    };
}

std::vector<Option> fitting_options() {
    return {
        option("--fit", "NAME", &Options::fit,
               OneOf<FitChoice>{{{"none", FitChoice::none}, {"j", FitChoice::j}, {"jk", FitChoice::jk}}}, energies,
               qcschema_too, "none (default), j for the Coulomb term, or jk for exact exchange too"),
        option("--aux-basis", "NAME|FILE", &Options::aux_basis, Text(), energies, qcschema_too,
               "of --fit (default: the set that goes with the basis)"),
        option("--mp2-basis", "NAME|FILE", &Options::mp2_basis, Text(), results, qcschema_too,
               "the auxiliary basis of MP2 (default: the set that goes with the basis)"),
        flag("--all-electron", &Options::all_electron, results, qcschema_too, "correlate the core too"),
    };
}

std::vector<Option> surroundings_options() {
    return {
        option("--solvent", "NAME", &Options::solvent, SolventName(), energies, qcschema_too,
               "none (default), or one such as water, methanol, dmso, thf or toluene"),
        option("--epsilon", "X", &Options::epsilon, Between{1, 1e10}, energies, qcschema_too,
               "the solvent's dielectric constant"),
        option("--solvent-model", "NAME", &Options::solvent_model,
               OneOf<SolventModelChoice>{{{"cpcm", SolventModelChoice::cpcm},
                                          {"iefpcm", SolventModelChoice::iefpcm},
                                          {"smd", SolventModelChoice::smd},
                                          {"smd18", SolventModelChoice::smd18}}},
               energies, qcschema_too, "cpcm (default), iefpcm, smd, or smd18 for its radii of 2018"),
        option("--cavity", "NAME", &Options::cavity,
               OneOf<CavityRadii>{{{"bondi", CavityRadii::bondi}, {"uff", CavityRadii::uff}}}, energies, qcschema_too,
               "the radii of cpcm and iefpcm: bondi (default) or uff"),
        option("--cavity-radii", "LIST", &Options::cavity_radii, RadiusList(), energies, qcschema_too,
               "of some elements' or atoms' spheres, in angstrom, such as I=2.74,3=1.9"),
        option("--smd-descriptors", "LIST", &Options::smd_descriptors, DescriptorList(), energies, qcschema_too,
               "of a solvent of your own: n,alpha,beta,gamma,phi,psi"),
        option("--point-charges", "FILE", &Options::point_charges, Text(), energies, qcschema_too,
               "lines of x y z charge, in angstrom"),
    };
}

std::vector<Option> geometry_options() {
    return {
        option("--max-steps", "N", &Options::max_steps, Count(), nothing, qcschema_too,
               "give up an optimisation after this many gradients (default 3 for each atom, or 100)", moving_atoms),
        option("--freeze", "LIST", &Options::freeze, Text(), energies, qcschema_too,
               "such as 'atoms 1-4,7; bond 1 2; angle 1 2 3 104.5; dihedral 1 2 3 4'", something_to_hold),
        option("--scan", "WHAT", &Options::scan, Text(), energies, qcschema_too,
               "a relaxed scan, such as 'dihedral 1 2 3 4 0 180 13' (first, last, points) or 'bond 1 2 by 0.1 5'",
               a_minimisation_alone),
        option("--hessian", "FILE", &Options::hessian, Text(), nothing, command_line,
               "start from the Hessian in the JSON result of --task frequencies", moving_atoms),
        option("--compute-hessian", "WHEN", &Options::hessian_every, StepInterval(), nothing, qcschema_too,
               "first, or N for every Nth step of a search", a_search),
        option("--hessian-method", "NAME", &Options::hessian_method,
               OneOf<HessianMethod>{{{"auto", HessianMethod::automatic},
                                     {"analytic", HessianMethod::analytic},
                                     {"differences", HessianMethod::differences}}},
               nothing, qcschema_too, "auto (default: analytic where it exists), analytic, or differences of gradients",
               a_hessian),
        option("--thresholds", "NAME", &Options::thresholds,
               OneOf<Strictness>{{{"loose", Strictness::loose},
                                  {"normal", Strictness::normal},
                                  {"tight", Strictness::tight},
                                  {"verytight", Strictness::very_tight}}},
               results, qcschema_too, "of a search: normal (default), loose, tight or verytight", moving_atoms),
        option("--trust-radius", "X", &Options::trust_radius, Between{0.01, 2}, nothing, qcschema_too,
               "a search's longest step, in bohr or radians (default 1, or 0.3 for ts)", moving_atoms),
        flag("--keep-symmetry", &Options::keep_symmetry, results, qcschema_too,
             "let a minimisation end on a saddle point that its start's symmetry protects", moving_atoms),
        option("--irc-direction", "NAME", &Options::irc_direction,
               OneOf<PathDirection>{{{"both", PathDirection::both},
                                     {"backward", PathDirection::backward},
                                     {"forward", PathDirection::forward}}},
               results, qcschema_too, "both (default), backward or forward", a_path),
        option("--irc-step", "X", &Options::irc_step, Between{0.01, 1}, results, qcschema_too,
               "in bohr times the root of a dalton (default 0.2)", a_path),
        option("--irc-points", "N", &Options::irc_points, Count(), results, qcschema_too,
               "at most, in each direction (default 100)", a_path),
        option("--prefix", "PATH", &Options::prefix, Text(), nothing, command_line,
               "of the files of geometries, cubes and spectra (default: the input's name)", files_to_name),
    };
}

std::vector<Option> thermochemistry_options() {
    return {
        option("--temperature", "T", &Options::temperature, Between{0.01, 1e5}, results, qcschema_too,
               "in kelvin (default 298.15)", vibrations),
        option("--pressure", "P", &Options::pressure, Between{1e-15, 1e6}, results, qcschema_too,
               "in atmospheres (default 1)", vibrations),
        option("--standard-state", "NAME", &Options::one_molar, OneOf<bool>{{{"1atm", false}, {"1m", true}}}, results,
               qcschema_too, "1atm (default) or 1M", vibrations),
        flag("--quasi-harmonic", &Options::quasi_harmonic, results, qcschema_too,
             "give soft modes the entropy of free rotors, after Grimme", vibrations),
        option("--frequency-floor", "X", &Options::frequency_floor, Between{0, 500}, results, qcschema_too,
               "softer modes get the entropy of one at X cm-1 (default 35; 0 for none)", vibrations),
        option("--symmetry-number", "N", &Options::symmetry_number, Count(), results, qcschema_too,
               "of the rotations (default: found from the geometry)", vibrations),
    };
}

std::vector<Option> spectrum_options() {
    return {
        option("--wavelengths", "LIST", &Options::wavelengths, ListBetween{{10, 1e9}}, results, qcschema_too,
               "in nm, such as 589,1064: the polarizability at these too", a_polarizability),
        option("--nmr-reference", "FILE", &Options::nmr_reference, Text(), results, command_line,
               "give shifts against the JSON result of --task nmr for a compound such as TMS", shieldings),
        flag("--spectra", &Options::spectra, results, command_line,
             "write broadened IR, Raman and NMR spectra as CSV and SVG", something_to_plot),
        option("--line-width", "X", &Options::line_width, Between{0.1, 1000}, results, command_line,
               "of IR and Raman bands at half height, in cm-1 (default 10)", vibrational_spectra),
        option("--nmr-line-width", "X", &Options::nmr_line_width, Between{0.001, 100}, results, command_line,
               "of NMR signals at half height, in ppm (default 0.02 for protons, else 0.5)", nmr_spectra),
    };
}

std::vector<Option> convergence_options() {
    return {
        option("--convergence", "X", &Options::convergence, Between{1e-13, 1e-2}, energies, qcschema_too,
               "the energy change that ends the SCF, in hartree (default 1e-8; derivatives tighten it)"),
        option("--max-cycles", "N", &Options::max_cycles, Count(), nothing, qcschema_too,
               "give up after this many cycles (default 100)"),
        option("--guess", "NAME", &Options::mixed_guess, OneOf<bool>{{{"atoms", false}, {"mix", true}}}, energies,
               qcschema_too, "atoms (default), or mix to break the spin symmetry, which implies --unrestricted"),
        flag("--stability", &Options::stability, energies, qcschema_too,
             "check that the solution is a minimum, even for a closed shell that gives no cause"),
        flag("--no-stability", &Options::no_stability, energies, qcschema_too,
             "keep the solution that the SCF finds, even if it is a saddle point"),
        option("--overlap-cut", "X", &Options::overlap_cut, Between{1e-12, 1e-2}, energies, qcschema_too,
               "drop overlap eigenvalues under this (default 1e-6)"),
    };
}

std::vector<Option> machine_options() {
    return {
        option("--device", "NAME", &Options::device,
               OneOf<DeviceChoice>{
                   {{"auto", DeviceChoice::automatic}, {"cpu", DeviceChoice::cpu}, {"gpu", DeviceChoice::gpu}}},
               nothing, command_line, "auto (default), cpu or gpu"),
        option("--precision", "NAME", &Options::precision,
               OneOf<Precision>{{{"mixed", Precision::mixed}, {"double", Precision::double_only}}}, energies,
               qcschema_too, "mixed (default) or double"),
        option(
            "--coulomb", "NAME", &Options::coulomb,
            OneOf<CoulombChoice>{
                {{"auto", CoulombChoice::automatic}, {"direct", CoulombChoice::direct}, {"fmm", CoulombChoice::fmm}}},
            nothing, qcschema_too, "auto (default), direct, or fmm for fast multipoles"),
        option("--density-solver", "NAME", &Options::density_solver,
               OneOf<DensitySolverChoice>{{{"auto", DensitySolverChoice::automatic},
                                           {"diagonalisation", DensitySolverChoice::diagonalisation},
                                           {"dense", DensitySolverChoice::dense},
                                           {"sparse", DensitySolverChoice::sparse}}},
               results, qcschema_too, "auto (default), diagonalisation, or purification of dense or sparse matrices"),
        option("--memory", "SIZE", &Options::memory, Bytes(), nothing, command_line,
               "a cap for each rank on the host (default: its share of the cgroup or the machine)"),
        option("--gpu-memory", "SIZE", &Options::gpu_memory, Bytes(), nothing, command_line,
               "a cap for each rank, such as 8GB (default: what is free on the card)"),
        option("--eigensolver", "NAME", &Options::eigensolver,
               OneOf<EigensolverChoice>{{{"auto", EigensolverChoice::automatic},
                                         {"scalapack", EigensolverChoice::scalapack},
                                         {"cusolver", EigensolverChoice::cusolver},
                                         {"lapack", EigensolverChoice::lapack}}},
               nothing, command_line, "auto (default), scalapack, cusolver or lapack"),
        option(
            "--reduction", "NAME", &Options::reduction,
            OneOf<ReductionChoice>{
                {{"auto", ReductionChoice::automatic}, {"nccl", ReductionChoice::nccl}, {"mpi", ReductionChoice::mpi}}},
            nothing, command_line, "how ranks sum their matrices: auto (default), nccl or mpi"),
        option("--nccl-timeout", "S", &Options::nccl_timeout, Between{1e-3, 3600}, nothing, command_line,
               "the seconds that NCCL has for its first sum (default 30)"),
        flag("--dry-run", &Options::dry_run, nothing, command_line,
             "check the input and print the plan of the memory, but compute nothing"),
        flag("--serve", &Options::serve, nothing, command_line,
             "answer each QCSchema input on a line of standard input with a line of standard output"),
        flag("--self-test", &Options::self_test, nothing, command_line,
             "in place of a job, check each rank's device, the sums and ScaLAPACK"),
    };
}

std::vector<Option> stop_options() {
    return {
        option("--checkpoint", "FILE", &Options::checkpoint, Text(), nothing, command_line,
               "keep the orbitals and every finished step in an HDF5 file"),
        option("--checkpoint-interval", "TIME", &Options::checkpoint_interval, Duration(), nothing, command_line,
               "the least time between two saves (default none with --checkpoint, and 1min without)"),
        option("--restart", "FILE", &Options::restart, Text(), nothing, command_line,
               "go on from a checkpoint, or take another job's orbitals as the guess"),
        option("--time-limit", "TIME", &Options::time_limit, Duration(), nothing, command_line,
               "stop with a checkpoint after so long, such as 90s, 45min, 12h or 1-12:00:00"),
        option("--rank-timeout", "TIME", &Options::rank_timeout, Duration(), nothing, command_line,
               "end the job if a rank has waited so long for the others (default 30min)"),
    };
}

std::vector<Option> result_options() {
    return {
        option("--json", "FILE", &Options::json, Text(), nothing, command_line, "write a QCSchema AtomicResult"),
        option("--jsonl", "FILE", &Options::jsonl, Text(), nothing, command_line,
               "add a line with that for each job, and skip the jobs that have one"),
        option("--molden", "FILE", &Options::molden, Text(), results, command_line,
               "write the orbitals, and any vibrations, for Molden"),
        option("--fchk", "FILE", &Options::fchk, Text(), results, command_line, "write a formatted checkpoint"),
        option("--cube", "LIST", &Options::cubes, CubeList(), results, command_line,
               "write cubes, such as density,spin,esp,homo-1,lumo,12"),
        option("--cube-spacing", "X", &Options::cube_spacing, Between{0.001, 10}, results, command_line,
               "in angstrom (default 0.15, or wider for at most five million points)", a_cube),
        option("--cube-margin", "X", &Options::cube_margin, Between{0, 100}, results, command_line,
               "around the atoms, in angstrom (default 3)", a_cube),
        option("--populations", "NAME", &Options::populations, OneOf<bool>{{{"all", true}, {"none", false}}}, results,
               qcschema_too, "charges and bond orders: all (default) or none"),
        flag("--benchmark", &Options::benchmark, results, command_line, "after the SCF, time one whole Fock build"),
    };
}

std::vector<Option> expert_options() {
    return {
        flag("--model-potential", &Options::model_potential, energies, qcschema_too,
             "split the XC potential into an analytic model and a remainder on the grid", no_gradient),
        option("--coulomb-skip", "X", &Options::coulomb_skip, Between{1e-20, 1e-8}, energies, qcschema_too,
               "skip a density change's Coulomb and exchange terms whose bound is under X"),
        option("--coulomb-double", "X", &Options::coulomb_double, Between{1e-20, 1}, energies, qcschema_too,
               "use double precision for those whose bound is over X"),
    };
}

std::vector<Option> all_options() {
    std::vector<Option> all;
    const auto add = [&all](const char* heading, std::vector<Option> options) {
        for (Option& entry : options) all.emplace_back(std::move(entry)).heading = heading;
    };
    add("What to compute", model_options());
    add("Density fitting and RI-MP2", fitting_options());
    add("Solvent and embedding", surroundings_options());
    add("Moving the atoms", geometry_options());
    add("Thermochemistry", thermochemistry_options());
    add("Spectra", spectrum_options());
    add("Convergence", convergence_options());
    add("Where and how", machine_options());
    add("Stopping and going on", stop_options());
    add("Results", result_options());
    add("For experts", expert_options());
    return all;
}

}  // namespace

std::string Option::keyword() const {
    std::string key = name.substr(2);
    std::ranges::replace(key, '-', '_');
    return key;
}

std::string Option::text(const Options& options) const {
    const auto as_text = []<class T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
            return "";
        } else {
            return fmt::format("{}", held);
        }
    };
    return std::visit(as_text, value(options));
}

std::span<const Option> option_table() {
    static const std::vector<Option> table = all_options();
    return table;
}

const Option& option_of(OptionId id) {
    const std::span<const Option> table = option_table();
    const auto found = std::ranges::find(table, id, &Option::id);
    if (found == table.end()) throw std::logic_error("a member of Options has no entry in the table");
    return *found;
}

}  // namespace hayate
