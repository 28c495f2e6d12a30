// The J engine: a density becomes Hermite kets, their potentials are summed on this rank's bras, and those become a
// matrix. Near kets are walked one by one, and far ones come through multipoles. No integral is ever stored.
#pragma once

#include <optional>
#include <span>

#include "integrals/coulomb/contraction.hpp"

namespace hayate {

/// With a far field or with regions, making a matrix is collective.
class CoulombEngine final : public CoulombOperator {
public:
    /// A density on the engine's own pairs, or on others if neither have multipoles.
    using Source = DensitySource;

    /// It starts with the pairs' share.
    CoulombEngine(const PairList& pairs, Reduction& reduction) : CoulombEngine(pairs, reduction, pairs.division()) {}
    /// With a division of work, pairs that have regions but no multipoles meet only the kets that this rank gives them.
    CoulombEngine(const PairList& pairs, Reduction& reduction, const Division& division);

    void take(Share share) override;
    [[nodiscard]] std::optional<double> seconds_to_take() const override {
        return division_.has_regions() ? std::nullopt : std::optional(seconds_to_take_);
    }

    void count_only(const DensityMatrix& density, CoulombThresholds thresholds, QuartetCount& count) override {
        count_only({pairs_, density, thresholds}, count);
    }
    /// One pass for any source.
    [[nodiscard]] std::vector<OperatorMatrix> matrices_of(const Source& source, QuartetCount& count);
    void count_only(const Source& source, QuartetCount& count);
    /// This rank's share of the attraction to the basis's nuclei, unscreened and in double precision.
    [[nodiscard]] OperatorMatrix nuclear_attraction(std::span<const Atom> atoms, double far_error);

    /// Each adds this rank's share of a gradient.
    void add_coulomb_gradient(const DensityMatrix& density, const DensityMatrix& base, CoulombThresholds of_base,
                              CoulombThresholds of_rest, std::span<Vec3> gradient) override;
    /// Of a density's energy in the potential of sources that stay where they are.
    void add_gradient_in(const std::vector<Source>& sources, const DensityMatrix& density, std::span<Vec3> gradient);
    void add_attraction_gradient(const DensityMatrix& density, std::span<const Atom> atoms,
                                 CoulombThresholds thresholds, std::span<Vec3> gradient);

    /// The one for this error, which is kept until another is asked for.
    const FarField& far_field(double error);
    [[nodiscard]] const CoulombContraction& contraction() const { return contraction_; }

private:
    [[nodiscard]] std::vector<OperatorMatrix> one_pass(std::span<const DensityMatrix> densities,
                                                       CoulombThresholds thresholds, QuartetCount& count) override {
        return matrices_of({pairs_, densities, thresholds}, count);
    }

    const PairList& pairs_;
    Backend& backend_;
    CoulombContraction contraction_;
    Division division_;
    std::optional<TileShare> tiles_;
    std::optional<FarField> far_field_;
    double far_error_ = 0, seconds_to_take_ = 0;
};

}  // namespace hayate
