// A job's options as typed values, wherever they came from. Each has an entry in the table of table.cpp.
#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "chem/solvents.hpp"
#include "core/density_solver_choice.hpp"
#include "core/dispersion_choice.hpp"
#include "core/fit_choice.hpp"
#include "core/precision.hpp"
#include "core/thresholds.hpp"
#include "options/choices.hpp"
#include "options/cube_request.hpp"
#include "options/tasks.hpp"

namespace hayate {

/// A gradient's error is of the first order in the orbitals', and so is MP2's, where the SCF's is of the second.
inline constexpr double convergence_for_searches = 1e-9, convergence_for_hessians = 1e-10;

struct Options;

/// Names an option by its member, as in `&Options::basis`, whatever that member's type.
class OptionId {
public:
    template <class T>
    OptionId(T Options::* member);  // NOLINT(google-explicit-constructor)

    bool operator==(const OptionId&) const = default;

private:
    const void* in_defaults_;
};

/// What a result repeats from its input.
struct Echo {
    std::string title, id;
    bool returns_hessian = false;
};

struct Options {
    // Where the job came from. These are not options.
    std::vector<OptionId> given;  ///< those that were named, or that the method's name implies
    std::string command_line;     ///< for the checkpoint's record
    std::filesystem::path input;
    std::shared_ptr<const std::vector<std::filesystem::path>> included;  ///< by the input, if any
    Echo echo;
    bool in_session = false;  ///< a next job may start from this one's orbitals

    std::string method = "pbe";                  ///< in lower case, not yet checked
    std::string basis = "def2-svp";              ///< as typed, since it may name a file
    std::optional<std::string> grid, vv10_grid;  ///< in lower case, not yet checked
    bool fast = false;
    ExchangeChoice exchange = ExchangeChoice::analytic;
    std::optional<std::string> exchange_grid;  ///< as `grid`
    bool cartesian = false, spherical = false;
    std::optional<int> charge, multiplicity;  ///< override the input file's
    bool allow_missing_hydrogens = false;
    bool unrestricted = false, restricted = false, mixed_guess = false;
    DispersionChoice dispersion = DispersionChoice::none;
    FitChoice fit = FitChoice::none;
    std::optional<std::string> aux_basis, mp2_basis;  ///< as typed
    bool all_electron = false;

    std::optional<Solvent> solvent;
    std::optional<double> epsilon;
    SolventModelChoice solvent_model = SolventModelChoice::cpcm;
    CavityRadii cavity = CavityRadii::bondi;
    OwnRadii cavity_radii;
    std::optional<SolventDescriptors> smd_descriptors;
    std::optional<std::filesystem::path> point_charges;

    Tasks tasks;
    std::optional<std::string> freeze, scan;  ///< not yet checked
    std::optional<int> max_steps;
    std::optional<std::filesystem::path> hessian;
    std::optional<int> hessian_every;  ///< steps of a search; 0 for the first alone
    HessianMethod hessian_method = HessianMethod::automatic;
    Strictness thresholds = Strictness::normal;
    std::optional<double> trust_radius;
    bool keep_symmetry = false;
    PathDirection irc_direction = PathDirection::both;
    std::optional<double> irc_step;
    std::optional<int> irc_points;
    std::optional<std::string> prefix;  ///< of the files of geometries, cubes and spectra

    std::optional<double> temperature, pressure;  ///< kelvin, atmospheres
    bool one_molar = false, quasi_harmonic = false;
    std::optional<int> symmetry_number;
    std::optional<double> frequency_floor;  ///< cm⁻¹

    std::vector<double> wavelengths;  ///< nm
    std::optional<std::filesystem::path> nmr_reference;
    bool spectra = false;
    std::optional<double> line_width, nmr_line_width;  ///< cm⁻¹, ppm

    DeviceChoice device = DeviceChoice::automatic;
    Precision precision = Precision::mixed;
    CoulombChoice coulomb = CoulombChoice::automatic;
    DensitySolverChoice density_solver = DensitySolverChoice::automatic;
    EigensolverChoice eigensolver = EigensolverChoice::automatic;
    ReductionChoice reduction = ReductionChoice::automatic;
    std::optional<double> memory, gpu_memory;  ///< bytes
    std::optional<double> nccl_timeout;        ///< seconds
    bool self_test = false, serve = false;     ///< then there is no input file

    double overlap_cut = 1e-6;
    double convergence = 1e-8;  ///< hartree
    int max_cycles = 100;
    bool stability = false, no_stability = false;

    std::optional<std::filesystem::path> json, jsonl, molden, fchk;
    std::vector<CubeRequest> cubes;
    std::optional<double> cube_spacing, cube_margin;  ///< ångström
    bool populations = true;
    bool benchmark = false, dry_run = false;

    std::optional<std::filesystem::path> checkpoint, restart;
    std::optional<double> checkpoint_interval, time_limit, rank_timeout;  ///< seconds

    bool model_potential = false;
    std::optional<double> coulomb_skip;    ///< a Coulomb term whose bound is under this is skipped
    std::optional<double> coulomb_double;  ///< one whose bound is over this is done in double precision

    [[nodiscard]] bool needs_hessians() const { return tasks.frequencies || tasks.ts || tasks.irc || hessian_every; }
    [[nodiscard]] bool has(OptionId option) const { return std::ranges::count(given, option) > 0; }

    /// The option then counts as given.
    template <class T>
    void set(T Options::* member, std::type_identity_t<T> value) {
        this->*member = std::move(value);
        mark_given(member);
    }
    void mark_given(OptionId option) {
        if (!has(option)) given.push_back(option);
    }

    [[nodiscard]] AngularForm angular_form() const {
        return cartesian ? AngularForm::cartesian : spherical ? AngularForm::spherical : AngularForm::by_family;
    }
    [[nodiscard]] bool correlates() const {
        return method == "ri-mp2" || method == "b2plyp" || method.starts_with("revdsd-");
    }
    [[nodiscard]] bool uses_smd() const {
        return solvent_model == SolventModelChoice::smd || solvent_model == SolventModelChoice::smd18;
    }
    [[nodiscard]] std::optional<Continuum> continuum() const;
    [[nodiscard]] std::string file_prefix() const { return prefix.value_or(input.stem().string()); }
    /// Without --checkpoint it is kept only until the job has succeeded.
    [[nodiscard]] std::filesystem::path checkpoint_file() const {
        return checkpoint.value_or(file_prefix() + "_stopped.h5");
    }
};

[[nodiscard]] const Options& default_options();

template <class T>
OptionId::OptionId(T Options::* member) : in_defaults_(&(default_options().*member)) {}

}  // namespace hayate
