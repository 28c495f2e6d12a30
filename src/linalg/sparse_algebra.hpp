// Sums and products of block-sparse matrices. Each is one pass of backend/block_sum.hpp's formula.
#pragma once

#include "linalg/sparse_matrix.hpp"

namespace hayate {

/// x + y + shift × identity. It is symmetric if both are.
[[nodiscard]] SparseMatrix sum(ScaledFactor x, ScaledFactor y, double shift, Truncation truncation);
/// x + shift × identity
[[nodiscard]] SparseMatrix shifted(ScaledFactor x, double shift, Truncation truncation);
/// A copy, which takes no room for the blocks that the matrix has dropped.
[[nodiscard]] SparseMatrix truncated(const SparseMatrix& matrix, Truncation truncation);
[[nodiscard]] SparseMatrix scaled_identity(const Blocking& blocking, double scale);

/// With symmetric storage, the product must be symmetric.
[[nodiscard]] SparseMatrix product(SparseFactor a, SparseFactor b, Storage storage, Truncation truncation);
/// Only the blocks of a pattern.
[[nodiscard]] SparseMatrix product_within(const BlockPattern& pattern, SparseFactor a, SparseFactor b, Storage storage,
                                          Truncation truncation);
/// a b + x + shift × identity
[[nodiscard]] SparseMatrix product_plus(ScaledFactor a, SparseFactor b, ScaledFactor x, double shift, Storage storage,
                                        Truncation truncation);

/// A (B C) + shift × identity. B C has the most blocks, so it is made and used a panel of columns at a time.
struct TripleProduct {
    SparseFactor a, b, c;
    Storage storage;
    Truncation inner, outer;
    const BlockPattern* only = nullptr;
    double shift = 0;
    int widest_panel = 400;  ///< in blocks
};
/// Within a pattern or with a shift, it keeps the blocks in which little is left of large terms.
[[nodiscard]] SparseMatrix product(const TripleProduct& triple);

/// tr(A B)
[[nodiscard]] double trace_of_product(SparseFactor a, SparseFactor b);

}  // namespace hayate
