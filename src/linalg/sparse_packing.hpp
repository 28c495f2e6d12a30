// Between the packed matrices of the Fock build and the block-sparse ones of a density solver.
#pragma once

#include <optional>

#include "linalg/packed_halo.hpp"
#include "linalg/sparse_matrix.hpp"

namespace hayate {

/// Its calls are collective. The blocking and the layout must outlive it, and the blocks must keep their owners.
/// The holders of a divided layout must be the ranks that share the blocks.
class SparsePacking {
public:
    SparsePacking(const Blocking& blocking, const PackedLayout& layout);

    /// The blocks that hold any element of a packed matrix.
    [[nodiscard]] const BlockPattern& pattern() const { return pattern_; }

    [[nodiscard]] SparseMatrix unpack(const OperatorMatrix& matrix, Truncation truncation) const;
    /// `factor` times a symmetric matrix.
    [[nodiscard]] DensityMatrix density(const SparseMatrix& matrix, double factor) const;
    /// Of what that leaves out.
    [[nodiscard]] double squared_norm_outside(const SparseMatrix& matrix) const;

private:
    /// One that has all elements of this rank's blocks.
    [[nodiscard]] const PackedLayout& covering() const { return halo_ ? halo_->layout() : layout_; }

    const Blocking& blocking_;
    const PackedLayout& layout_;
    std::optional<PackedHalo> halo_;  ///< of a divided layout
    BlockPattern pattern_;
};

}  // namespace hayate
