// The J engine between a basis's pairs and many sites, which may lie anywhere.
#pragma once

#include <optional>

#include "integrals/coulomb/contraction.hpp"

namespace hayate {

/// What a calculation lends to it.
struct Electrons {
    const Basis& basis;
    const PairList& pairs;
    const CoulombContraction& contraction;
    CoulombChoice choice = CoulombChoice::automatic;
};

/// As UsePotentials, for tiles that may be of other pairs than the calculation's, with the same layout.
using UsePotentialsOn = std::function<void(const PairList&, const Tiles&, const Buffer<double>&)>;

/// Its calls are collective. Its potentials are those of the electrons' number density, and so positive.
class SiteEngine {
public:
    /// The error is that of CoulombThresholds, and holds for all calls. If the pairs have regions, each site is on one
    /// rank.
    SiteEngine(const Electrons& electrons, std::span<const Site> sites, double far_error);

    /// Whether so many sites are worth sorting the pairs into leaves, if they are not yet.
    [[nodiscard]] static bool multipoles_pay(double sites, double distributions);
    [[nodiscard]] bool has_multipoles() const { return pairs_.plan().multipoles; }

    /// This rank's share of the matrix of the charges' potential.
    [[nodiscard]] OperatorMatrix matrix(const Buffer<double>& charges, CoulombThresholds thresholds);
    /// Adds this rank's share of the gradient of a density's trace with that, as the functions move.
    void add_gradient(const Buffer<double>& charges, const DensityMatrix& density, CoulombThresholds thresholds,
                      std::span<Vec3> gradient);
    /// Shows the charges' potential on this rank's tiles, with their classes raised by one.
    void for_each_raised(const Buffer<double>& charges, CoulombThresholds thresholds, const UsePotentialsOn& use) const;
    /// For each site, a density's whole potential and its derivatives up to an order.
    [[nodiscard]] Buffer<double> potentials(const DensityMatrix& density, int order, CoulombThresholds thresholds);
    /// The same for minus the nuclei's.
    [[nodiscard]] Buffer<double> nuclear_potentials(int order);
    /// Adds this rank's share of the gradient of the nuclei's energy among charges that stay where they are.
    void add_nuclear_gradient(const Buffer<double>& charges, std::span<Vec3> gradient);

private:
    [[nodiscard]] Buffer<double> potentials_of(const Sources& sources, int order);

    const CoulombContraction& contraction_;
    std::span<const Atom> atoms_;
    std::optional<PairList> own_pairs_;
    const PairList& pairs_;
    std::optional<SiteList> sites_;
    float largest_bound_;  ///< of all ranks' sites
    std::optional<FarField> from_sites_, from_pairs_;
};

}  // namespace hayate
