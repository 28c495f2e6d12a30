#include "derivatives/moving_fit.hpp"

#include "backend/slope_table.hpp"
#include "derivatives/nuclear_steps.hpp"

namespace hayate {

MovingFit::MovingFit(FittedCoulomb& fit, const std::vector<DensitySource>& of_density, const DensityMatrix& fitted,
                     std::span<const Atom> atoms, CoulombThresholds thresholds)
    : fit_(fit),
      singles_(fit.singles()),
      far_(fit.far_field(thresholds.far_error)),
      thresholds_(fit.before_metric(thresholds)),
      functions_(singles_, fitted, atoms) {
    std::vector<OperatorMatrix> slopes(3);
    for (OperatorMatrix& slope : slopes) slope = OperatorMatrix::zeros(singles_.layout());
    const SlopeTable table(singles_.backend(), std::vector(atoms.size(), 0), slopes, 1);
    const DensityMatrix opposite = -1.0 * fitted;
    std::vector<DensitySource> sources = of_density;
    sources.emplace_back(singles_, opposite, sources.front().thresholds);
    for (DensitySource& source : sources) source.thresholds = fit.before_metric(source.thresholds);
    fit.contraction().for_each_raised(
        far_, singles_, 1, sources_of(sources, singles_.plan().largest_bound),
        [&](const Tiles& tiles, const Buffer<double>& potentials) {
            singles_.backend().for_each(
                tiles.lanes(), step::AddPotentialSlopes{singles_.view(), tiles, potentials.data(), table.view()});
        });
    for (const OperatorMatrix& slope : slopes) own_slopes_.push_back(slope.download());
}

MovingFit::Change MovingFit::follow(int atom, const Kets& electrons, std::span<std::vector<Vec3>> rows) {
    const Kets opposite = functions_.kets(atom, -1);
    const Sources unfitted{3, [&](const Communicator& /*ranks*/, const UseKets& take) {
                               take(electrons, thresholds_, false);
                               take(opposite, thresholds_, true);
                           }};
    const MovingDensity::Response felt = functions_.response_to(unfitted, fit_.contraction(), far_);
    const std::vector<int>& atom_of = singles_.layout().on_host().atom_of;
    Change change{functions_.kets(atom), {}};
    for (int y = 0; y < 3; ++y) {
        std::vector<double> potentials = felt.matrices[y].download();
        for (std::size_t p = 0; p < potentials.size(); ++p) potentials[p] += atom_of[p] == atom ? own_slopes_[y][p] : 0;
        const std::vector<double> coefficients =
            change.of_coefficients.emplace_back(fit_.coefficients(Buffer(singles_.backend(), potentials))).download();
        for (std::size_t p = 0; p < coefficients.size(); ++p)
            rows[y][atom_of[p]] += coefficients[p] * Vec3{own_slopes_[0][p], own_slopes_[1][p], own_slopes_[2][p]};
    }
    const MovingDensity::Response of_coefficients = functions_.response_to(
        sources_of({{singles_, change.of_coefficients, thresholds_}}, singles_.plan().largest_bound),
        fit_.contraction(), far_);
    for (int y = 0; y < 3; ++y) {
        for (std::size_t other = 0; other < rows[y].size(); ++other)
            rows[y][other] += felt.gradients[y][other] - of_coefficients.gradients[y][other];
    }
    return change;
}

}  // namespace hayate
