// The real rotations between occupied and empty orbitals, as a vector space that the ranks share.
//
// A rotation K turns occupied orbital i towards orbital a by K_ia radians, as C ← C exp(Kᵀ - K). It has a matrix for
// each set of orbitals, with a row for each occupied one and a column for every one, and zeros where the two are
// filled alike. So closed, unrestricted and restricted open shells differ only in which elements count.
#pragma once

#include <cmath>

#include "hamiltonian/machine.hpp"
#include "hamiltonian/spins.hpp"
#include "linalg/packing.hpp"

namespace hayate {

/// This rank's columns of a rotation's matrices, end to end.
using Angles = Buffer<double>;

/// Orbitals are given by set, with a column for each and the occupied ones first. Every call but zeros() is collective,
/// and every number that it returns is the same on all ranks.
class RotationSpace {
public:
    RotationSpace(const Machine& on, const Packing& by, Spins with, int orbital_count);

    /// Of this rank's part of a rotation.
    [[nodiscard]] int size() const { return int(offsets_.back()); }
    [[nodiscard]] Angles zeros() const { return Angles::zeros(distribution.backend, offsets_.back()); }
    [[nodiscard]] std::vector<double> dots(std::span<const Angles> many, const Angles& one) const;
    [[nodiscard]] double dot(const Angles& a, const Angles& b) const { return dots(std::span(&a, 1), b).front(); }
    [[nodiscard]] double length(const Angles& angles) const { return std::sqrt(dot(angles, angles)); }
    [[nodiscard]] Angles combination(std::span<const Angles> many, std::span<const double> weights) const;

    /// Many rotations are the columns of a matrix. These two copy one from a row on, and are not collective.
    [[nodiscard]] Angles take(const Matrix& many, int column, int row = 0) const;
    void put(const Angles& angles, Matrix& many, int column, int row = 0) const;
    /// AᵀB, by columns.
    [[nodiscard]] std::vector<double> inner(Factor a, Factor b) const;
    [[nodiscard]] std::vector<double> lengths(const Matrix& many) const;

    /// Where a set's matrix lies in Angles.
    [[nodiscard]] Slab<Index> part(int set) const { return {offsets_[set], offsets_[set + 1] - offsets_[set]}; }
    /// The square matrix K - Kᵀ of a set.
    [[nodiscard]] SharedMatrix generator(int set, const Angles& angles) const;
    /// Adds those elements of a matrix, shaped like a spin's set's, that turn its occupied orbitals to its empty ones.
    void add_block(int spin, double factor, const SharedMatrix& matrix, Angles& angles) const;

    /// The derivatives of Σ tr(D F) by the angles, 2 n F_ia, with n electrons in an orbital and an F for each spin.
    [[nodiscard]] Angles slopes(std::span<const SharedMatrix> sets, std::span<const OperatorMatrix> operators) const;
    /// An operator between a set's orbitals, with a row for each occupied one.
    [[nodiscard]] SharedMatrix occupied_rows(const SharedMatrix& of_set, int set, const OperatorMatrix& matrix) const;
    /// The way back: factor × Σ M_ip (C_i C_pᵀ ± C_p C_iᵀ), as the terms take it.
    [[nodiscard]] DensityMatrix density_of(const SharedMatrix& of_set, const SharedMatrix& rows, double factor,
                                           MatrixSymmetry symmetry) const;
    /// A spin's density to first order in the angles, with the factor n. An imaginary rotation's is antisymmetric.
    [[nodiscard]] DensityMatrix density_change(std::span<const SharedMatrix> sets, int spin, const Angles& angles,
                                               MatrixSymmetry symmetry = MatrixSymmetry::symmetric) const;

    const Machine& machine;
    const MatrixDistribution& distribution;
    const Packing& packing;
    const Spins spins;
    const int orbitals;
    const ColumnSlab columns;  ///< this rank's

private:
    std::vector<Index> offsets_{0};
};

}  // namespace hayate
