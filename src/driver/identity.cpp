// Users' files hold these identities, so the text of an existing job must never change. An option therefore counts
// only where it is not at its default, and by its name and value. A new one needs no line here, unless it names a file
// whose contents should count.
#include "driver/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/digest.hpp"
#include "core/text.hpp"
#include "driver/model.hpp"
#include "options/table.hpp"

namespace hayate {
namespace {

/// Hands out options' values, and remembers which ones it has not been asked for.
class OptionReader {
public:
    explicit OptionReader(const Options& options) : options_(options) {}

    template <class T>
    const T& operator()(T Options::* member) {
        taken_.emplace_back(member);
        return options_.*member;
    }

    /// For those that count through what has been made of them.
    void pass_over(std::initializer_list<OptionId> options) { taken_.insert(taken_.end(), options); }

    /// The others that affect at least so much and are not at their defaults, as values by name.
    [[nodiscard]] std::map<std::string, std::string> rest(Affects least) const {
        std::map<std::string, std::string> values;
        for (const Option& option : option_table()) {
            if (option.affects >= least && std::ranges::count(taken_, option.id) == 0 && !option.is_default(options_))
                values[option.name.substr(2)] = option.text(options_);
        }
        return values;
    }

private:
    const Options& options_;
    std::vector<OptionId> taken_;
};

/// These count as Options::continuum().
void pass_over_solvent(OptionReader& options) {
    options.pass_over({&Options::solvent, &Options::epsilon, &Options::solvent_model, &Options::cavity,
                       &Options::cavity_radii, &Options::smd_descriptors});
}

/// The text of which a fingerprint is the digest.
class Description {
public:
    explicit Description(const Calculation& calculation)
        : input_(calculation.input), options_(calculation.options), read_(options_) {
        add_input();
        add_by_position();
        add_by_name();
        if (options_.hessian) add("hessian", read_text_file(*options_.hessian));
        if (!calculation.reads.empty()) add("reads", calculation.reads);
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    template <class... Values>
    void add(const Values&... values) {
        (fmt::format_to(std::back_inserter(text_), "|{}", values), ...);
    }

    template <class T>
    static std::string maybe(const std::optional<T>& value) {
        return value ? fmt::format("{}", *value) : "";
    }

    static std::string basis(const std::optional<std::string>& name) {
        if (!name) return "";
        std::error_code missing;
        return is_bundled_basis(*name) || !std::filesystem::exists(*name, missing) ? lower_case(*name)
                                                                                   : read_text_file(*name);
    }

    void add_input() {
        const Molecule& molecule = input_.molecule;
        text_ = fmt::format("{} {} {} {} {}", input_.title, input_.fault, molecule.charge, molecule.multiplicity,
                            molecule.isotopes);
        for (const Atom& atom : molecule.atoms)
            add(atom.element, atom.position.x, atom.position.y, atom.position.z, atom.ghost);
        for (const auto& [atoms, charge, multiplicity] : input_.fragments) add(atoms, charge, multiplicity);
        if (const std::optional<GaussianParts>& parts = input_.gaussian) {
            add(parts->checkpoint, parts->old_checkpoint, int(parts->taken.geometry), parts->taken.guess,
                parts->taken.basis, maybe(parts->spherical_d), maybe(parts->spherical_f));
            for (const TextLine& line : parts->gen) add(line.text);
            for (const TextLine& line : parts->cores) add(line.text);
            // Whether the route names the basis decides its variant, for atoms that are not known yet.
            if (const Taken& taken = parts->taken; taken.any())
                add(taken.guess_if_any, taken.hessian, taken.constraints, input_.options.has(&Options::basis));
        }
    }

    /// These have a place in every job's text, so nothing can be added here.
    void add_by_position() {
        using O = Options;
        read_.pass_over({&O::basis, &O::cartesian, &O::spherical});
        add(read_(&O::method), basis(basis_name(options_, input_).name), maybe(read_(&O::grid)),
            int(options_.angular_form()), maybe(read_(&O::charge)), maybe(read_(&O::multiplicity)));
        add(read_(&O::unrestricted), read_(&O::restricted), read_(&O::mixed_guess), int(read_(&O::dispersion)),
            read_(&O::stability));
        add(int(read_(&O::precision)), read_(&O::convergence), read_(&O::overlap_cut), read_(&O::model_potential),
            maybe(read_(&O::coulomb_skip)), maybe(read_(&O::coulomb_double)));
        other_tasks_ = read_(&O::tasks);
        for (bool Tasks::* task : {&Tasks::gradient, &Tasks::optimize, &Tasks::ts, &Tasks::frequencies, &Tasks::irc})
            add(std::exchange(other_tasks_.*task, false));
        add(maybe(read_(&O::freeze)), maybe(read_(&O::scan)), int(read_(&O::thresholds)), int(read_(&O::irc_direction)),
            maybe(read_(&O::irc_step)), maybe(read_(&O::irc_points)));
        add(maybe(read_(&O::temperature)), maybe(read_(&O::pressure)), read_(&O::one_molar), read_(&O::quasi_harmonic),
            maybe(read_(&O::symmetry_number)));
        add(read_(&O::molden).value_or("").string(), read_(&O::fchk).value_or("").string(),
            maybe(read_(&O::cube_spacing)), maybe(read_(&O::cube_margin)), read_(&O::populations),
            read_(&O::benchmark));
        for (const CubeRequest& cube : read_(&O::cubes)) add(cube.name);
    }

    void add_by_name() {
        if (const FitChoice fit = read_(&Options::fit); fit != FitChoice::none)
            add("fit", int(fit), basis(read_(&Options::aux_basis)));
        if (options_.correlates()) add("mp2", read_(&Options::all_electron), basis(read_(&Options::mp2_basis)));
        if (const std::optional<Continuum> continuum = options_.continuum()) add("solvent", continuum->identity());
        pass_over_solvent(read_);
        for (const auto& [at, charge] : input_.point_charges) add(at.x, at.y, at.z, charge);
        if (const auto& file = read_(&Options::point_charges)) add("charges", read_text_file(*file));
        if (const auto& file = read_(&Options::nmr_reference)) add("reference", read_text_file(*file));
        for (const std::string& task : other_tasks_.names()) add("task", task);
        for (const auto& [name, value] : read_.rest(Affects::results)) add(name, value);
    }

    const InputJob& input_;
    const Options& options_;
    OptionReader read_;
    Tasks other_tasks_;  ///< those without a position
    std::string text_;
};

/// A file may be edited or moved between two jobs, so it counts by its numbers.
std::string identity_of(const BasisSet& set) {
    if (is_bundled_basis(set.name)) return set.name;
    std::string text;
    for (const auto& [element, shells] : set.shells) {
        for (const Shell& shell : shells) {
            text += fmt::format("{} {} {} {};", element, shell.l, fmt::join(shell.exponents, " "),
                                fmt::join(shell.coefficients, " "));
        }
    }
    return "a file, " + digest(text);
}

}  // namespace

std::string fingerprint(const Calculation& calculation) { return digest(Description(calculation).text()); }

std::string identity_of(const Calculation& calculation) {
    return fmt::format("{}-{}", fingerprint(calculation), calculation.number);
}

std::size_t number_in(std::string_view identity) {
    return std::size_t(std::max(1, parse_integer(identity.substr(identity.find('-') + 1)).value_or(1)));
}

std::map<std::string, std::string> checkpoint_settings(const Options& options, const KohnShamModel& model,
                                                       std::span<const Fragment> fragments) {
    using O = Options;
    OptionReader read(options);
    // A checkpoint holds the molecule and the basis themselves.
    read.pass_over({&O::charge, &O::multiplicity, &O::basis, &O::cartesian, &O::spherical});
    // These count below, by what they have come to mean for this job.
    read.pass_over({&O::method, &O::grid, &O::vv10_grid, &O::exchange_grid, &O::aux_basis, &O::point_charges,
                    &O::unrestricted, &O::restricted, &O::convergence});
    pass_over_solvent(read);
    std::map<std::string, std::string> settings = read.rest(Affects::energies);

    settings["method"] = model.functional.name();
    if (model.functional.on_grid()) settings["grid"] = model.grid.name;
    if (model.functional.vv10()) settings["vv10-grid"] = model.vv10_grid.name;
    if (model.exchange_grid) settings["exchange-grid"] = model.exchange_grid->name;
    if (model.fit) settings["aux-basis"] = identity_of(model.fit->auxiliary);
    if (model.continuum) settings["solvent"] = model.continuum->identity();
    if (const auto& charges = model.point_charges) {
        settings["point-charges"] =
            digest({reinterpret_cast<const char*>(charges->data()), charges->size() * sizeof(PointCharge)});
    }
    if (model.spins().kind == Spins::Kind::unrestricted) settings["unrestricted"] = "true";
    if (model.spins().kind == Spins::Kind::restricted_open && options.method != "rohf") settings["restricted"] = "true";
    if (options.convergence < convergence_for_hessians)
        settings["convergence"] = fmt::format("{}", options.convergence);
    for (const auto& [atoms, charge, multiplicity] : fragments)
        settings["counterpoise"] += fmt::format("{} {} of {}; ", charge, multiplicity, fmt::join(atoms, ","));
    return settings;
}

std::vector<std::string> differences_between(const Checkpoint& stored, const Checkpoint& own) {
    std::vector<std::string> names;
    if (distance(stored.molecule.positions(), own.molecule.positions()) > same_place) names.emplace_back(the_geometry);
    if (stored.molecule.charge != own.molecule.charge) names.emplace_back("the charge");
    if (stored.molecule.multiplicity != own.molecule.multiplicity) names.emplace_back("the multiplicity");
    if (!std::ranges::equal(stored.molecule.atoms, own.molecule.atoms, {}, &Atom::ghost, &Atom::ghost))
        names.emplace_back("the ghost atoms");
    if (!stored.basis.same_shells(own.basis) || !stored.basis.same_cores(own.basis)) names.emplace_back("the basis");
    std::map<std::string, std::string> odd;
    std::ranges::set_symmetric_difference(stored.settings, own.settings, std::inserter(odd, odd.end()));
    for (const auto& [name, value] : odd) names.push_back("--" + name);
    return names;
}

}  // namespace hayate
