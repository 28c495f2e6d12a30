#include "integrals/fitting/fitted_coulomb.hpp"

#include <algorithm>

namespace hayate {
namespace {

/// The errors of a density's potentials grow by the metric's gain. Over this one, their thresholds make up for it.
constexpr double harmless_gain = 100;

}  // namespace

std::vector<DensityMatrix> FittedCoulomb::fit(DensitySource source, QuartetCount& count) {
    const double tightening = std::min(1.0, harmless_gain / metric_.gain());
    source.thresholds.skip *= tightening;
    source.thresholds.double_above *= tightening;
    std::vector<DensityMatrix> fits;
    for (Buffer<double>& values : on_singles_.matrices_of(source, count)) {
        reduction_.sum(values);
        for (const bool transposed : {false, true}) metric_.divide(values, transposed);
        fits.emplace_back(singles_.layout(), std::move(values));
    }
    return fits;
}

std::vector<OperatorMatrix> FittedCoulomb::one_pass(std::span<const DensityMatrix> densities,
                                                    CoulombThresholds thresholds, QuartetCount& count) {
    return on_pairs_.matrices_of({singles_, fit({pairs_, densities, thresholds}, count), thresholds}, count);
}

void FittedCoulomb::count_only(const DensityMatrix& density, CoulombThresholds thresholds, QuartetCount& count) {
    on_pairs_.count_only({singles_, fit({pairs_, density, thresholds}, count), thresholds}, count);
}

// The energy is (D|c) - (c|c) / 2, and stationary in c. So the pairs move in the fit's potential, and the auxiliary
// functions in that of what it leaves of the density.
void FittedCoulomb::add_coulomb_gradient(const DensityMatrix& density, const DensityMatrix& base,
                                         CoulombThresholds of_base, CoulombThresholds of_rest,
                                         std::span<Vec3> gradient) {
    const DensityMatrix rest = density - base;
    QuartetCount uncounted;
    DensityMatrix fitted = std::move(fit({pairs_, base, of_base}, uncounted).front());
    fitted.add(1, fit({pairs_, rest, of_base}, uncounted).front());
    // Each region meets all auxiliary functions, and so takes a part of their repulsion.
    const DensityMatrix opposite = (-1.0 / pairs_.division().holders.ranks.size()) * fitted;
    on_pairs_.add_gradient_in({{singles_, fitted, of_base}}, density, gradient);
    on_singles_.add_gradient_in({{pairs_, base, of_base}, {pairs_, rest, of_rest}, {singles_, opposite, of_base}},
                                fitted, gradient);
}

}  // namespace hayate
