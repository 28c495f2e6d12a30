#include "app/qcschema.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "chem/elements.hpp"
#include "core/text.hpp"

namespace hayate {
namespace {

using Json = nlohmann::ordered_json;

Json molecule_of(const Molecule& molecule) {
    Json symbols = Json::array(), geometry = Json::array();
    for (const Atom& atom : molecule.atoms) {
        symbols.push_back(element_symbol(atom.element));
        for (int axis = 0; axis < 3; ++axis) geometry.push_back(atom.position[axis]);
    }
    return {{"schema_name", "qcschema_molecule"},
            {"schema_version", 2},
            {"symbols", symbols},
            {"geometry", geometry},
            {"molecular_charge", molecule.charge},
            {"molecular_multiplicity", molecule.multiplicity},
            {"fix_com", true},
            {"fix_orientation", true}};
}

Json keywords_of(const Options& options, const GridChoice& grid) {
    Json keywords{{"grid", grid.name},
                  {"precision", options.precision == Precision::mixed ? "mixed" : "double"},
                  {"convergence", options.convergence},
                  {"overlap_cut", options.overlap_cut},
                  {"model_potential", options.model_potential}};
    if (options.angular_form != AngularForm::by_family)
        keywords["cartesian"] = options.angular_form == AngularForm::cartesian;
    if (options.unrestricted) keywords["unrestricted"] = true;
    if (options.mixed_guess) keywords["guess"] = "mix";
    if (options.stability) keywords["stability"] = true;
    if (options.coulomb_skip) keywords["coulomb_skip"] = *options.coulomb_skip;
    if (options.coulomb_double) keywords["coulomb_double"] = *options.coulomb_double;
    return keywords;
}

Json by_name(const std::vector<NamedValue>& values) {
    Json object = Json::object();
    for (const auto& [name, value] : values) {
        std::string key = lower_case(name);
        std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-'; }, '_');
        object[key] = value;
    }
    return object;
}

Json properties_of(const Outcome& outcome) {
    const Vec3 dipole = outcome.properties.dipole;
    return {{"return_energy", outcome.scf.energy},
            {"scf_total_energy", outcome.scf.energy},
            {"nuclear_repulsion_energy", outcome.model.molecule.nuclear_repulsion()},
            {"scf_iterations", outcome.scf.cycles},
            {"scf_dipole_moment", {dipole.x, dipole.y, dipole.z}},
            {"calcinfo_natom", outcome.model.molecule.atoms.size()},
            {"calcinfo_nbasis", outcome.calculation.basis().size()},
            {"calcinfo_nmo", outcome.calculation.orthogonaliser().orbitals()},
            {"calcinfo_nalpha", outcome.model.spins().alpha},
            {"calcinfo_nbeta", outcome.model.spins().beta}};
}

Json placement_of(const Hardware& hardware) {
    Json ranks = Json::array();
    for (const Placement& placement : hardware.placements()) {
        ranks.push_back({{"host", placement.seat.host},
                         {"gpu", placement.card ? Json(placement.uuid()) : Json(nullptr)},
                         {"cores", as_ranges(placement.seat.cores)},
                         {"threads", placement.threads}});
    }
    return {{"ranks", ranks}, {"warnings", hardware.warnings()}};
}

Json timings_of(const Outcome& outcome) {
    Json ranks = Json::array();
    for (const RankTimes& times : outcome.rank_times) {
        ranks.push_back({{"computing_s", times.computing},
                         {"waiting_s", times.waiting},
                         {"reducing_s", times.reducing},
                         {"diagonalising_s", times.diagonalising}});
    }
    return {{"scf_s", outcome.timings.total()},
            {"wall_s", outcome.wall_seconds},
            {"steps", by_name(outcome.timings.steps())},
            {"cycles_s", outcome.cycle_seconds},
            {"ranks", ranks}};
}

Json stability_of(const Stability& stability) {
    constexpr std::array verdicts{"minimum", "saddle", "undecided"};
    return {{"verdict", verdicts.at(std::size_t(stability.verdict))},
            {"curvature", stability.curvature ? Json(*stability.curvature) : Json(nullptr)}};
}

Json state_of(const Outcome& outcome) {
    const ScfResult& scf = outcome.scf;
    constexpr std::array references{"restricted", "unrestricted", "restricted_open"};
    Json state{{"reference", references.at(std::size_t(outcome.model.spins().kind))},
               {"fock_builds", scf.builds},
               {"orbital_energies", {{"alpha", scf.levels.front().energies}, {"beta", scf.levels.back().energies}}}};
    if (const auto& spin = outcome.properties.spin) {
        state["s_squared"] = spin->s_squared;
        state["spin_populations"] = spin->populations;
    }
    if (scf.stability) state["stability"] = stability_of(*scf.stability);
    if (scf.spin_stability) state["spin_stability"] = stability_of(*scf.spin_stability);
    return state;
}

Json extras_of(const Outcome& outcome) {
    const Properties& properties = outcome.properties;
    const std::optional<Grid>& grid = outcome.calculation.grid();
    Json extras{{"energy_terms", by_name(outcome.scf.energies)},
                {"homo", outcome.homo()},
                {"lumo", nullptr},
                {"grid_points", grid ? grid->total_points() : 0},
                {"ranks", outcome.machine.ranks.size()},
                {"device", outcome.machine.backend.name()},
                {"reduction", outcome.machine.reduction.name()},
                {"eigensolver", outcome.machine.eigensolver.name()},
                {"coulomb", outcome.calculation.pairs().plan().multipoles ? "fmm" : "direct"},
                {"single_precision_fraction", properties.whole_build_quartets.single_share()},
                {"double_precision_flop_fraction", 1 - properties.flops.single_share()},
                {"placement", placement_of(outcome.hardware)},
                {"timings", timings_of(outcome)},
                {"peak_host_bytes", std::uint64_t(outcome.peak_host_bytes)},
                {"peak_device_bytes", std::uint64_t(outcome.peak_device_bytes)}};
    if (properties.grid_electrons) extras["grid_electrons"] = *properties.grid_electrons;
    if (outcome.calculation.pairs().plan().multipoles) {
        const FarFieldSize& far = outcome.calculation.far_field();
        extras["far_field"] = {
            {"leaves", far.leaves}, {"levels", far.levels}, {"order", far.order}, {"near_fraction", far.near_share}};
    }
    extras.update(state_of(outcome));
    if (const auto lumo = outcome.lumo()) extras["lumo"] = *lumo;
    if (!outcome.scf.converged) extras["stop_reason"] = "not_converged";
    if (const auto& build = outcome.whole_build) {
        extras["fock_build"] = {{"coulomb_s", build->coulomb}, {"xc_s", build->xc}, {"exchange_s", build->exchange}};
    }
    return extras;
}

}  // namespace

std::string atomic_result(const Options& options, const Outcome& outcome) {
    const Json result{{"schema_name", "qcschema_output"},
                      {"schema_version", 1},
                      {"success", outcome.scf.converged},
                      {"molecule", molecule_of(outcome.model.molecule)},
                      {"driver", "energy"},
                      {"model", {{"method", outcome.model.functional.name()}, {"basis", outcome.model.basis_set.name}}},
                      {"keywords", keywords_of(options, outcome.model.grid)},
                      {"return_result", outcome.scf.energy},
                      {"properties", properties_of(outcome)},
                      {"extras", extras_of(outcome)},
                      {"provenance", {{"creator", "Hayate"}, {"version", HAYATE_VERSION}, {"routine", "hayate"}}}};
    return result.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';  // a file's name need not be UTF-8
}

}  // namespace hayate
