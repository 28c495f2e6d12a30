#include "scf/diagonalisation.hpp"

#include <cmath>
#include <numeric>

#include "linalg/products.hpp"
#include "scf/frontier.hpp"
#include "scf/model_hessian.hpp"
#include "scf/smearing.hpp"
#include "scf/solution.hpp"

namespace hayate {

SharedMatrix Diagonalisation::in_basis(const OperatorMatrix& fock, const SharedMatrix& basis) const {
    return inner_product(distribution_, basis, cycles_.packing.times(fock, basis));
}

void Diagonalisation::follow(const OperatorMatrix& fock) {
    if (levels_.occupied == 0) return;
    occupied_ = {};
    if (rotation_) {
        if (const std::optional<SharedMatrix> rotated = rotation_->follow(in_basis(fock, eigenvectors_))) {
            occupied_ = outer_product(distribution_, *rotated, eigenvectors_);
            return;
        }
    }
    solve(fock);
}

void Diagonalisation::solve(const OperatorMatrix& fock) {
    // The eigensolver's work space takes the place of these.
    rotation_.reset();
    occupied_ = {};
    eigenvectors_ = {};

    SharedMatrix orthonormal = in_basis(fock, x());
    levels_.energies = distribution_.diagonalise(cycles_.machine.eigensolver, orthonormal);
    ++cycles_.diagonalisations;
    eigenvectors_ = product(distribution_, x(), orthonormal);
    orthonormal = {};
    cycles_.spurious.put_last(eigenvectors_, levels_, 0);
    occupy_lowest();
}

void Diagonalisation::adopt(const NearbyOrbitals& nearby, int spin) {
    occupied_ = orthonormal_rows(cycles_.machine, cycles_.problem.orthogonaliser,
                                 coefficients_of(cycles_.machine, nearby, spin), levels_.occupied);
}

void Diagonalisation::copy_from(const Diagonalisation& other) {
    levels_.energies = other.levels_.energies;
    eigenvectors_ = other.eigenvectors_.clone();
    occupy_lowest();
}

double Diagonalisation::band_energy() const {
    return std::accumulate(levels_.energies.begin(), levels_.energies.begin() + levels_.occupied, 0.0);
}

bool Diagonalisation::hints_at_instability() const {
    return hayate::hints_at_instability(cycles_, eigenvectors_, levels_);
}

void Diagonalisation::occupy_lowest() {
    if (levels_.occupied > 0) occupied_ = distribution_.transposed(eigenvectors_, levels_.occupied);
    if (cycles_.machine.may_rotate && has_frontier() && !cycles_.spurious.any())
        rotation_.emplace(distribution_, levels_.occupied, x().columns);
}

void Diagonalisation::mix_frontier(double sense) {
    if (!has_frontier()) return;
    distribution_.ranks.copy_from(0, levels_.energies);
    const Frontier frontier(levels_);
    const int first = frontier.first, size = frontier.size;
    const SharedMatrix picking =
        distribution_.matrix(size, x().columns, [&](int row, int column) { return first + row == column ? 1.0 : 0.0; });
    const Matrix rows = distribution_.gather(outer_product(distribution_, picking, eigenvectors_), 0);
    std::vector<double> mixtures(Index(frontier.filled) * size);
    if (distribution_.ranks.rank() == 0)
        mixtures = frontier.mixtures(rows.values().download(), cycles_.problem.layout.on_host().atom_of, sense);
    distribution_.ranks.copy_from(0, mixtures);

    const SharedMatrix mixing = distribution_.matrix(levels_.occupied, x().columns, [&](int row, int column) {
        if (row < first) return row == column ? 1.0 : 0.0;
        return column >= first && column < first + size ? mixtures[Index(row - first) * size + column - first] : 0.0;
    });
    occupied_ = outer_product(distribution_, mixing, eigenvectors_);
    rotation_.reset();
}

double Diagonalisation::smear_at(double temperature) {
    if (!has_frontier()) return 0;
    distribution_.ranks.copy_from(0, levels_.energies);
    const Smeared smeared = smear(levels_, temperature);
    const SharedMatrix roots = distribution_.matrix(
        int(smeared.fillings.size()), x().columns,
        [&](int row, int column) { return row == column ? std::sqrt(smeared.fillings[row]) : 0.0; });
    occupied_ = outer_product(distribution_, roots, eigenvectors_);
    rotation_.reset();
    return smeared.entropy_term;
}

// Over the columns of X, the orbitals' images under F are CᵀFX.
Commutator Diagonalisation::commutator(const OperatorMatrix& fock) const {
    if (levels_.occupied == 0) return {};
    SharedMatrix images = product(distribution_, occupied_, cycles_.packing.unpack(fock));
    images = product(distribution_, images, x());
    Buffer<double> own = antisymmetric_product(distribution_, images,
                                               cycles_.problem.orthogonaliser.coordinates(distribution_, occupied_));
    return {distribution_.norm(own.data(), Index(own.size())), std::move(own)};
}

}  // namespace hayate
