// The change ρ^x of a density on some pairs when one atom moves with its functions, as the J engine's kets and bras.
#pragma once

#include "derivatives/kernels/moving_charge_steps.hpp"
#include "integrals/coulomb/contraction.hpp"

namespace hayate {

/// What it adds is this rank's share. The pairs may be a fit's single functions, and must outlive it.
class MovingDensity {
public:
    /// Of three potentials, one for each axis.
    struct Response {
        std::vector<OperatorMatrix> matrices;
        std::vector<std::vector<Vec3>> gradients;  ///< of the density's energy in them: (ρ^x|V) for every atom
    };

    MovingDensity(const PairList& pairs, const DensityMatrix& density, std::span<const Atom> atoms);

    /// A multiple of ρ^x, with a density for each axis.
    [[nodiscard]] Kets kets(int atom, double factor = 1) const;
    /// The same for the charge of a nucleus, as the electrons feel it.
    [[nodiscard]] Kets nucleus(int atom) const;
    /// Collective.
    [[nodiscard]] Response response_to(const Sources& sources, const CoulombContraction& contraction,
                                       const FarField& far) const;

private:
    /// The list is sorted by class.
    [[nodiscard]] Kets kets_of(std::span<const MovingKet> list, double factor) const;

    const PairList& pairs_;
    Backend& backend_;
    std::span<const Atom> atoms_;
    TileShare raised_;
    Buffer<double> values_;
    DensitySlopes slopes_{};
    std::vector<std::vector<MovingKet>> by_atom_;
};

}  // namespace hayate
