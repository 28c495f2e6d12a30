// Between the packed matrices of the Fock build and a distribution's dense ones.
#pragma once

#include <optional>

#include "linalg/packed_halo.hpp"

namespace hayate {

/// The distribution's memory may be another than the layout's. Then packed matrices cross over, by bring() and send(),
/// and all else here takes and gives them in the distribution's memory. A divided layout must have the distribution's
/// ranks and memory. Its matrices are whole on every rank while a call lasts, and every call is then collective.
class Packing {
public:
    Packing(const MatrixDistribution& distribution, const PackedLayout& layout);

    /// Of the matrices in the distribution's memory.
    [[nodiscard]] const PackedLayout& layout() const { return copy_ ? *copy_ : original_; }

    template <class Role>
    [[nodiscard]] PackedMatrix<Role> bring(PackedMatrix<Role> matrix) const {
        return moved(std::move(matrix), layout());
    }
    template <class Role>
    [[nodiscard]] PackedMatrix<Role> send(PackedMatrix<Role> matrix) const {
        return moved(std::move(matrix), original_);
    }

    [[nodiscard]] SharedMatrix unpack(const OperatorMatrix& matrix) const;
    /// An operator times B, none of which travels.
    [[nodiscard]] SharedMatrix times(const OperatorMatrix& matrix, const SharedMatrix& b) const;
    /// The density `factor` AᵀA, which is the same on all its ranks to the last bit. Collective.
    [[nodiscard]] DensityMatrix density(const SharedMatrix& a, double factor) const {
        return packed_product(a, a, factor, MatrixSymmetry::symmetric);
    }
    /// The same for `factor` (AᵀB ± BᵀA).
    [[nodiscard]] DensityMatrix density(const SharedMatrix& a, const SharedMatrix& b, double factor,
                                        MatrixSymmetry symmetry = MatrixSymmetry::symmetric) const;

private:
    /// Of a divided layout. It is planned when it is first needed.
    [[nodiscard]] const PackedHalo& whole() const;
    /// `factor` AᵀB, which must have that symmetry.
    [[nodiscard]] DensityMatrix packed_product(const SharedMatrix& a, const SharedMatrix& b, double factor,
                                               MatrixSymmetry symmetry) const;

    template <class Role>
    [[nodiscard]] PackedMatrix<Role> moved(PackedMatrix<Role> matrix, const PackedLayout& to) const {
        if (!copy_) return matrix;
        return {to, Buffer(to.backend(), matrix.download()), matrix.symmetry()};
    }

    MatrixDistribution distribution_;
    const PackedLayout& original_;
    std::optional<PackedLayout> copy_;  ///< in the distribution's memory, if that is another
    mutable std::optional<PackedHalo> whole_;
};

}  // namespace hayate
