// The lowest and the highest eigenvalue of a symmetric operator, by Lanczos's method with full reorthogonalisation.
#pragma once

#include "linalg/sparse_map.hpp"

namespace hayate {

/// Takes this rank's part of a vector to that of its image.
using LinearMap = std::function<Buffer<double>(const Buffer<double>&)>;

/// An eigenvalue lies within `residual` of `value`.
struct RitzPair {
    double value, residual;
    Buffer<double> vector;  ///< this rank's part of one of unit length
};

struct SpectrumEnds {
    RitzPair lowest, highest;
};

/// Collective. Ends once both residuals are under `tolerance` times their values, or after `most_steps` products.
[[nodiscard]] SpectrumEnds spectrum_ends(const Blocking& blocking, const LinearMap& map, double tolerance,
                                         int most_steps);
[[nodiscard]] inline SpectrumEnds spectrum_ends(const SparseMatrix& matrix, double tolerance, int most_steps) {
    const SparseMap map(matrix);
    return spectrum_ends(matrix.blocking(), std::cref(map), tolerance, most_steps);
}

}  // namespace hayate
