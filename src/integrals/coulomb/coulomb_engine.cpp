#include "integrals/coulomb/coulomb_engine.hpp"

#include "core/timings.hpp"
#include "integrals/coulomb/nuclei.hpp"

namespace hayate {

CoulombEngine::CoulombEngine(const PairList& pairs, Reduction& reduction, const Division& division)
    : pairs_(pairs), backend_(pairs.backend()), contraction_(backend_, reduction), division_(division) {
    take(division.share);
}

void CoulombEngine::take(Share share) {
    backend_.wait();
    const Stopwatch watch;
    division_.share = share;
    tiles_.emplace(backend_, pairs_.plan(), share);
    if (far_field_) far_field_->take(share);
    seconds_to_take_ = watch.seconds();
}

const FarField& CoulombEngine::far_field(double error) {
    if (!far_field_ || far_error_ != error) {
        const PairPlan& plan = pairs_.plan();
        const LeafRange leaves{0, int(plan.own_leaves.size())};
        far_field_.emplace(division_,
                           Octree(plan.lattice, plan.leaves, error, {division_.holders.ranks, plan.own_leaves}), leaves,
                           leaves);
        far_error_ = error;
    }
    return *far_field_;
}

std::vector<OperatorMatrix> CoulombEngine::matrices_of(const Source& source, QuartetCount& count) {
    return contraction_.matrices(far_field(source.thresholds.far_error), pairs_, *tiles_,
                                 sources_of({source}, pairs_.plan().largest_bound), count);
}

void CoulombEngine::count_only(const Source& source, QuartetCount& count) {
    const FarField& far = far_field(source.thresholds.far_error);
    const Sources sources = sources_of({source}, pairs_.plan().largest_bound);
    sources.visit(division_.holders.ranks, [&](const Kets& own, CoulombThresholds thresholds, bool /*last*/) {
        far.for_each_near(own, [&](NearBoxes near, const Kets& kets) {
            for (const Tiles& tiles : tiles_->batches())
                std::ignore = contraction_.plan(near, tiles, kets, thresholds, count);
        });
    });
}

OperatorMatrix CoulombEngine::nuclear_attraction(std::span<const Atom> atoms, double far_error) {
    QuartetCount uncounted;
    return std::move(
        contraction_.matrices(far_field(far_error), pairs_, *tiles_, Nuclei(pairs_, atoms).sources(), uncounted)
            .front());
}

void CoulombEngine::add_gradient_in(const std::vector<Source>& sources, const DensityMatrix& density,
                                    std::span<Vec3> gradient) {
    contraction_.add_gradient(far_field(sources.back().thresholds.far_error), pairs_,
                              sources_of(sources, pairs_.plan().largest_bound), density, gradient);
}

// Each distribution moves once as a bra, which makes up for the half in the energy.
void CoulombEngine::add_coulomb_gradient(const DensityMatrix& density, const DensityMatrix& base,
                                         CoulombThresholds of_base, CoulombThresholds of_rest,
                                         std::span<Vec3> gradient) {
    const DensityMatrix rest = density - base;
    add_gradient_in({{pairs_, base, of_base}, {pairs_, rest, of_rest}}, density, gradient);
}

void CoulombEngine::add_attraction_gradient(const DensityMatrix& density, std::span<const Atom> atoms,
                                            CoulombThresholds thresholds, std::span<Vec3> gradient) {
    const Nuclei nuclei(pairs_, atoms);
    const FarField& far = far_field(thresholds.far_error);
    contraction_.add_gradient(far, pairs_, nuclei.sources(), density, gradient);
    const Sources electrons = sources_of({{pairs_, density, {thresholds.skip, 0}}}, Nuclei::bound_among(pairs_));
    nuclei.add_gradient(contraction_, far, electrons, -1, gradient);
}

}  // namespace hayate
