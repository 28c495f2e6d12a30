// How the fitted density ρ̃ = Σ c_P P follows an atom that moves. With ρ̃^x for the motion of its functions alone, and V
// for their metric, the coefficients change by
//
//     V c^x = (P^x|ρ - ρ̃) + (P|ρ^x - ρ̃^x).
#pragma once

#include "derivatives/moving_density.hpp"
#include "integrals/fitting/fitted_coulomb.hpp"

namespace hayate {

/// Every call is collective, and adds this rank's share.
class MovingFit {
public:
    /// `of_density` is ρ, and `fitted` is c.
    MovingFit(FittedCoulomb& fit, const std::vector<DensitySource>& of_density, const DensityMatrix& fitted,
              std::span<const Atom> atoms, CoulombThresholds thresholds);

    /// ρ̃^y and c^y, for each axis.
    struct Change {
        Kets of_functions;
        std::vector<DensityMatrix> of_coefficients;
    };

    /// From an atom's ρ^y. It adds to that atom's three rows of the Hessian what the auxiliary functions feel,
    ///
    ///     (ρ̃^x|ρ^y - ρ̃^y - Σ c^y_P P) + Σ c^y_P (P^x|ρ - ρ̃).
    [[nodiscard]] Change follow(int atom, const Kets& electrons, std::span<std::vector<Vec3>> rows);

private:
    FittedCoulomb& fit_;
    const PairList& singles_;
    const FarField& far_;
    CoulombThresholds thresholds_;
    MovingDensity functions_;
    std::vector<std::vector<double>> own_slopes_;  ///< (P^x|ρ - ρ̃) by axis, as P's own atom moves
};

}  // namespace hayate
