// The step from a Fock matrix to the occupied orbitals.
#pragma once

#include <optional>
#include <vector>

#include "scf/machine.hpp"
#include "scf/rotation.hpp"

namespace hayate {

/// How far the occupied orbitals are from spanning eigenvectors of a Fock matrix.
struct Residual {
    Buffer<double> commutator;  ///< the triangle of FP - PF in the orthonormal basis
    double gradient_norm;       ///< of the energy by the orbital rotations, as 2 |F_virtual,occupied|
};

/// Occupying and diagonalising are collective.
class Orbitals {
public:
    Orbitals(const Machine& machine, const Matrix& orthogonaliser, int occupied)
        : machine_(machine), backend_(machine.backend), x_(orthogonaliser), count_(occupied) {}

    /// Occupies the lowest eigenvectors, by rotating the last ones if that is allowed and they are near.
    void occupy(const Matrix& fock);
    /// Occupies the lowest eigenvectors, and returns all the eigenvalues.
    std::vector<double> diagonalise(const Matrix& fock);

    /// The density matrix of one spin.
    [[nodiscard]] Matrix density() const { return backend_.product(occupied_, occupied_.t()); }
    [[nodiscard]] Residual residual(const Matrix& fock) const;
    [[nodiscard]] int diagonalisations() const { return diagonalisations_; }

private:
    const Machine& machine_;
    Backend& backend_;
    const Matrix& x_;
    int count_;
    Matrix occupied_, orthonormal_occupied_;  ///< over the basis functions, and over the columns of X
    /// The eigenvectors of the last diagonalisation in the same two forms, and the rotation away from them.
    Matrix eigenvectors_, orthonormal_eigenvectors_;
    std::optional<Rotation> rotation_;
    int diagonalisations_ = 0;
};

}  // namespace hayate
