#include "io/gaussian/gaussian_route.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "core/composite_methods.hpp"
#include "core/text.hpp"
#include "io/basis/basis_library.hpp"
#include "io/gaussian/route_syntax.hpp"
#include "options/method_spellings.hpp"

namespace hayate {
namespace {

using Act = std::function<void(const Keyword&)>;
using Meanings = std::vector<Meaning>;
using Geometry = Taken::Geometry;
using Condition = std::optional<double> Options::*;  ///< the temperature or the pressure

void unsupported(const Keyword& keyword) { throw keyword.error("is not supported"); }

void take_no_options(const Keyword& keyword) {
    if (!keyword.options.empty()) throw keyword.error("takes no options");
}

template <class T>
Act assigns(T& target, T value) {
    return [&target, value](const Keyword& keyword) {
        take_no_options(keyword);
        target = value;
    };
}

Act turns_on(bool& flag) { return assigns(flag, true); }

void interpret_options(const Keyword& keyword, const Meanings& meanings) {
    for (const Keyword& option : keyword.options) interpret(option, meanings);
}

bool looks_like_basis(const Keyword& keyword) {
    const std::string name = lower_case(keyword.name);
    const auto begins = [&](std::string_view start) { return name.starts_with(start); };
    return is_bundled_basis(keyword.text) ||
           std::ranges::any_of(split("sto- 3-21 4-31 6-21 6-31 cc- aug- def2 lanl sdd tzv svp qzv"), begins);
}

/// Overlay 6 is the population analysis, and option 33 of every overlay is its printing. The others print distances and
/// the basis, check for crowding, and turn symmetry off.
bool only_prints(std::string_view iop) {
    return iop.starts_with("6/") || iop.ends_with("/33") ||
           std::ranges::count(split("2/9 2/11 2/12 2/15 2/16 3/24 9/40"), iop) > 0;
}

class Interpreter {
public:
    explicit Interpreter(InputJob& job)
        : job_(job), options_(job.options), parts_(job.gaussian.value()), taken_(parts_.taken) {}

    Route read(std::span<const TextLine> lines) && {
        const Meanings meanings = keywords();
        for (const Keyword& keyword : split_route(lines)) {
            if (!read_model(keyword, meanings)) {
                interpret(keyword, meanings,
                          keyword.line.number == lines.front().number
                              ? ""
                              : "; if this is the title, a blank line must precede it");
            }
        }
        finish(lines.front());
        return std::move(route_);
    }

private:
    template <class T>
    void set(const Keyword& keyword, T Options::* option, const std::type_identity_t<T>& value) {
        if (options_.has(option) && options_.*option != value) throw keyword.error("contradicts an earlier keyword");
        options_.set(option, value);
    }

    template <class T>
    Act sets(T Options::* option, std::type_identity_t<T> value) {
        return [this, option, value = std::move(value)](const Keyword& keyword) {
            take_no_options(keyword);
            set(keyword, option, value);
        };
    }

    template <class T>
    Act sets_count(T Options::* option) {
        return [this, option](const Keyword& keyword) { set(keyword, option, keyword.integer(1, 1'000'000)); };
    }

    void set_method(const Keyword& keyword, const SpelledMethod& method) {
        if (method.dispersion != DispersionChoice::none) set(keyword, &Options::dispersion, method.dispersion);
        set(keyword, &Options::method, method.name);
        method.add_to(options_);
    }

    Act with_options(Meanings meanings, bool* flag = nullptr) {
        return [meanings = std::move(meanings), flag](const Keyword& keyword) {
            if (flag != nullptr) *flag = true;
            interpret_options(keyword, meanings);
        };
    }

    /// A method or a basis. The first may be unknown, and the second may be a file.
    bool read_model(const Keyword& keyword, const Meanings& meanings) {
        const bool follows_method = keyword.after_slash && std::exchange(after_method_, false);
        if (const std::optional<SpelledMethod> method = find_gaussian_method(keyword.text)) {
            set_method(keyword, *method);
            return after_method_ = true;
        }
        after_method_ = false;
        if (keyword.after_slash && lower_case(keyword.text) == "w06") return read_fitting_set(keyword);
        if (!looks_like_basis(keyword) && (!follows_method || find_meaning(keyword, meanings) != nullptr)) return false;
        if (keyword.after_slash && options_.has(&Options::basis)) return read_fitting_set(keyword);
        set(keyword, &Options::basis, keyword.text);
        return true;
    }

    bool read_fitting_set(const Keyword& keyword) {
        const std::string name = lower_case(keyword.text);
        if (name != "w06" && !name.ends_with("jfit") && !name.ends_with("jkfit"))
            throw keyword.error("is a fitting set that is not bundled: W06 is, and --fit j chooses one");
        set(keyword, &Options::fit, FitChoice::j);
        set(keyword, &Options::aux_basis, name == "w06" ? "def2-universal-jfit" : keyword.text);
        return true;
    }

    Meanings keywords() {
        const auto condition = [this](Condition option) {
            return [this, option](const Keyword& k) {
                std::ignore = k.real();
                conditions_.emplace_back(k, option);
            };
        };
        return {
            {"sp", take_no_options},
            {"optimization optimize opt fopt", with_options(opt_options(), &route_.optimises)},
            {"frequency frequencies freq", with_options(freq_options(), &frequencies_)},
            {"irc", with_options(irc_options(), &route_.follows_path)},
            {"forces", with_options({{"nostep", pass_}}, &forces_)},
            {"polar", with_options({{"analytic dipole", pass_}}, &polarizability_)},
            {"nmr", with_options({{"giao", take_no_options}, {"printeigenvectors", pass_}}, &nmr_)},
            {"temperature", condition(&Options::temperature)},
            {"pressure", condition(&Options::pressure)},
            {"counterpoise cp", [this](const Keyword& k) { route_.fragments = k.integer(2, 1000); }},
            {"integrals", with_options(grid_options())},
            {"grid", [this](const Keyword& k) { read_grid(k.value()); }},
            {"scf", with_options(scf_options())},
            {"scfcycles", sets_count(&Options::max_cycles)},  // these are the old spellings of options
            {"scfconvergence", [this](const Keyword& k) { read_convergence(k); }},
            {"scfqc qcscf", take_no_options},
            {"scfdm vshift", pass_},
            {"optcycles", sets_count(&Options::max_steps)},
            {"guess", with_options(guess_options())},
            {"stable", [this](const Keyword& k) { read_stable(k); }},
            {"empiricaldispersion em",
             [this](const Keyword& k) {
                 interpret(k.value(), Meanings{{"gd3", sets(&Options::dispersion, DispersionChoice::d3zero)},
                                               {"gd3bj", sets(&Options::dispersion, DispersionChoice::d3bj)}});
             }},
            {"units", with_options({{"angstroms", assigns(route_.in_bohr, false)},
                                    {"au bohrs", turns_on(route_.in_bohr)},
                                    {"degrees", assigns(route_.in_radians, false)},
                                    {"radians", turns_on(route_.in_radians)}})},
            {"geometry", with_options(geom_options())},
            {"gen", turns_on(route_.gen)},
            {"genecp",
             [this](const Keyword& k) {
                 take_no_options(k);
                 route_.gen = route_.pseudo = true;
             }},
            {"pseudo",
             [this](const Keyword& k) { interpret(k.value(), Meanings{{"read cards", turns_on(route_.pseudo)}}); }},
            {"chkbasis checkbasis readbasis rdbasis", turns_on(taken_.basis)},
            {"5d", assigns(parts_.spherical_d, std::optional(true))},
            {"6d", assigns(parts_.spherical_d, std::optional(false))},
            {"7f", assigns(parts_.spherical_f, std::optional(true))},
            {"10f", assigns(parts_.spherical_f, std::optional(false))},
            {"formcheck fcheck fchk", [this](const Keyword& k) { set(k, &Options::fchk, "Test.FChk"); }},
            {"iop", [this](const Keyword& k) { read_iops(k); }},
            {"population pop", [this](const Keyword& k) { read_population(k); }},
            {"density", with_options({{"current scf", pass_}})},
            {"p n t gfinput gfprint gfoldprint test maxdisk transformation fmm nofmm name archive "
             "nodensityfit genchk cphf noraman",
             pass_},
            {"scrf",
             [this](const Keyword& k) {
                 if (route_.scrf) throw k.error("is the second SCRF");
                 route_.scrf.emplace(k);
             }},
            {"charge", with_options({{"angstroms", assigns(route_.charges_in_bohr, std::optional(false))},
                                     {"bohrs", assigns(route_.charges_in_bohr, std::optional(true))}},
                                    &route_.point_charges)},
            {"nosymmetry symmetry", [this](const Keyword& k) { read_symmetry(k); }},
            {"densityfit denfit auto autofit fit",
             [](const Keyword& k) {
                 throw k.error(
                     "may ask for a fitting set that is not bundled: write /W06 after the basis, or use --fit j");
             }},
            {"output punch",
             [](const Keyword& k) { throw k.error("is not supported: --molden and --fchk write the orbitals"); }},
            {"scan scale td tda cis oniom field volume prop popt ircmax extrabasis massage restart sparse "
             "external",
             unsupported},
        };
    }

    Meanings opt_options() {
        const auto all = [this](const Keyword& k) {
            take_no_options(k);
            hessian_every_ = 1;
            frequencies_ = true;
        };
        return {
            {"ts", turns_on(saddle_)},
            {"saddle", [this](const Keyword& k) { saddle_ = k.integer(0, 1) == 1; }},
            {"modredundant addredundant", turns_on(route_.mod_redundant)},
            {"calcfc", turns_on(first_hessian_)},
            {"calcall", all},
            {"recalcfc", [this](const Keyword& k) { hessian_every_ = k.integer(1, 1'000'000); }},
            {"readfc rcfc readcartesianfc", turns_on(taken_.hessian)},
            {"noeigentest", take_no_options},  // no search ends for its Hessian's eigenvalues
            {"loose", sets(&Options::thresholds, Strictness::loose)},
            {"tight", sets(&Options::thresholds, Strictness::tight)},
            {"verytight vtight", sets(&Options::thresholds, Strictness::very_tight)},
            {"maxstep", [this](const Keyword& k) { set(k, &Options::trust_radius, k.integer(1, 200) / 100.0); }},
            {"maxcycles", sets_count(&Options::max_steps)},
            {"restart", [this](const Keyword& k) { restart(k); }},
            {"redundant cartesian gdiis gediis rfo newton ef eigenfollow eigentest notrustupdate trustupdate nomicro "
             "nolinear nofreeze noraman expert small large",
             pass_},
            {"zmatrix qst2 qst3 readfreeze readoptimize conical path", unsupported},
        };
    }

    Meanings freq_options() {
        return {{"noraman", take_no_options},
                {"restart", [this](const Keyword& k) { restart(k); }},
                {"raman", turns_on(raman_)},
                {"numerical", sets(&Options::hessian_method, HessianMethod::differences)},
                {"analytic hpmodes intmodes internalmodes savenormalmodes savenm printderivatives", pass_},
                {"vcd roa anharmonic readisotopes readfc hinderedrotor projected", unsupported}};
    }

    Meanings irc_options() {
        const auto step = [this](const Keyword& k) {
            set(k, &Options::irc_step, std::abs(k.integer(-100, 100)) / 100.0);
        };
        return {{"forward", sets(&Options::irc_direction, PathDirection::forward)},
                {"reverse", sets(&Options::irc_direction, PathDirection::backward)},
                {"maxpoints", sets_count(&Options::irc_points)},
                {"stepsize", step},
                {"calcfc", take_no_options},
                {"rcfc readfc readcartesianfc", turns_on(taken_.hessian)},
                {"restart", [this](const Keyword& k) { restart(k); }},
                {"calcall recalc recorrect maxcycles lqa hpc eulerpc euler gs2 dvv massweighted mw tight verytight "
                 "report nogradstop",
                 pass_},
                {"phase downhill cartesian", unsupported}};
    }

    /// Gaussian's figure is for the density. The energy's threshold takes it, but is never loosened.
    void read_convergence(const Keyword& keyword) {
        constexpr std::array thresholds{1e-8, 1e-9, 1e-10, 1e-11, 1e-12};
        set(keyword, &Options::convergence, thresholds.at(std::clamp(keyword.integer(1, 20), 8, 12) - 8));
    }

    Meanings scf_options() {
        return {{"maxcycles", sets_count(&Options::max_cycles)},
                {"convergence", [this](const Keyword& k) { read_convergence(k); }},
                {"verytight", sets(&Options::convergence, 1e-10)},
                {"tight xqc qc yqc", take_no_options},  // the defaults
                {"restart", turns_on(taken_.guess)},
                {"maxconventionalcycles novaracc varacc noincfock incfock fermi nofermi vshift damp nodamp ndamp diis "
                 "nodiis "
                 "cdiis direct incore noincore conventional nosymmetry symmetry intrep save nosave sleazy sp maxrot",
                 pass_}};
    }

    Meanings guess_options() {
        return {{"read checkpoint", turns_on(taken_.guess)},
                {"tcheck", turns_on(taken_.guess_if_any)},
                {"mix", sets(&Options::mixed_guess, true)},
                {"harris huckel core indo am1 nosymmetry save print", pass_},
                {"alter permute only fragment cards always local", unsupported}};
    }

    Meanings geom_options() {
        return {{"checkpoint", assigns(taken_.geometry, Geometry::positions)},
                {"allcheckpoint", assigns(taken_.geometry, Geometry::with_charge)},
                {"connectivity", turns_on(route_.connectivity)},
                {"modredundant", turns_on(route_.mod_redundant)},
                {"newdefinition newredundant", assigns(taken_.constraints, false)},
                {"nocrowd crowd nodistance distance noangle angle nodihedral dihedral printinputorient notest", pass_}};
    }

    Meanings grid_options() {
        return {{"grid", [this](const Keyword& k) { read_grid(k.value()); }},
                {"ultrafinegrid", sets(&Options::grid, "ultrafine")},
                {"finegrid", sets(&Options::grid, "fine")},
                {"superfinegrid", sets(&Options::grid, "175,974")},
                {"sg1grid", sets(&Options::grid, "coarse")},
                {"coarsegrid", sets(&Options::grid, "35,110")},
                {"acc2e noxctest nobasistransform", pass_}};
    }

    /// A name, or the radial points and then three digits for the angular ones.
    void read_grid(const Keyword& value) {
        const int code = parse_integer(value.name).value_or(0);
        if (code < 1000) return interpret(value, grid_options());
        set(value, &Options::grid, fmt::format("{},{}", code / 1000, code % 1000));
    }

    void read_stable(const Keyword& keyword) {
        set(keyword, &Options::stability, true);
        interpret_options(keyword, {{"opt repopt", turns_on(goes_down_)},
                                    {"rrhf internal", turns_on(keeps_spins_)},
                                    {"noopt ruhf rext", take_no_options}});
    }

    void read_iops(const Keyword& keyword) {
        if (keyword.options.empty()) throw keyword.error("needs its options in brackets");
        for (const Keyword& iop : keyword.options) {
            if (!only_prints(iop.name)) throw iop.error("may change the result, and is not supported");
            pass_(iop);
        }
    }

    void read_population(const Keyword& keyword) {
        const Meanings known{{"none minimal regular full orbitals always hirshfeld mulliken", pass_}};
        for (const Keyword& option : keyword.options) {
            if (find_meaning(option, known) == nullptr)
                job_.warnings.push_back(
                    fmt::format("{} is passed over: Hayate has no such analysis", in_quotes(option.whole())));
        }
        pass_(keyword);
    }

    void read_symmetry(const Keyword& keyword) {
        const auto is_none = [](const Keyword& option) { return lower_case(option.name) == "none"; };
        keeps_frame_ |= lower_case(keyword.name).starts_with("no") || std::ranges::any_of(keyword.options, is_none);
        pass_(keyword);
    }

    void restart(const Keyword& keyword) {
        take_no_options(keyword);
        restarts_ = true;
    }

    void add_tasks(const TextLine& line) {
        if (route_.optimises && route_.follows_path) throw line.error("Opt and IRC need a job each: use --Link1--");
        options_.set(&Options::tasks, {.gradient = forces_ && !route_.optimises,
                                       .optimize = route_.optimises && !saddle_,
                                       .ts = route_.optimises && saddle_,
                                       .frequencies = frequencies_,
                                       .irc = route_.follows_path,
                                       .polarizability = polarizability_,
                                       .raman = raman_,
                                       .nmr = nmr_});
        if (hessian_every_ > 0 || first_hessian_) options_.set(&Options::hessian_every, hessian_every_);
        for (const auto& [keyword, option] : conditions_)
            frequencies_ ? set(keyword, option, keyword.real()) : pass_(keyword);
    }

    void finish(const TextLine& line) {
        add_tasks(line);
        if (restarts_) {
            taken_.geometry = Geometry::first_with_charge;
            taken_.guess = true;
        }
        if (int(options_.has(&Options::basis)) + int(route_.gen) + int(taken_.basis) > 1)
            throw line.error("the route names two basis sets");
        if (!options_.has(&Options::method)) options_.set(&Options::method, "hf");
        if (!options_.has(&Options::basis) && !route_.gen && !taken_.basis &&
            find_composite(options_.method) == nullptr)
            options_.set(&Options::basis, "sto-3g");
        if (goes_down_ && !keeps_spins_ && !options_.has(&Options::unrestricted)) {
            std::erase(options_.given, OptionId(&Options::restricted));
            options_.set(&Options::unrestricted, true);
        }
        if (route_.point_charges && !keeps_frame_)
            throw line.error("Charge needs NoSymm: without it, the charges lie in Gaussian's standard orientation");
        if (options_.has(&Options::mixed_guess) && options_.has(&Options::restricted))
            throw line.error("Guess=Mix contradicts a restricted method");
    }

    InputJob& job_;
    Options& options_;
    GaussianParts& parts_;
    Taken& taken_;
    Route route_;
    const Act pass_ = [this](const Keyword& keyword) { route_.passed_over.push_back(keyword.whole()); };
    bool after_method_ = false, forces_ = false, frequencies_ = false, saddle_ = false, restarts_ = false;
    bool first_hessian_ = false, goes_down_ = false, keeps_spins_ = false, keeps_frame_ = false;
    bool polarizability_ = false, raman_ = false, nmr_ = false;
    int hessian_every_ = 0;
    std::vector<std::pair<Keyword, Condition>> conditions_;  ///< which only frequencies use
};

}  // namespace

Route read_route(std::span<const TextLine> lines, InputJob& job) { return Interpreter(job).read(lines); }

}  // namespace hayate
