// Sums the potentials of kets on tiles of bras: of near kets one by one, and of far ones through multipoles.
#pragma once

#include <functional>

#include "backend/reduction.hpp"
#include "integrals/coulomb/coulomb_operator.hpp"
#include "integrals/coulomb/far_field.hpp"

namespace hayate {

/// Takes a batch of kets, their thresholds, and whether they are the last.
using UseKets = std::function<void(const Kets&, CoulombThresholds, bool)>;
struct Sources {
    int batch_size;  ///< of densities, each of which has a potential of its own
    /// Hands over the kets batch by batch, as often as it is asked. The ranks that ask together get as many batches.
    std::function<void(const Communicator&, const UseKets&)> visit;
};

/// Up to `densities_per_pass` symmetric ones.
struct DensitySource {
    DensitySource(const PairList& on, std::span<const DensityMatrix> of, CoulombThresholds with)
        : pairs(on), densities(of), thresholds(with) {}
    DensitySource(const PairList& on, const DensityMatrix& density, CoulombThresholds with)
        : DensitySource(on, std::span(&density, 1), with) {}

    const PairList& pairs;
    std::span<const DensityMatrix> densities;
    CoulombThresholds thresholds;
};

/// The sum of some sources with equally many densities, for bras whose bounds are at most `largest_bound`.
[[nodiscard]] Sources sources_of(std::vector<DensitySource> parts, float largest_bound);
[[nodiscard]] Sources sources_of(const SiteList& sites, const Buffer<double>& charges, CoulombThresholds thresholds);

/// What it gives is this rank's share. With a far field or with regions, its calls are collective.
class CoulombContraction {
public:
    /// How far each of some tiles walks some kets.
    struct Walks {
        Buffer<Walk> singles, doubles;
        InteractionCounts of_singles, of_doubles;
    };

    CoulombContraction(Backend& backend, Reduction& reduction);

    [[nodiscard]] Reduction& reduction() const { return reduction_; }

    /// J_μν = (μν|ρ), for each of the sources' densities.
    [[nodiscard]] std::vector<OperatorMatrix> matrices(const FarField& far, const PairList& pairs,
                                                       const TileShare& share, const Sources& sources,
                                                       QuartetCount& count) const;
    /// Of a density's energy in the potential of sources that stay where they are.
    void add_gradient(const FarField& far, const PairList& pairs, const Sources& sources, const DensityMatrix& density,
                      std::span<Vec3> gradient) const;
    /// For each density and site, the potential and its derivatives up to an order, as hermite_index() numbers them.
    [[nodiscard]] Buffer<double> potentials(const FarField& far, const SiteList& sites, int order,
                                            const Sources& sources) const;

    /// Shows each density's potentials on some tiles, one density after the other.
    void for_each_batch(const FarField& far, const Distribution* bras, const TileShare& share, const Sources& sources,
                        QuartetCount& count, const UsePotentials& use) const;
    /// The same on the pairs' tiles, with their classes raised for the functions' derivatives.
    void for_each_raised(const FarField& far, const PairList& pairs, int raise, const Sources& sources,
                         const UsePotentials& use) const;

    /// `count` is added to.
    [[nodiscard]] Walks plan(NearBoxes near, const Tiles& tiles, const Kets& kets, CoulombThresholds thresholds,
                             QuartetCount& count) const;
    void walk(NearBoxes near, const Distribution* bras, const Tiles& tiles, const Kets& kets, const Walks& walks,
              Buffer<double>& potentials, const std::function<void()>& meanwhile) const;

private:
    Backend& backend_;
    Reduction& reduction_;
    Buffer<Quad<float>> single_tables_;
    Buffer<Quad<double>> double_tables_;
};

}  // namespace hayate
