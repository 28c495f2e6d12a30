// Wilson's B: the derivatives of some internal coordinates by the 3N Cartesian ones, at one geometry.
#pragma once

#include "geometry/coupling_matrix.hpp"
#include "geometry/internal.hpp"

namespace hayate {

class WilsonMatrix {
public:
    WilsonMatrix(std::span<const Internal> internals, const Positions& positions);

    /// Of the coordinates themselves.
    [[nodiscard]] const Numbers& values() const { return values_; }
    [[nodiscard]] Numbers times(const Numbers& step) const;
    [[nodiscard]] Numbers transposed_times(const Numbers& gradient) const;
    /// Bᵀ diag(factors) B times a step.
    [[nodiscard]] Numbers squares_times(const Numbers& factors, const Numbers& step) const;
    /// Bᵀ diag(factors) B
    [[nodiscard]] CouplingMatrix squares(const Numbers& factors) const;

private:
    struct Slope {
        int atom;
        Vec3 by_position;
    };

    [[nodiscard]] std::span<const Slope> row(std::size_t q) const {
        return {slopes_.begin() + first_[q], slopes_.begin() + first_[q + 1]};
    }

    int atoms_;
    Numbers values_;
    std::vector<Slope> slopes_;
    std::vector<int> first_{0};  ///< of each row
};

}  // namespace hayate
