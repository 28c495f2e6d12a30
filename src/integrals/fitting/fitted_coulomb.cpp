#include "integrals/fitting/fitted_coulomb.hpp"

#include <algorithm>

namespace hayate {
namespace {

/// The errors of a density's potentials grow by the metric's gain. Over this one, their thresholds make up for it.
constexpr double harmless_gain = 100;

}  // namespace

FittedCoulomb::FittedCoulomb(const PairList& pairs, const AuxiliaryBasis& auxiliary, const Metric& metric,
                             Reduction& reduction)
    : pairs_(pairs),
      in_leaves_(pairs.plan().multipoles ? std::make_unique<PairList>(auxiliary.singles(), pairs) : nullptr),
      singles_(in_leaves_ ? *in_leaves_ : auxiliary.singles()),
      on_singles_(singles_, reduction),
      metric_(metric),
      reduction_(reduction) {}

CoulombThresholds FittedCoulomb::before_metric(CoulombThresholds thresholds) const {
    const double tightening = std::min(1.0, harmless_gain / metric_.gain());
    return {tightening * thresholds.skip, tightening * thresholds.double_above, thresholds.far_error};
}

DensityMatrix FittedCoulomb::coefficients(Buffer<double> potentials) const {
    reduction_.sum(potentials);
    for (const bool transposed : {false, true}) metric_.divide(potentials, transposed);
    return {singles_.layout(), std::move(potentials)};
}

std::vector<DensityMatrix> FittedCoulomb::fit(DensitySource source, QuartetCount& count) {
    source.thresholds = before_metric(source.thresholds);
    std::vector<DensityMatrix> fits;
    for (Buffer<double>& values : on_singles_.matrices_of(source, count))
        fits.push_back(coefficients(std::move(values)));
    return fits;
}

DensityMatrix FittedCoulomb::fit(const DensityMatrix& density, const DensityMatrix& base,
                                 CoulombThresholds thresholds) {
    const DensityMatrix rest = density - base;
    QuartetCount uncounted;
    DensityMatrix fitted = std::move(fit({pairs_, base, thresholds}, uncounted).front());
    fitted.add(1, fit({pairs_, rest, thresholds}, uncounted).front());
    return fitted;
}

std::vector<OperatorMatrix> FittedCoulomb::one_pass(std::span<const DensityMatrix> densities,
                                                    CoulombThresholds thresholds, QuartetCount& count) {
    const std::vector<DensityMatrix> fits = fit({pairs_, densities, thresholds}, count);
    return on_singles_.contraction().matrices(on_singles_.far_field(thresholds.far_error), pairs_, pairs_.tiles(),
                                              sources(fits, thresholds), count);
}

// The energy is (D|c) - (c|c) / 2, and stationary in c. So the pairs move in the fit's potential, and the auxiliary
// functions in that of what it leaves of the density.
void FittedCoulomb::add_coulomb_gradient(const DensityMatrix& density, const DensityMatrix& base,
                                         CoulombThresholds of_base, CoulombThresholds of_rest,
                                         std::span<Vec3> gradient) {
    const DensityMatrix rest = density - base, fitted = fit(density, base, of_base);
    // Regions that each meet all auxiliary functions each take a part of their repulsion.
    const DensityMatrix opposite = (in_leaves_ ? -1.0 : -1.0 / pairs_.division().holders.ranks.size()) * fitted;
    on_singles_.contraction().add_gradient(on_singles_.far_field(of_base.far_error), pairs_,
                                           sources({&fitted, 1}, of_base), density, gradient);
    on_singles_.add_gradient_in({{pairs_, base, of_base}, {pairs_, rest, of_rest}, {singles_, opposite, of_base}},
                                fitted, gradient);
}

}  // namespace hayate
