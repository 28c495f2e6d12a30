#include "properties/populations.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/packing.hpp"
#include "linalg/products.hpp"
#include "properties/hirshfeld.hpp"
#include "properties/sparse_populations.hpp"
#include "scf/solution.hpp"

namespace hayate {
namespace {

std::vector<double> column_of(const MatrixDistribution& distribution, const SharedMatrix& a, int column) {
    std::vector<double> values(a.rows());
    distribution.backend.transfer(values.data(), a.slab.column_range(column, 1).data, values.size() * sizeof(double));
    return values;
}

/// Each rank adds what its columns give.
class Sums {
public:
    Sums(const Hamiltonian& hamiltonian, double occupancy)
        : distribution_(hamiltonian.machine().distribution),
          basis_(hamiltonian.basis()),
          orthogonaliser_(hamiltonian.orthogonaliser()),
          packing_(distribution_, hamiltonian.pairs().layout()),
          occupancy_(occupancy),
          atoms_(basis_.atom_count()),
          atom_of_(basis_.atom_of()),
          mulliken_(atoms_),
          lowdin_(atoms_),
          bonds_(atoms_ * (atoms_ - 1) / 2) {}

    /// A spin's projector P.
    void add(SharedMatrix p) {
        add_lowdin(p);
        const SharedMatrix sp = packing_.times(packing_.bring(orthogonaliser_.overlap.clone()), p);
        p = {};
        add_mulliken_and_mayer(distribution_.transposed(sp, sp.columns), sp);
    }

    /// Without Hirshfeld's.
    Populations total() && {
        for (std::vector<double>* values : {&mulliken_, &lowdin_, &bonds_}) distribution_.ranks.sum(*values);
        Populations found;
        for (int a = 0; a < atoms_; ++a) {
            found.mulliken.push_back(basis_.atom(a).charge() - mulliken_[a]);
            found.lowdin.push_back(basis_.atom(a).charge() - lowdin_[a]);
            for (int b = a + 1; b < atoms_; ++b) {
                if (bond(a, b) >= least_bond_order) found.mayer.push_back({a, b, bond(a, b)});
            }
        }
        return found;
    }

private:
    double& bond(Index a, Index b) { return bonds_[b * (b - 1) / 2 + a]; }

    /// A function's electrons are n (√S P √S)_μμ.
    void add_lowdin(const SharedMatrix& p) {
        const SharedMatrix root = orthogonaliser_.root_of_overlap(distribution_),
                           image = product(distribution_, p, root);
        for (int column = 0; column < root.slab.columns(); ++column) {
            const Index start = Index(column) * root.rows();
            lowdin_[atom_of_[root.first + column]] +=
                occupancy_ *
                distribution_.backend.dot(root.rows(), root.slab.data() + start, image.slab.data() + start);
        }
    }

    /// A bond's order is 2 Σ (PS)μν (PS)νμ over both spins: Mayer, Int. J. Quantum Chem. 29, 73 (1986).
    void add_mulliken_and_mayer(const SharedMatrix& ps, const SharedMatrix& sp) {
        for (int column = 0; column < ps.slab.columns(); ++column) {
            const int nu = ps.first + column, atom = atom_of_[nu];
            const std::vector<double> there = column_of(distribution_, ps, column),
                                      back = column_of(distribution_, sp, column);
            mulliken_[atom] += occupancy_ * there[nu];
            for (int mu = 0; mu < basis_.first_function(atom); ++mu)
                bond(atom_of_[mu], atom) += 2 * occupancy_ * there[mu] * back[mu];
        }
    }

    const MatrixDistribution& distribution_;
    const Basis& basis_;
    const Orthogonaliser& orthogonaliser_;
    Packing packing_;
    double occupancy_;
    Index atoms_;
    std::vector<int> atom_of_;
    std::vector<double> mulliken_, lowdin_, bonds_;
};

Populations from_orbitals(const Hamiltonian& hamiltonian, const ScfResult& result) {
    Sums sums(hamiltonian, result.levels.size() == 1 ? 2 : 1);
    for (int spin = 0; spin < std::ssize(result.levels); ++spin)
        sums.add(projector(hamiltonian.machine().distribution, result, spin));
    return std::move(sums).total();
}

}  // namespace

Populations populations(const Hamiltonian& hamiltonian, const ScfResult& result) {
    Populations found = result.orbitals.empty() ? sparse_populations(hamiltonian.basis(), result.densities_only)
                                                : from_orbitals(hamiltonian, result);
    found.hirshfeld = hirshfeld_charges(hamiltonian, result);
    return found;
}

}  // namespace hayate
