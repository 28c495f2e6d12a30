#include "properties/hirshfeld.hpp"

#include <cmath>

#include "grid/steps.hpp"
#include "integrals/loaded_cells.hpp"
#include "properties/visit_blocks.hpp"

namespace hayate {
namespace {

using Stockholders = step::DivideAmongAtoms;

void append_table(const FreeAtom& atom, std::vector<double>& tables) {
    constexpr double least = 1e-200;
    for (int step = 0; step < Stockholders::steps; ++step) {
        double& density = tables.emplace_back(least);
        for (const NormalisedShell& subshell : atom.subshells)
            density += std::pow(subshell.radial(std::pow(step / Stockholders::steps_per_root_bohr, 2)), 2);
    }
    tables.push_back(least);
}

/// Fewer than the nucleus's charge, if the basis lacks a subshell.
double electrons_of(const FreeAtom& atom) {
    double electrons = 0;
    for (const RadialSample& sample : atom.samples) electrons += sample.volume * sample.density;
    return std::round(electrons);
}

}  // namespace

// Only what the density has gained over the free atoms' is integrated. It is so smooth that the coarse grid will do.
std::vector<double> hirshfeld_charges(const Hamiltonian& hamiltonian, const ScfResult& result) {
    const Machine& machine = hamiltonian.machine();
    const Basis& basis = hamiltonian.basis();
    const PackedLayout& layout = hamiltonian.pairs().layout();
    const Grid grid(hamiltonian.pairs().division(), machine.ranks, basis,
                    hamiltonian.accuracy().applied_to(GridChoice("coarse")));
    DensityMatrix gained_matrix = total_density(result.densities) - hamiltonian.promolecule().density();
    std::optional<PackedHalo> halo;
    if (layout.is_divided())
        gained_matrix = halo.emplace(PackedHalo::among(layout, grid.live_atoms())).spread(gained_matrix);
    const DensityChange gain = DensityChange::whole(gained_matrix, hamiltonian.accuracy().grid);

    std::vector<double> tables;
    std::map<int, std::pair<int, double>> table_and_electrons;  // by kind
    for (int table = 0; const auto& [kind, atom] : hamiltonian.promolecule().atoms()) {
        append_table(atom, tables);
        table_and_electrons[kind] = {table++, electrons_of(atom)};
    }
    std::vector<Atom> holders;
    std::vector<int> table_of;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        if (basis.atom(atom).ghost) continue;
        holders.push_back(basis.atom(atom));
        table_of.push_back(table_and_electrons.at(basis.kind(atom)).first);
    }

    Backend& backend = machine.backend;
    const LoadedCells cells(backend, AtomCells(holders));
    const Buffer loaded_tables(backend, tables);
    const Buffer loaded_table_of(backend, table_of);
    auto sums = Buffer<double>::zeros(backend, Stockholders::copies * holders.size());
    for_each_grid_batch(grid, [&](const GridBatch& batch, std::span<const int> /*blocks*/) {
        backend.for_each(batch.points(),
                         Stockholders{batch.view(), batch.weights().data(), field_of(gain)(batch).data(), cells.view(),
                                      loaded_table_of.data(), loaded_tables.data(), sums.data()});
    });
    std::vector<double> gained(holders.size());
    for (std::size_t i = 0; const double part : sums.download()) gained[i++ % holders.size()] += part;
    machine.ranks.sum(gained);

    std::vector<double> charges(basis.atom_count());
    for (int atom = 0, holder = 0; atom < basis.atom_count(); ++atom) {
        if (!basis.atom(atom).ghost)
            charges[atom] =
                basis.atom(atom).charge() - table_and_electrons.at(basis.kind(atom)).second - gained[holder++];
    }
    return charges;
}

}  // namespace hayate
