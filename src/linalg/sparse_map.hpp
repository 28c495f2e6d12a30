// A sparse matrix as an operator on vectors. Each rank has its own rows of a vector, as the Blocking says.
#pragma once

#include "linalg/sparse_matrix.hpp"
#include "linalg/value_halo.hpp"

namespace hayate {

/// Its calls are collective. The matrix must outlive it.
class SparseMap {
public:
    explicit SparseMap(SparseFactor factor);

    [[nodiscard]] Buffer<double> operator()(const Buffer<double>& x) const;

private:
    [[nodiscard]] Buffer<double> times(const Buffer<double>& wide) const;

    const Blocking& blocking_;
    BlockView matrix_;
    /// With several ranks, a wide vector has the rows and columns of this rank's blocks.
    Index wide_size_ = 0;
    Buffer<int> in_wide_;  ///< by row of blocks
    std::optional<ValueHalo> halo_;
};

}  // namespace hayate
