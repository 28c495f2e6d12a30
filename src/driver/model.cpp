#include "driver/model.hpp"

#include <fmt/format.h>

#include "chem/atom_cells.hpp"
#include "core/composite_methods.hpp"
#include "core/errors.hpp"
#include "core/units.hpp"
#include "driver/fast.hpp"
#include "grid/lebedev.hpp"
#include "io/basis/auxiliary_sets.hpp"
#include "io/structures/point_charges.hpp"

namespace hayate {
namespace {

/// Even a single Gaussian for a 1s orbital has an exponent of 0.28 Z². A valence basis that has lost its core potential
/// would give an energy that means nothing.
void check_inner_shells(const Molecule& molecule, const BasisSet& set) {
    constexpr int neon = 10;
    for (int index = 0; const Atom& atom : molecule.atoms) {
        double steepest = 0;
        for (const Shell& shell : set.on(index++, atom.element))
            steepest = std::max(steepest, std::ranges::max(shell.exponents));
        if (atom.charge() == atom.element && atom.element > neon && steepest < 0.2 * atom.element * atom.element) {
            throw InputError(fmt::format("basis {} has neither inner shells nor a core potential for {}", set.name,
                                         molecule.symbol(index - 1)));
        }
    }
}

Molecule molecule_of(const Options& options, const InputJob& input, const BasisSet& set) {
    Molecule molecule = input.molecule;
    set.set_cores(molecule);
    check_inner_shells(molecule, set);
    molecule.charge = options.charge.value_or(molecule.charge);
    molecule.multiplicity = options.multiplicity.value_or(molecule.multiplicity);
    try {
        check_electrons(molecule);
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}: {}", input.charge_place.empty() ? input.place : input.charge_place, error.what()));
    }
    return molecule;
}

BasisSet named_basis(const Options& options, InputJob& input) {
    const GaussianBasisName meant = basis_name(options, input);
    std::ranges::copy(meant.notes, std::back_inserter(input.notes));
    return load_basis(meant.name, input.molecule.elements(), options.angular_form());
}

BasisSet basis_of(const Options& options, InputJob& input, const BasisSet* stored) {
    const GaussianParts parts = input.gaussian.value_or(GaussianParts());
    const bool named = options.has(&Options::basis) || (parts.gen.empty() && stored == nullptr);
    BasisSet set = named               ? named_basis(options, input)
                   : stored != nullptr ? *stored
                                       : load_gen_basis(parts.gen, input.molecule, parts.cores, &input.notes);
    if (parts.gen.empty()) add_gen_cores(parts.cores, input.molecule, set, &input.notes);
    if (options.angular_form() == AngularForm::by_family) {
        set_forms(set, parts.spherical_d, parts.spherical_f);
    } else {
        set_forms(set, options.angular_form() == AngularForm::spherical,
                  options.angular_form() == AngularForm::spherical);
    }
    return set;
}

void check_composite_basis(std::string_view method, const BasisSet& set) {
    if (const CompositeMethod* composite = find_composite(method);
        composite != nullptr && set.name != composite->basis) {
        throw InputError(fmt::format("the basis {} contradicts --method {}, which was fitted in {}: name no basis",
                                     set.name, method, composite->basis));
    }
}

Dispersion dispersion_of(const Options& options, const Functional& functional) {
    if (functional.own_dispersion() && options.has(&Options::dispersion) &&
        options.dispersion == DispersionChoice::none)
        throw InputError(fmt::format("--dispersion none contradicts --method {}, which has its own", options.method));
    return Dispersion(functional, options.dispersion);
}

/// Its weights' square roots are taken.
GridChoice exchange_grid_named(std::string_view name) {
    GridChoice grid(name);
    if (std::ranges::any_of(lebedev_rule(grid.angular), [](const AngularPoint& point) { return point.weight < 0; }))
        throw InputError(fmt::format("--exchange-grid cannot have {} angular points, of which some weigh less than 0",
                                     grid.angular));
    return grid;
}

void add_seminumerical_exchange(const Options& options, KohnShamModel& model) {
    if (options.exchange != ExchangeChoice::seminumerical) return;
    if (!model.functional.exact_exchange().any()) {
        throw InputError(fmt::format("--exchange seminumerical contradicts --method {}, which has no exact exchange",
                                     model.functional.name()));
    }
    // The quadrature's error is in proportion to the share of exact exchange at short range.
    constexpr double most_for_medium = 0.3;
    const bool is_mild = std::abs(model.functional.exact_exchange().full) <= most_for_medium;
    model.exchange_grid = exchange_grid_named(options.exchange_grid.value_or(is_mild ? "medium" : "dense"));
}

void add_fits(const Options& options, KohnShamModel& model) {
    if (options.fit != FitChoice::none) {
        const FitPurpose purpose = options.fit == FitChoice::j ? FitPurpose::coulomb : FitPurpose::exchange;
        // The default sets may change with the elements, and JFIT's errors cancel too little for --fast.
        model.fit = {options.fit, options.fast && !options.aux_basis
                                      ? universal_auxiliary_set(model.basis_set, model.molecule)
                                      : auxiliary_set(purpose, options.aux_basis, model.basis_set, model.molecule)};
    }
    if (const ExactExchange form = model.functional.exact_exchange();
        model.fits_exchange() && std::min(form.full, form.full + form.attenuated) < -1e-12) {
        throw InputError(
            fmt::format("--fit jk cannot fit the negative exact exchange of {}: use --fit j", options.method));
    }
    if (!model.functional.mp2()) return;
    if (model.spins().kind == Spins::Kind::restricted_open) {
        throw InputError(fmt::format(
            "--method {} takes an open shell only unrestricted, which contradicts --restricted", options.method));
    }
    model.correlation = {
        auxiliary_set(FitPurpose::correlation, options.mp2_basis, model.basis_set, model.molecule),
        options.all_electron,
        options.precision == Precision::mixed ? ProductPrecision::single : ProductPrecision::double_only};
}

/// A driver may leave the molecule's own atoms in the file, with charges of 0.
void refuse_charges_on_atoms(std::span<const PointCharge> charges, const Molecule& molecule, std::string_view source) {
    const AtomCells cells(molecule.atoms);
    for (const PointCharge& point : charges) {
        cells.view().for_each_within(point.position, 0.1 / angstrom_per_bohr, [&](int atom, Vec3 /*position*/) {
            if (point.charge == 0 || molecule.atoms[atom].ghost) return;
            throw InputError(fmt::format("{}: point charge {} is on the same spot as atom {}", source,
                                         &point - charges.data() + 1, atom + 1));
        });
    }
}

void check_spheres(const Continuum& continuum, const Molecule& molecule) {
    for (const auto& [atom, radius] : continuum.own_radii.of_atom) {
        if (atom >= std::ssize(molecule.atoms) || molecule.atoms[atom].ghost) {
            throw InputError(
                fmt::format("the cavity has a radius for atom {}, which is a ghost or not in the molecule", atom + 1));
        }
    }
    for (int index = 0; const Atom& atom : molecule.atoms) {
        if (!atom.ghost) std::ignore = continuum.radius(index, atom.element);
        ++index;
    }
}

void add_surroundings(const Options& options, const InputJob& input, KohnShamModel& model) {
    model.continuum = options.continuum();
    if (model.continuum) check_spheres(*model.continuum, model.molecule);
    const std::optional<std::filesystem::path>& file = options.point_charges;
    if (!file && input.point_charges.empty()) return;
    model.point_charges = std::make_shared<std::vector<PointCharge>>(
        file ? parse_point_charges(read_text_file(*file), file->string()) : input.point_charges);
    refuse_charges_on_atoms(*model.point_charges, model.molecule, file ? file->string() : input.place);
}

}  // namespace

GaussianBasisName basis_name(const Options& options, const InputJob& input) {
    const bool from_route = input.gaussian && input.options.has(&Options::basis);
    return from_route ? gaussian_basis_name(options.basis, input.molecule.elements())
                      : GaussianBasisName{options.basis, {}};
}

void check_names(const Options& options) {
    std::ignore = dispersion_of(options, Functional(options.method));
    check_composite_basis(options.method, load_basis(options.basis, {}, options.angular_form()));
    for (const std::optional<std::string>& name : {options.aux_basis, options.mp2_basis}) {
        if (name) std::ignore = load_auxiliary_basis(*name, {});
    }
    if (options.point_charges) std::ignore = read_text_file(*options.point_charges);
    if (options.grid) std::ignore = GridChoice(*options.grid);
    if (options.vv10_grid) std::ignore = GridChoice(*options.vv10_grid);
    if (options.exchange_grid) std::ignore = exchange_grid_named(*options.exchange_grid);
}

KohnShamModel make_model(const Options& options, InputJob& input, const BasisSet* stored) {
    BasisSet basis_set = basis_of(options, input, stored);
    check_composite_basis(options.method, basis_set);
    const Molecule molecule = molecule_of(options, input, basis_set);
    const Functional functional(options.method);
    if (options.model_potential && !functional.on_grid()) {
        throw InputError(
            fmt::format("--model-potential contradicts --method {}, which has no grid", functional.name()));
    }
    const Dispersion dispersion = dispersion_of(options, functional);
    dispersion.check(molecule);
    KohnShamModel model{
        molecule,
        std::move(basis_set),
        functional,
        GridChoice(options.grid.value_or(functional.needs_tau() || input.gaussian ? "ultrafine" : "fine")),
        {options.precision, options.convergence, options.coulomb_skip, options.coulomb_double, options.fast},
        options.overlap_cut,
        options.model_potential,
        options.coulomb,
        options.unrestricted,
        options.mixed_guess,
        dispersion,
        options.restricted};
    model.density_solver = options.density_solver;
    if (options.vv10_grid && !functional.vv10())
        throw InputError(fmt::format("--vv10-grid contradicts --method {}, which has no VV10", functional.name()));
    if (options.vv10_grid) model.vv10_grid = GridChoice(*options.vv10_grid);
    const Options chosen = with_fast_choices(options, functional.exact_exchange(), model.basis_set);
    add_seminumerical_exchange(chosen, model);
    add_fits(chosen, model);
    add_surroundings(options, input, model);
    return model;
}

}  // namespace hayate
