// What a term on its fine grid, or with exact integrals, has more than its cheap stand-in at one density D₀:
//
//     ΔF = F[D₀] - F̃[D₀],    ΔE[D] = E[D₀] - Ẽ[D₀] + tr ΔF (D - D₀).
//
// With that added, the stand-in's matrix is wrong only in the first order of D - D₀, and its energy in the second.
#pragma once

#include "linalg/packed_matrix.hpp"

namespace hayate {

/// It holds this rank's shares, which stay right when the terms' work moves to other ranks.
class Anchor {
public:
    explicit Anchor(std::vector<OperatorMatrix> zeros) : matrices_(std::move(zeros)) {}

    /// Takes the term's build at D₀ with the sign 1, and its stand-in's with -1.
    void include(double sign, double energy, std::span<const OperatorMatrix> matrices,
                 std::span<const DensityMatrix> densities) {
        constant_ += sign * energy;
        for (std::size_t spin = 0; spin < matrices_.size(); ++spin) {
            constant_ -= sign * expectation(densities[spin], matrices[spin]);
            matrices_[spin].add(sign, matrices[spin]);
        }
    }

    /// Adds a multiple of ΔF.
    void add_to(double factor, std::span<OperatorMatrix> focks) const {
        for (std::size_t spin = 0; spin < matrices_.size(); ++spin) focks[spin].add(factor, matrices_[spin]);
    }

    [[nodiscard]] double energy(std::span<const DensityMatrix> densities) const {
        double sum = constant_;
        for (std::size_t spin = 0; spin < matrices_.size(); ++spin)
            sum += expectation(densities[spin], matrices_[spin]);
        return sum;
    }

private:
    std::vector<OperatorMatrix> matrices_;  ///< by spin
    double constant_ = 0;
};

}  // namespace hayate
