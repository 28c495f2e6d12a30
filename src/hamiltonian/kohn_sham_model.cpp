#include "hamiltonian/kohn_sham_model.hpp"

#include "integrals/segments.hpp"

namespace hayate {

KohnShamModel KohnShamModel::at(std::span<const Vec3> positions) const {
    KohnShamModel moved = *this;
    moved.molecule = molecule.at(positions);
    return moved;
}

Spins KohnShamModel::spins() const {
    const int unpaired = molecule.multiplicity - 1, beta = (molecule.electrons() - unpaired) / 2;
    if (unpaired == 0 && !unrestricted && !mixed_guess) return Spins::closed_shell(beta);
    return {restricted || functional.name() == "rohf" ? Spins::Kind::restricted_open : Spins::Kind::unrestricted,
            beta + unpaired, beta};
}

// Without polarisation functions, the analytic integrals of a change of the density are as fast as any grid.
bool KohnShamModel::gains_by_rough_exchange() const {
    if (exchange_grid) return true;
    if (fits_exchange() || accuracy.precision != Precision::mixed) return false;
    constexpr int least_of_an_atom = 8;
    const Basis basis(molecule, basis_set);
    return basis.size() >= rough_exchange_from && basis.size() >= least_of_an_atom * basis.atom_count();
}

ScfSize KohnShamModel::size() const {
    const Basis basis(molecule, basis_set);
    int cartesian = 0;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        for (const NormalisedShell& shell : basis.on(atom).shells) cartesian += cartesian_count(shell.l);
    }
    if (!exchange_grid && !fits_exchange()) cartesian = Segments(basis).cartesian_functions();
    return {.functions = basis.size(),
            .spins = spins().count(),
            .exchange_functions = functional.exact_exchange().any() ? cartesian : 0,
            .stand_ins = int(exchange_grid.has_value()) + int(has_rough_grid())};
}

}  // namespace hayate
