// The Coulomb matrix of a fitted density, by two passes of the J engine: the density's potential on the auxiliary
// functions, and the fit's on the pairs. No three-index tensor is made. A rank with a region makes both passes
// between its own pairs and all auxiliary functions, so that only their potentials are summed.
#pragma once

#include "integrals/coulomb/coulomb_engine.hpp"
#include "integrals/fitting/metric.hpp"

namespace hayate {

class FittedCoulomb final : public CoulombOperator {
public:
    /// The engine is that of the pairs, which have no multipoles. The auxiliary functions have the pairs' share.
    FittedCoulomb(const PairList& pairs, CoulombEngine& engine, const AuxiliaryBasis& auxiliary, const Metric& metric,
                  Reduction& reduction)
        : pairs_(pairs),
          singles_(auxiliary.singles()),
          in_region_(pairs.division().has_regions()
                         ? std::make_unique<CoulombEngine>(pairs, reduction, singles_.division())
                         : nullptr),
          on_pairs_(in_region_ ? *in_region_ : engine),
          on_singles_(singles_, reduction),
          metric_(metric),
          reduction_(reduction) {}

    void count_only(const DensityMatrix& density, CoulombThresholds thresholds, QuartetCount& count) override;
    void add_coulomb_gradient(const DensityMatrix& density, const DensityMatrix& base, CoulombThresholds of_base,
                              CoulombThresholds of_rest, std::span<Vec3> gradient) override;

private:
    [[nodiscard]] std::vector<OperatorMatrix> one_pass(std::span<const DensityMatrix> densities,
                                                       CoulombThresholds thresholds, QuartetCount& count) override;
    /// Each density's coefficients c = V⁻¹ (P|D), on every rank.
    [[nodiscard]] std::vector<DensityMatrix> fit(DensitySource source, QuartetCount& count);

    const PairList &pairs_, &singles_;
    std::unique_ptr<CoulombEngine> in_region_;  ///< which fetches no kets of other regions
    CoulombEngine& on_pairs_;
    CoulombEngine on_singles_;
    const Metric& metric_;
    Reduction& reduction_;
};

}  // namespace hayate
