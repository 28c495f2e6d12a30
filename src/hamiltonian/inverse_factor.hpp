// A block-sparse Z with Zᵀ S Z = 1, made from matrix products alone. But for truncation it is Löwdin's S^(-1/2), and
// its columns are the orthonormal functions of a solver without orbitals.
#pragma once

#include <memory>

#include "hamiltonian/balance.hpp"
#include "hamiltonian/wait_clock.hpp"
#include "linalg/sparse_algebra.hpp"
#include "linalg/sparse_packing.hpp"
#include "linalg/stored_blocks.hpp"

namespace hayate {

struct FactorRequest {
    std::vector<Vec3> centres;  ///< by function
    Truncation truncation;      ///< for all matrices over the orthonormal functions
    double least_eigenvalue;    ///< of the overlap, under which no factor is wanted
    /// Of the ranks' regions of the sparse matrices. Without it they are even, and are not timed.
    std::optional<Balance> balance{};
};

/// Its calls are collective over the ranks of its distribution.
class InverseFactor {
public:
    /// Null if the overlap has too small an eigenvalue.
    [[nodiscard]] static std::unique_ptr<InverseFactor> of(const MatrixDistribution& distribution,
                                                           const OperatorMatrix& overlap, const FactorRequest& request);
    InverseFactor(const MatrixDistribution& distribution, const OperatorMatrix& overlap, const FactorRequest& request);
    InverseFactor(const InverseFactor&) = delete;
    InverseFactor& operator=(const InverseFactor&) = delete;

    /// Zᵀ F Z. `size` scales the truncation, for a small matrix or a rough result.
    [[nodiscard]] SparseMatrix orthonormal(const OperatorMatrix& matrix, double size = 1) const;
    /// xᵀ Zᵀ F Z x, for each x.
    [[nodiscard]] std::vector<double> mean_values(const OperatorMatrix& matrix,
                                                  std::initializer_list<const Buffer<double>*> vectors) const;
    /// Zᵀ S P S Z, of a density over the basis functions.
    [[nodiscard]] SparseMatrix orthonormal_density(const SparseMatrix& density) const;
    /// Z P Zᵀ, of a symmetric matrix over the orthonormal functions.
    [[nodiscard]] SparseMatrix over_basis(const SparseMatrix& p) const;
    /// `factor` times the same, in the overlap's layout.
    [[nodiscard]] DensityMatrix density(const SparseMatrix& p, double factor, double size = 1) const;
    /// The squared norm of what that leaves out of Z P Zᵀ.
    [[nodiscard]] double squared_norm_unpacked(const SparseMatrix& p, double size) const {
        return packing_.squared_norm_outside(transformed(z_, p, size));
    }
    /// Z P Zᵀ, with only the blocks that another SCF needs to start from.
    [[nodiscard]] StoredBlocks stored(const SparseMatrix& p) const;
    /// Z P Zᵀ S, in the blocks that populations and bond orders need.
    [[nodiscard]] SparseMatrix times_overlap(const SparseMatrix& p) const;

    /// Does some work on sparse matrices. The ranks' times for the first such work correct next_balance().
    void time(const std::function<void()>& work) const;
    [[nodiscard]] const std::optional<Balance>& next_balance() const { return next_balance_; }

    [[nodiscard]] const Blocking& blocking() const { return blocking_; }
    [[nodiscard]] Truncation truncation() const { return truncation_; }
    /// Those in which the overlap is over 0.01.
    [[nodiscard]] const BlockPattern& near_blocks() const { return near_; }
    /// Of the overlap, from above and within a few percent.
    [[nodiscard]] double least_eigenvalue() const { return least_eigenvalue_; }

private:
    /// False if it has not converged in the steps that so small an eigenvalue would take.
    bool refine(double least_eigenvalue);
    /// For a product that is yet to be multiplied by Z, which magnifies its errors.
    [[nodiscard]] Truncation halfway() const;
    /// L A Lᵀ
    [[nodiscard]] SparseMatrix transformed(SparseFactor left, const SparseMatrix& matrix, double size,
                                           const BlockPattern* only = nullptr) const;
    /// S Z
    [[nodiscard]] SparseMatrix root_of_overlap() const;

    mutable WaitClock clock_;
    mutable std::optional<Balance> next_balance_;
    mutable bool is_timed_ = false;
    Blocking blocking_;
    Truncation truncation_;
    SparsePacking packing_;
    SparseMatrix overlap_, z_;
    BlockPattern near_;
    double least_eigenvalue_ = 1;
};

}  // namespace hayate
