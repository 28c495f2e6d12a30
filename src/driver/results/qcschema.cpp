#include "driver/results/qcschema.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "chem/elements.hpp"
#include "core/text.hpp"
#include "options/table.hpp"

namespace hayate {
namespace {

using Json = nlohmann::ordered_json;

Json molecule_of(const Molecule& molecule, const std::string& title) {
    Json symbols = Json::array(), geometry = Json::array();
    for (const Atom& atom : molecule.atoms) {
        symbols.push_back(element_symbol(atom.element));
        for (int axis = 0; axis < 3; ++axis) geometry.push_back(atom.position[axis]);
    }
    Json json{{"schema_name", "qcschema_molecule"},
              {"schema_version", 2},
              {"symbols", symbols},
              {"geometry", geometry},
              {"molecular_charge", molecule.charge},
              {"molecular_multiplicity", molecule.multiplicity},
              {"fix_com", true},
              {"fix_orientation", true}};
    if (!title.empty()) json["name"] = title;
    if (molecule.has_ghosts()) {
        for (const Atom& atom : molecule.atoms) json["real"].push_back(!atom.ghost);
    }
    if (!molecule.isotopes.empty()) json["masses"] = molecule.masses();
    return json;
}

Json as_json(const OptionValue& value) {
    const auto convert = []<class T>(const T& held) -> Json {
        if constexpr (std::is_same_v<T, std::monostate>) {
            return nullptr;
        } else {
            return held;
        }
    };
    return std::visit(convert, value);
}

/// Every keyword that affects the energies and is not at its default, and some more that a reader will look for.
Json keywords_of(const Options& options, const KohnShamModel& model) {
    Json keywords{{"grid", model.grid.name}};
    const auto add = [&](OptionId id) { keywords[option_of(id).keyword()] = as_json(option_of(id).value(options)); };
    add(&Options::precision);
    add(&Options::convergence);
    add(&Options::overlap_cut);
    add(&Options::model_potential);
    for (const Option& option : option_table()) {
        if (option.source == Source::qcschema_too && option.affects == Affects::energies && !option.is_default(options))
            add(option.id);
    }
    if (options.spherical) add(&Options::cartesian);
    if (options.all_electron) add(&Options::all_electron);
    if (options.keep_symmetry) add(&Options::keep_symmetry);
    if (model.continuum) add(&Options::solvent_model);
    if (model.continuum && !options.uses_smd()) add(&Options::cavity);

    // These are given as the job has understood them.
    keywords["grid"] = model.grid.name;
    if (const auto& own = model.functional.own_dispersion()) {
        Options implied;
        implied.dispersion = own->choice;
        keywords["dispersion"] = option_of(&Options::dispersion).text(implied);
    }
    if (model.functional.vv10()) keywords["vv10_grid"] = model.vv10_grid.name;
    if (model.exchange_grid) {
        keywords["exchange"] = "seminumerical";
        keywords["exchange_grid"] = model.exchange_grid->name;
    }
    if (model.fit) {
        keywords["fit"] = model.fit->choice == FitChoice::j ? "j" : "jk";
        keywords["aux_basis"] = model.fit->auxiliary.name;
    }
    if (model.correlation) keywords["mp2_basis"] = model.correlation->auxiliary.name;
    if (model.continuum) keywords["epsilon"] = model.continuum->epsilon;
    if (model.point_charges) keywords["point_charges"] = options.point_charges.value_or("in the input").string();
    return keywords;
}

Json by_part(const std::vector<PartValue>& values) {
    Json object = Json::object();
    for (const auto& [part, value] : values) object[std::string(names_of(part).key)] = value;
    return object;
}

Json properties_of(const Findings& findings) {
    const SinglePoint& point = findings.point;
    const Vec3 dipole = point.properties.dipole;
    Json properties{{"return_energy", point.scf.energy},
                    {"scf_total_energy", point.scf.energy},
                    {"nuclear_repulsion_energy",
                     by_part(point.scf.energies).at(std::string(names_of(Part::nuclear_repulsion).key))},
                    {"scf_iterations", point.scf.cycles},
                    {"scf_dipole_moment", {dipole.x, dipole.y, dipole.z}},
                    {"calcinfo_natom", point.model.molecule.atoms.size()},
                    {"calcinfo_nbasis", point.functions},
                    {"calcinfo_nmo", point.orbitals},
                    {"calcinfo_nalpha", point.model.spins().alpha},
                    {"calcinfo_nbeta", point.model.spins().beta}};
    if (point.correlation) properties["scf_total_energy"] = point.correlation->reference_energy;
    if (const std::optional<Correlation>& found = point.correlation; found && !point.model.functional.on_grid()) {
        properties.update({{"mp2_same_spin_correlation_energy", found->energy.same_spin},
                           {"mp2_opposite_spin_correlation_energy", found->energy.opposite_spin},
                           {"mp2_correlation_energy", found->energy.total()},
                           {"mp2_total_energy", found->reference_energy + found->energy.total()}});
    }
    if (!point.gradient.empty()) properties["return_gradient"] = components(point.gradient);
    if (findings.harmonic) properties["return_hessian"] = findings.harmonic->hessian.values;
    return properties;
}

Json placement_of(const Resources& resources) {
    Json ranks = Json::array();
    for (const Placement& placement : resources.placements) {
        ranks.push_back({{"host", placement.resources.host},
                         {"gpu", placement.card ? Json(placement.uuid()) : Json(nullptr)},
                         {"cores", as_ranges(placement.resources.cores)},
                         {"threads", placement.threads}});
    }
    return {{"ranks", ranks}, {"warnings", resources.warnings}};
}

Json timings_of(const Findings& findings, double wall_seconds) {
    const SinglePoint& point = findings.point;
    Json ranks = Json::array();
    for (const RankTimes& times : point.rank_times) {
        ranks.push_back({{"computing_s", times.computing},
                         {"waiting_s", times.waiting},
                         {"reducing_s", times.reducing},
                         {"diagonalising_s", times.diagonalising}});
    }
    Json timings{{"scf_s", point.timings.total()},
                 {"wall_s", wall_seconds},
                 {"steps", by_part(point.timings.steps())},
                 {"cycles_s", point.cycle_seconds},
                 {"ranks", ranks}};
    if (point.correlation) timings["correlation_s"] = point.correlation->seconds;
    if (point.gradient_timings.total() > 0) {
        timings["gradient_s"] = point.gradient_timings.total();
        timings["gradient_steps"] = by_part(point.gradient_timings.steps());
    }
    const AnalysisTimes& analysis = point.analysis_times;
    if (analysis.forces) timings["forces_s"] = *analysis.forces;
    if (analysis.populations) timings["populations_s"] = *analysis.populations;
    if (analysis.exports) timings["exports_s"] = *analysis.exports;
    if (analysis.polarizability) timings["polarizability_s"] = *analysis.polarizability;
    if (analysis.nmr) timings["nmr_s"] = *analysis.nmr;
    if (analysis.raman) timings["raman_s"] = *analysis.raman;
    if (findings.hessian_seconds) timings["hessian_s"] = *findings.hessian_seconds;
    if (findings.hessian_timings.total() > 0) timings["hessian_steps"] = by_part(findings.hessian_timings.steps());
    return timings;
}

Json stability_of(const Stability& stability) {
    constexpr std::array verdicts{"minimum", "saddle", "undecided"};
    return {{"verdict", verdicts.at(std::size_t(stability.verdict))},
            {"curvature", stability.curvature ? Json(*stability.curvature) : Json(nullptr)}};
}

Json state_of(const SinglePoint& point) {
    const ScfResult& scf = point.scf;
    constexpr std::array references{"restricted", "unrestricted", "restricted_open"};
    Json state{{"reference", references.at(std::size_t(point.model.spins().kind))},
               {"fock_builds", scf.builds},
               {"density_solver", name_of(!scf.purified            ? DensitySolverChoice::diagonalisation
                                          : point.model.purifies() ? point.model.density_solver
                                                                   : DensitySolverChoice::sparse)}};
    if (!scf.fill)
        state["orbital_energies"] = {{"alpha", scf.levels.front().energies}, {"beta", scf.levels.back().energies}};
    if (scf.fill) state["density_fill"] = *scf.fill;
    if (const auto& spin = point.properties.spin) {
        state["s_squared"] = spin->s_squared;
        state["spin_populations"] = spin->populations;
    }
    if (scf.stability) state["stability"] = stability_of(*scf.stability);
    if (scf.spin_stability) state["spin_stability"] = stability_of(*scf.spin_stability);
    if (const std::optional<Populations>& found = point.populations) {
        state["charges"] = {{"mulliken", found->mulliken}, {"lowdin", found->lowdin}, {"hirshfeld", found->hirshfeld}};
        Json& bonds = state["mayer_bond_orders"] = Json::array();
        for (const auto& [a, b, order] : found->mayer) bonds.push_back({a, b, order});
    }
    for (const auto& [alone, with_ghosts] : point.counterpoise)
        state["counterpoise"].push_back({{"alone", alone}, {"with_ghosts", with_ghosts}});
    return state;
}

Json harmonic_of(const Harmonic& harmonic, double energy) {
    Json json{{"frequencies", Json::array()},
              {"ir_intensities", Json::array()},
              {"reduced_masses", Json::array()},
              {"normal_modes", Json::array()}};
    for (const Vibration& mode : harmonic.modes) {
        json["frequencies"].push_back(mode.wavenumber);
        json["ir_intensities"].push_back(mode.intensity);
        json["reduced_masses"].push_back(mode.reduced_mass);
        json["normal_modes"].push_back(components(mode.motion));
        if (!mode.raman) continue;
        json["raman_activities"].push_back(mode.raman->activity);
        json["depolarization_ratios"].push_back(mode.raman->depolarisation);
    }
    json["hessian_method"] = harmonic.is_analytic ? "analytic" : "differences";
    json["dipole_derivatives"] = components(harmonic.dipole_slopes);
    if (!harmonic.thermochemistry) return json;
    const Thermochemistry& gas = *harmonic.thermochemistry;
    json["thermochemistry"] = {{"temperature", harmonic.conditions.temperature},
                               {"pressure", harmonic.conditions.pressure},
                               {"quasi_harmonic", harmonic.conditions.quasi_harmonic},
                               {"frequency_floor", harmonic.conditions.frequency_floor},
                               {"symmetry_number", harmonic.symmetry_number},
                               {"zero_point_energy", gas.zero_point},
                               {"enthalpy", energy + gas.enthalpy},
                               {"gibbs_energy", energy + gas.gibbs},
                               {"entropy", gas.entropy},
                               {"heat_capacity", gas.heat_capacity}};
    if (harmonic.is_held) json["thermochemistry"]["vibrations_only"] = true;
    return json;
}

Json responses_of(const Findings& findings) {
    const SinglePoint& point = findings.point;
    Json json = Json::object();
    for (const auto& [wavelength, tensor] : point.polarizabilities) {
        if (!wavelength) json["polarizability"] = components(tensor);
        if (wavelength)
            json["dynamic_polarizabilities"].push_back({{"wavelength", *wavelength}, {"tensor", components(tensor)}});
    }
    for (const Polarizability& slope : point.polarizability_slopes.value_or(std::vector<Polarizability>()))
        json["polarizability_derivatives"].push_back(components(slope));
    if (!point.shieldings) return json;
    for (auto first = point.shieldings->begin(); const Atom& atom : point.model.molecule.atoms) {
        const std::vector<Vec3> rows(first, first + 3);
        first += 3;
        json["shieldings"].push_back(has_shielding(atom) ? Json(Shielding(rows).isotropic) : Json(nullptr));
        json["shielding_tensors"].push_back(has_shielding(atom) ? Json(components(rows)) : Json(nullptr));
    }
    Json& signals = json["nmr_signals"] = Json::array();
    for (const auto& [element, atoms, shielding, shift] : findings.nmr_signals) {
        signals.push_back({{"element", element_symbol(element)},
                           {"atoms", atoms},
                           {"shielding", shielding},
                           {"shift", shift ? Json(*shift) : Json(nullptr)}});
    }
    return json;
}

Json sample_of(const Sample& sample) { return {{"energy", sample.energy}, {"geometry", components(sample.positions)}}; }

Json search_of(const SearchResult& search) {
    Json json = sample_of(search.last);
    json["converged"] = search.end == SearchResult::End::converged;
    return json;
}

Json tasks_of(const Findings& findings) {
    Json json = findings.harmonic ? harmonic_of(*findings.harmonic, findings.point.scf.energy) : Json::object();
    if (findings.optimisation_gradients) json["optimization_steps"] = *findings.optimisation_gradients;
    for (const auto& [coordinate, search] : findings.scan)
        json["scan"].emplace_back(search_of(search))["value"] = coordinate.typed_value();
    for (const Branch& branch : findings.branches) {
        Json& side = json["irc"][branch.forward ? "forward" : "backward"];
        side["points"] = Json::array();
        for (const PathPoint& point : branch.path.points)
            side["points"].emplace_back(sample_of(point.sample))["distance"] = point.distance;
        if (branch.minimum) side["minimum"] = search_of(*branch.minimum);
    }
    return json;
}

Json extras_of(const Result& result) {
    const SinglePoint& point = result.findings.point;
    const Properties& properties = point.properties;
    Json extras{{"energy_terms", by_part(point.scf.energies)},
                {"warnings", result.warnings},
                {"ending", result.ending},
                {"homo", nullptr},
                {"lumo", nullptr},
                {"grid_points", point.grid_points},
                {"ranks", result.resources.ranks},
                {"device", result.resources.device},
                {"reduction", result.resources.reduction},
                {"eigensolver", result.resources.eigensolver},
                {"coulomb", point.far_field ? "fmm" : "direct"},
                {"single_precision_fraction", properties.whole_build_quartets.single_share()},
                {"double_precision_flop_fraction", 1 - properties.flops.single_share()},
                {"placement", placement_of(result.resources)},
                {"timings", timings_of(result.findings, result.wall_seconds)},
                {"peak_host_bytes", std::uint64_t(result.resources.peak_host_bytes)},
                {"peak_device_bytes", std::uint64_t(result.resources.peak_device_bytes)}};
    if (properties.grid_electrons) extras["grid_electrons"] = *properties.grid_electrons;
    if (point.far_field) {
        const FarFieldSize& far = *point.far_field;
        extras["far_field"] = {
            {"leaves", far.leaves}, {"levels", far.levels}, {"order", far.order}, {"near_fraction", far.near_share}};
    }
    if (std::ranges::any_of(point.model.molecule.atoms, &Atom::core)) {
        for (const Atom& atom : point.model.molecule.atoms)
            extras["core_electrons"].push_back(atom.ghost ? 0 : atom.core);
    }
    if (const std::optional<SurfaceSize>& surface = properties.surface)
        extras["cavity"] = {{"points", surface->points}, {"area", surface->area}, {"products", surface->products}};
    if (!point.forces_on_charges.empty()) extras["point_charge_forces"] = components(point.forces_on_charges);
    if (properties.kept_tensor) extras["kept_tensor_fraction"] = *properties.kept_tensor;
    if (const std::optional<Correlation>& found = point.correlation) {
        extras["mp2"] = {{"same_spin", found->energy.same_spin},
                         {"opposite_spin", found->energy.opposite_spin},
                         {"frozen_orbitals", found->frozen_orbitals},
                         {"auxiliary_functions", found->auxiliary_functions}};
        if (!point.model.functional.on_grid())
            extras["mp2"]["scs_total_energy"] = found->reference_energy + found->energy.spin_component_scaled();
    }
    extras.update(state_of(point));
    extras.update(responses_of(result.findings));
    extras.update(tasks_of(result.findings));
    if (const auto homo = point.homo()) extras["homo"] = *homo;
    if (const auto lumo = point.lumo()) extras["lumo"] = *lumo;
    if (!result.findings.converged) extras["stop_reason"] = key_of(result.stop);
    if (result.checkpoint) {
        extras["checkpoint"] = result.checkpoint->string();
        extras["timings"]["checkpoint_s"] = result.checkpoint_seconds;
    }
    if (const auto& build = point.whole_build) {
        extras["fock_build"] = {{"coulomb_s", build->coulomb}, {"xc_s", build->xc}, {"exchange_s", build->exchange}};
    }
    return extras;
}

struct Answer {
    bool success;
    std::string driver;
    Json value, properties, extras;
};

Json document_of(const Options& options, const KohnShamModel& model, const Answer& answer) {
    Json result{{"schema_name", "qcschema_output"},
                {"schema_version", 1},
                {"success", answer.success},
                {"molecule", molecule_of(model.molecule, options.echo.title)},
                {"driver", answer.driver},
                {"model", {{"method", model.functional.name()}, {"basis", model.basis_set.name}}},
                {"keywords", keywords_of(options, model)},
                {"return_result", answer.value},
                {"properties", answer.properties},
                {"extras", answer.extras},
                {"provenance", {{"creator", "Hayate"}, {"version", HAYATE_VERSION}, {"routine", "hayate"}}}};
    if (!options.echo.id.empty()) result["id"] = options.echo.id;
    return result;
}

Json json_of(const Result& result) {
    const Findings& findings = result.findings;
    const Json properties = properties_of(findings);
    const std::string driver = result.options.echo.returns_hessian && findings.harmonic ? "hessian"
                               : findings.point.gradient.empty()                        ? "energy"
                                                                                        : "gradient";
    return document_of(result.options, findings.point.model,
                       {findings.converged, driver, properties.at("return_" + driver), properties, extras_of(result)});
}

// A file's name need not be UTF-8.
std::string as_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }
std::string as_file(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string atomic_result(const Result& result) { return as_file(json_of(result)); }

std::string brief_result(const Options& options, const KohnShamModel& model, std::optional<double> energy,
                         StopReason reason, const std::vector<std::string>& warnings,
                         const std::optional<std::filesystem::path>& checkpoint) {
    Json properties{{"calcinfo_natom", model.molecule.atoms.size()}, {"calcinfo_nbasis", model.size().functions}};
    if (energy) properties["return_energy"] = *energy;
    Json extras{{"warnings", warnings}, {"stop_reason", key_of(reason)}};
    if (checkpoint) extras["checkpoint"] = checkpoint->string();
    return as_file(
        document_of(options, model, {false, "energy", energy ? Json(*energy) : Json::object(), properties, extras}));
}

std::string failed_operation(ExitStatus status, const std::string& message) {
    const char* type = status == ExitStatus::bad_input ? "input_error" : "resource_error";
    return as_line({{"success", false}, {"error", {{"error_type", type}, {"error_message", message}}}});
}

std::string json_line(const Reply& reply) {
    return reply.result ? as_line(json_of(*reply.result)) : failed_operation(reply.status, reply.error);
}

}  // namespace hayate
