#include "app/options.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <functional>
#include <ostream>
#include <vector>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace hayate {
namespace {

using Names = std::vector<std::string>;

/// A value from the command line, with the option that it followed.
struct Argument {
    std::string option, text;

    [[nodiscard]] InputError error(std::string_view expected, std::string_view hint = "") const {
        return InputError(fmt::format("{} takes {}, not {}{}", option, expected, in_quotes(text), hint));
    }

    [[nodiscard]] InputError unsupported() const {
        return InputError(fmt::format("{} {} is not supported yet", option, text));
    }

    [[nodiscard]] int integer() const {
        const std::optional<int> value = parse_integer(text);
        if (!value) throw error("a whole number");
        return *value;
    }

    [[nodiscard]] int positive_integer() const {
        if (integer() < 1) throw error("a whole number of at least 1");
        return integer();
    }

    [[nodiscard]] double real_between(double least, double most) const {
        const std::optional<double> value = parse_real(text);
        if (!value || *value < least || *value > most)
            throw error(fmt::format("a number from {:g} to {:g}", least, most));
        return *value;
    }

    /// A number and a unit: MB, GB and TB are powers of 1000, and MiB, GiB and TiB, or SLURM's M, G and T, of 1024.
    [[nodiscard]] double bytes() const {
        const std::string lower = lower_case(text);
        const std::size_t unit = std::min(lower.find_first_of("mgt"), lower.size());
        const std::optional<double> number = parse_real(trim(std::string_view(lower).substr(0, unit)));
        const std::string rest = unit < lower.size() ? lower.substr(unit + 1) : "no unit";
        if (number && (rest.empty() || rest == "b" || rest == "ib")) {
            const auto power = double(2 + std::string_view("mgt").find(lower[unit]));
            const double size = *number * std::pow(rest == "b" ? 1000 : 1024, power);
            if (size >= 1e6 && size <= 1e15) return size;
        }
        throw error("a size from 1MB to 1000TB, such as 8GB");
    }

    /// The value's place among `names`. Those in `later` are known, and refused.
    std::size_t one_of(const Names& names, const Names& later = {}) const {
        const std::string lower = lower_case(text);
        const auto found = std::ranges::find(names, lower);
        if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
        if (std::ranges::count(later, lower) > 0) throw unsupported();
        std::string listed = names.front();
        for (std::size_t i = 1; i < names.size(); ++i) listed += (i + 1 < names.size() ? ", " : " or ") + names[i];
        throw error(listed, suggestion(text, names));
    }
};

/// CLI11 splits the line and writes the help. The values are read here, so that all faults are worded alike.
class CommandLine {
public:
    using Reader = std::function<void(const Argument&)>;

    CommandLine(const std::string& description, const std::string& footer) : app_(description, "hayate") {
        app_.allow_extras();
        app_.footer(footer);
        app_.get_formatter()->column_width(28);
        app_.set_help_flag("-h,--help", "print this page");
        app_.set_version_flag("--version", "hayate " HAYATE_VERSION, "print the version");
        app_.add_option("INPUT", input_, "the geometry: an XYZ file, in angstrom")->type_name("");
    }

    /// The heading of the options that follow. Those under an empty one are left out of the help.
    void group(const std::string& heading) { app_.option_defaults()->group(heading); }

    void value(const std::string& name, const std::string& placeholder, const std::string& help, Reader read) {
        const auto read_once = [name, read = std::move(read)](const CLI::results_t& values) {
            if (values.size() > 1) throw InputError(name + " is given more than once");
            const std::string text(trim(values.front()));
            if (text.empty()) throw InputError(name + " needs a value");
            read({name, text});
            return true;
        };
        // With the value optional, CLI11 does not take the next option for it.
        app_.add_option(name, read_once, help)->option_text(placeholder)->type_size(0, 1)->take_all();
        names_.push_back(name);
    }

    void flag(const std::string& name, const std::string& help, std::function<void()> set) {
        const auto set_once = [name, set = std::move(set)](std::int64_t count) {
            if (count > 1) throw InputError(name + " is given more than once");
            set();
        };
        app_.add_flag_function(name, set_once, help)->disable_flag_override();
        names_.push_back(name);
    }

    /// Calls the readers and returns the input file, if any, or nothing after writing the help or the version.
    std::optional<std::string> parse(int argc, const char* const* argv, std::ostream& out) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& request) {
            app_.exit(request, out);
            return std::nullopt;
        } catch (const CLI::ParseError& fault) {
            throw InputError(fault.what());
        }
        refuse_extras();
        return input_;
    }

    /// The options that were on the line.
    [[nodiscard]] Names given() const {
        Names given = names_;
        std::erase_if(given, [this](const std::string& name) { return app_.count(name) == 0; });
        return given;
    }

private:
    void refuse_extras() const {
        Names extras = app_.remaining();
        std::erase(extras, "--");
        // An unknown option comes first, because its value has been taken for a file.
        for (const std::string& extra : extras) {
            if (!extra.starts_with('-')) continue;
            const std::string name = extra.substr(0, extra.find('='));
            throw InputError(fmt::format("unknown option {}{}", in_quotes(name), suggestion(name, names_)));
        }
        if (!extras.empty()) {
            throw InputError(
                fmt::format("expected one input file, found {} and {}", in_quotes(input_), in_quotes(extras.front())));
        }
    }

    CLI::App app_;
    Names names_ = {"--help", "--version"};
    std::string input_;
};

void add_model_options(CommandLine& line, Options& options) {
    line.group("What to compute");
    line.value("--method", "NAME", "pbe (default), another of the names below, or Libxc names joined by +",
               [&](const Argument& value) { options.method = lower_case(value.text); });
    line.value("--basis", "NAME|FILE", "def2-svp (default), another bundled set, or a Gaussian or NWChem file",
               [&](const Argument& value) { options.basis = value.text; });
    const auto set_form = [&options](AngularForm form) {
        return [&options, form] {
            if (options.angular_form != AngularForm::by_family) throw InputError("--cartesian contradicts --spherical");
            options.angular_form = form;
        };
    };
    line.flag("--cartesian", "make all shells Cartesian (default: only the d shells of 3-21G and 6-31G)",
              set_form(AngularForm::cartesian));
    line.flag("--spherical", "make all shells spherical", set_form(AngularForm::spherical));
    line.value("--charge", "N", "the molecule's charge (default: the file's, else 0)",
               [&](const Argument& value) { options.charge = value.integer(); });
    line.value("--multiplicity", "N", "2S+1 (default: the file's, else 1); over 1 is unrestricted, except with rohf",
               [&](const Argument& value) { options.multiplicity = value.positive_integer(); });
    line.flag("--unrestricted", "give each spin its own orbitals, even in a singlet",
              [&] { options.unrestricted = true; });
    line.value("--grid", "NAME|R,A",
               "fine (default), coarse, ultrafine (default for meta-GGAs), or R radial by A Lebedev points",
               [&](const Argument& value) { options.grid = lower_case(value.text); });
}

void add_convergence_options(CommandLine& line, Options& options) {
    line.group("Convergence");
    line.value("--convergence", "X", "the energy change that ends the SCF, in hartree (default 1e-8)",
               [&](const Argument& value) { options.convergence = value.real_between(1e-13, 1e-2); });
    line.value("--max-cycles", "N", "give up after this many cycles (default 100)",
               [&](const Argument& value) { options.max_cycles = value.positive_integer(); });
    line.value("--guess", "NAME", "atoms (default), or mix to break the spin symmetry, which implies --unrestricted",
               [&](const Argument& value) { options.mixed_guess = value.one_of({"atoms", "mix"}) == 1; });
    line.flag("--stability", "check that the solution is a minimum, and go downhill if it is not",
              [&] { options.stability = true; });
    line.value("--overlap-cut", "X", "drop overlap eigenvalues under this (default 1e-6)",
               [&](const Argument& value) { options.overlap_cut = value.real_between(1e-12, 1e-2); });
}

template <class Choice>
CommandLine::Reader choose(Choice& choice, const std::vector<std::pair<std::string, Choice>>& named) {
    return [&choice, named](const Argument& value) {
        Names names;
        for (const auto& entry : named) names.push_back(entry.first);
        choice = named[value.one_of(names)].second;
    };
}

void add_machine_options(CommandLine& line, Options& options) {
    line.group("Where and how");
    line.value("--device", "NAME", "auto (default), cpu or gpu",
               choose(options.device,
                      {{"auto", DeviceChoice::automatic}, {"cpu", DeviceChoice::cpu}, {"gpu", DeviceChoice::gpu}}));
    line.value("--precision", "NAME", "mixed (default) or double",
               choose(options.precision, {{"mixed", Precision::mixed}, {"double", Precision::double_only}}));
    line.value(
        "--coulomb", "NAME", "auto (default), direct, or fmm for fast multipoles",
        choose(options.coulomb,
               {{"auto", CoulombChoice::automatic}, {"direct", CoulombChoice::direct}, {"fmm", CoulombChoice::fmm}}));
    line.value("--gpu-memory", "SIZE", "a cap for each rank, such as 8GB (default: what is free on the card)",
               [&](const Argument& value) { options.gpu_memory = value.bytes(); });
    line.value("--eigensolver", "NAME", "auto (default), scalapack, cusolver or lapack",
               choose(options.eigensolver, {{"auto", EigensolverChoice::automatic},
                                            {"scalapack", EigensolverChoice::scalapack},
                                            {"cusolver", EigensolverChoice::cusolver},
                                            {"lapack", EigensolverChoice::lapack}}));
    line.value(
        "--reduction", "NAME", "how ranks sum their matrices: auto (default), nccl or mpi",
        choose(options.reduction,
               {{"auto", ReductionChoice::automatic}, {"nccl", ReductionChoice::nccl}, {"mpi", ReductionChoice::mpi}}));
    line.value("--nccl-timeout", "S", "the seconds that NCCL has for its first sum (default 30)",
               [&](const Argument& value) { options.nccl_timeout = value.real_between(1e-3, 3600); });
    line.flag("--self-test", "in place of a job, check each rank's device, the sums and ScaLAPACK",
              [&] { options.self_test = true; });
}

void add_result_options(CommandLine& line, Options& options) {
    line.group("Results");
    line.value("--json", "FILE", "write a QCSchema AtomicResult",
               [&](const Argument& value) { options.json = value.text; });
    line.flag("--benchmark", "after the SCF, time one whole Fock build", [&] { options.benchmark = true; });
}

void add_expert_options(CommandLine& line, Options& options) {
    line.group("For experts");
    line.flag("--model-potential", "split the XC potential into an analytic model and a remainder on the grid",
              [&] { options.model_potential = true; });
    line.value("--coulomb-skip", "X", "skip a density change's Coulomb and exchange terms whose bound is under X",
               [&](const Argument& value) { options.coulomb_skip = value.real_between(1e-20, 1e-8); });
    line.value("--coulomb-double", "X", "use double precision for those whose bound is over X",
               [&](const Argument& value) { options.coulomb_double = value.real_between(1e-20, 1); });
}

/// Options of features to come. A value that asks for what the program does anyway is accepted.
void add_reserved_options(CommandLine& line) {
    line.group("");
    const auto only = [&line](const std::string& name, const Names& accepted, const Names& later) {
        line.value(name, "NAME", "", [=](const Argument& value) { value.one_of(accepted, later); });
    };
    only("--fit", {"none"}, {"j", "jk"});
    only("--dispersion", {"none"}, {"d3bj", "d3zero", "d4"});
    line.value("--task", "NAME", "", [](const Argument& value) {
        if (value.text.find('+') != std::string::npos) throw value.unsupported();
        value.one_of({"energy"}, {"gradient", "optimize", "ts", "irc", "frequencies"});
    });
    for (const char* name :
         {"--aux-basis", "--mp2-basis", "--solvent", "--epsilon", "--solvent-model", "--point-charges", "--memory",
          "--checkpoint", "--restart", "--jsonl", "--molden", "--fchk", "--cube"}) {
        line.value(name, "VALUE", "",
                   [](const Argument& value) { throw InputError(value.option + " is not supported yet"); });
    }
    line.flag("--all-electron", "", [] { throw InputError("--all-electron is not supported yet"); });
}

void refuse_beside_self_test(const std::string& input, const Names& given) {
    if (!input.empty())
        throw InputError(fmt::format("--self-test takes no input file, but found {}", in_quotes(input)));
    const Names honoured{"--self-test", "--device", "--reduction", "--nccl-timeout", "--gpu-memory"};
    for (const std::string& name : given) {
        if (std::ranges::count(honoured, name) == 0) throw InputError(name + " does not apply to --self-test");
    }
}

void refuse_contradictions(const Options& options) {
    if (options.method == "rohf" && (options.unrestricted || options.mixed_guess)) {
        throw InputError(fmt::format("{} contradicts --method rohf, where both spins share their orbitals",
                                     options.unrestricted ? "--unrestricted" : "--guess mix"));
    }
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
    std::error_code missing;
    if (options.json && std::filesystem::equivalent(*options.json, options.input, missing)) {
        throw InputError(fmt::format("--json would overwrite the input file {}", options.input.string()));
    }
}

constexpr const char* description = "Hayate: Kohn-Sham DFT and Hartree-Fock in mixed precision, on GPUs and CPUs.\n";

constexpr const char* footer = R"(Examples:
  hayate water.xyz
  hayate caffeine.xyz --method blyp --basis '6-31g*' --json caffeine.json
  hayate o2.xyz --method b3lyp --multiplicity 3
  mpirun -n 2 hayate taxol.xyz --method pw91 --basis 6-31g
  srun --mpi=pmix hayate --self-test

Methods: hf, rohf; svwn, svwn5; pbe, pw91, blyp, bp86; tpss, r2scan, m06-l; b3lyp, b3lyp5, pbe0, tpssh, m06, m06-2x,
  mn15; cam-b3lyp, wb97x, hse06.
Bundled basis sets: STO-3G, 3-21G, the 6-31G and 6-311G families, (aug-)cc-pVDZ to QZ, and def2-SV(P) to QZVPPD.
Names ignore case. Threads follow OMP_NUM_THREADS.
Exit status: 0 converged, 2 bad input, 3 not converged, any other a failure of the machine.)";

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv, std::ostream& out) {
    Options options;
    CommandLine line(description, footer);
    add_model_options(line, options);
    add_convergence_options(line, options);
    add_machine_options(line, options);
    add_result_options(line, options);
    add_expert_options(line, options);
    add_reserved_options(line);

    const std::optional<std::string> input = line.parse(argc, argv, out);
    if (!input) return std::nullopt;
    if (options.self_test) {
        refuse_beside_self_test(*input, line.given());
    } else if (input->empty()) {
        throw InputError("no input file: run 'hayate molecule.xyz', or 'hayate --help' for the options");
    }
    options.input = *input;
    refuse_contradictions(options);
    return options;
}

}  // namespace hayate
