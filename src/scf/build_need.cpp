#include "scf/build_need.hpp"

#include <algorithm>
#include <cmath>

#include "integrals/census.hpp"
#include "xc/fields.hpp"

namespace hayate {
namespace {

constexpr double number = sizeof(double);

/// In bytes: the tables of roots, a thread's or a block's basis values, and all else that is small.
constexpr double tables = 24e6;
/// An octree's links and expansions, for each atom. A dense cluster has the most.
constexpr double far_field_by_atom = 4e5;

double grid_points(const KohnShamModel& model) {
    std::map<int, double> of_element;
    for (const int element : model.molecule.elements())
        of_element[element] = double(AtomicGrid(element, model.grid).offsets.size());
    double points = 0;
    for (const Atom& atom : model.molecule.atoms) points += of_element[atom.element];
    return points;
}

}  // namespace

BuildNeed build_need(const KohnShamModel& model, int sharers) {
    const Basis basis(model.molecule, model.basis_set);
    const PairCensus pairs(basis);
    const double atoms = basis.atom_count(), spins = model.spins().count();
    const bool exchange = model.functional.exact_exchange().any();

    // A hundredth of the kets in both precisions may take half of what is free, and one of the potentials a quarter.
    const double batches = (2 * 56 * pairs.quads + 4 * number * pairs.hermites / sharers) / 100;
    const double far_field = model.coulomb == CoulombChoice::direct ? 0 : far_field_by_atom * atoms;
    double fixed =
        tables + batches + far_field + (sizeof(Distribution) + 4) * pairs.distributions + sizeof(int) * atoms * atoms;
    BuildNeed need{0, far_field / 2 + 4 * pairs.distributions, (sizeof(Distribution) + 64) * pairs.distributions};
    if (exchange) {
        // Each product is a bra's quad and three numbers of a ket, in both precisions, in tiles that are 2/3 full.
        const double quads = pairs.products + pairs.shell_pairs;
        fixed += 12 * (4 + 3 * 1.5) * quads + 64 * pairs.shell_pairs;
        need.planning = std::max(need.planning, number * (3 * 4 + 2 * 3 * 1.5) * quads);
    } else {
        fixed += number * pairs.packed * (6 + 5 * spins);
    }
    if (model.functional.on_grid()) {
        const double points = grid_points(model);
        const FieldShape shape{int(spins), model.functional.needs_tau()};
        constexpr double plan_by_point = 24;  // its place, its weight, and its part of a block's list of shells
        need.on_host += plan_by_point * points + (2 * shape.values() + 1) * number * points / sharers;
    }
    need.on_backend = 1.5 * fixed;  // the grid may take a third of the room
    return need;
}

}  // namespace hayate
