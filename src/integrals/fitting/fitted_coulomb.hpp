// The Coulomb matrix of a fitted density, by two passes of the J engine: the density's potential on the auxiliary
// functions, and the fit's on the pairs. No three-index tensor is made.
//
// Without multipoles, a rank with a region makes both passes between its own pairs and all auxiliary functions. With
// them, those functions lie in the pairs' leaves and regions. Either way the ranks sum the functions' potentials.
#pragma once

#include "integrals/coulomb/coulomb_engine.hpp"
#include "integrals/fitting/metric.hpp"

namespace hayate {

class FittedCoulomb final : public CoulombOperator {
public:
    /// Collective. The auxiliary functions have the pairs' share.
    FittedCoulomb(const PairList& pairs, const AuxiliaryBasis& auxiliary, const Metric& metric, Reduction& reduction);

    void count_only(const DensityMatrix& density, CoulombThresholds thresholds, QuartetCount& count) override {
        std::ignore = one_pass({&density, 1}, thresholds, count);
    }
    void add_coulomb_gradient(const DensityMatrix& density, const DensityMatrix& base, CoulombThresholds of_base,
                              CoulombThresholds of_rest, std::span<Vec3> gradient) override;

    [[nodiscard]] const PairList& singles() const { return singles_; }
    [[nodiscard]] const CoulombContraction& contraction() const { return on_singles_.contraction(); }
    /// It serves the pairs as well.
    [[nodiscard]] const FarField& far_field(double error) { return on_singles_.far_field(error); }
    /// For potentials on the auxiliary functions, whose errors the metric enlarges.
    [[nodiscard]] CoulombThresholds before_metric(CoulombThresholds thresholds) const;
    /// Collective. V⁻¹ times the sum of the ranks' shares of such potentials.
    [[nodiscard]] DensityMatrix coefficients(Buffer<double> potentials) const;
    /// Collective. Of a density that is near a base, whose part is screened apart.
    [[nodiscard]] DensityMatrix fit(const DensityMatrix& density, const DensityMatrix& base,
                                    CoulombThresholds thresholds);

private:
    [[nodiscard]] std::vector<OperatorMatrix> one_pass(std::span<const DensityMatrix> densities,
                                                       CoulombThresholds thresholds, QuartetCount& count) override;
    /// Each density's coefficients c = V⁻¹ (P|D), on every rank.
    [[nodiscard]] std::vector<DensityMatrix> fit(DensitySource source, QuartetCount& count);
    /// The fits as the pairs' sources.
    [[nodiscard]] Sources sources(std::span<const DensityMatrix> fits, CoulombThresholds thresholds) const {
        return sources_of({{singles_, fits, thresholds}}, pairs_.plan().largest_bound);
    }

    const PairList& pairs_;
    std::unique_ptr<const PairList> in_leaves_;  ///< if the pairs have multipoles
    const PairList& singles_;
    CoulombEngine on_singles_;  ///< whose far field serves both passes
    const Metric& metric_;
    Reduction& reduction_;
};

}  // namespace hayate
