#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace hayate {

/// What a sum of sparse matrices may leave out or round. An energy is a trace with a matrix that decays as the result
/// does, so an error in a block counts about times that block's size, which is the largest bound of its terms.
struct Truncation {
    double cut = 0;       ///< blocks with a smaller norm are dropped
    double rounding = 0;  ///< blocks with a smaller size are kept in half precision alone

    [[nodiscard]] Truncation times(double factor) const { return {factor * cut, factor * rounding}; }
    /// Dropped blocks move an eigenvalue in second order, so an iteration need not bring it closer than this.
    [[nodiscard]] double of_eigenvalues() const { return std::fmax(cut * cut, 1e-14); }

    /// A term's bound is some ten times its norm, so a block of this size or less is not made.
    [[nodiscard]] HAYATE_INLINE double least_size() const { return cut / 4; }
    /// Each term that is left out of a block of this size costs under cut².
    [[nodiscard]] HAYATE_INLINE double least_term(double size) const {
        return std::fmin(least_size(), 4 * cut * cut / size);
    }
    [[nodiscard]] HAYATE_INLINE double least_double_term(double size) const { return 4 * rounding * rounding / size; }
};

}  // namespace hayate
