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

ScfSize KohnShamModel::size() const {
    const Basis basis(molecule, basis_set);
    int cartesian = 0;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        for (const NormalisedShell& shell : basis.on(atom).shells) cartesian += cartesian_count(shell.l);
    }
    if (!exchange_grid && !fits_exchange()) cartesian = Segments(basis).cartesian_functions();
    return {basis.size(), spins().count(), functional.exact_exchange().any() ? cartesian : 0};
}

}  // namespace hayate
