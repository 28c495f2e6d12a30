#include "app/model.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "io/geometry.hpp"

namespace hayate {
namespace {

Molecule read_molecule(const Options& options) {
    Molecule molecule = read_geometry(options.input);
    molecule.charge = options.charge.value_or(molecule.charge);
    molecule.multiplicity = options.multiplicity.value_or(molecule.multiplicity);
    try {
        check_electrons(molecule);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", options.input.string(), error.what()));
    }
    return molecule;
}

}  // namespace

KohnShamModel read_model(const Options& options) {
    const Molecule molecule = read_molecule(options);
    const Functional functional(options.method);
    if (options.model_potential && !functional.on_grid()) {
        throw InputError(
            fmt::format("--model-potential contradicts --method {}, which has no grid", functional.name()));
    }
    const Dispersion dispersion(functional, options.dispersion);
    dispersion.check(molecule);
    return {molecule,
            load_basis(options.basis, molecule.elements(), options.angular_form),
            functional,
            GridChoice(options.grid.value_or(functional.needs_tau() ? "ultrafine" : "fine")),
            {options.precision, options.convergence, options.coulomb_skip, options.coulomb_double},
            options.overlap_cut,
            options.model_potential,
            options.coulomb,
            options.unrestricted,
            options.mixed_guess,
            dispersion};
}

}  // namespace hayate
