#include "integrals/coulomb/contraction.hpp"

#include <algorithm>

#include "backend/gradient_buffer.hpp"
#include "integrals/coulomb/steps.hpp"
#include "integrals/coulomb/walks.hpp"
#include "integrals/one_electron/steps.hpp"

namespace hayate {
namespace {

InteractionCounts merged(std::span<const InteractionCounts> parts) {
    InteractionCounts total{};
    for (const InteractionCounts& part : parts) {
        for (int bra = 0; bra < pair_classes; ++bra) {
            for (int ket = 0; ket < pair_classes; ++ket) {
                total.count[bra][ket] += part.count[bra][ket];
                total.tiles[bra][ket] = std::max(total.tiles[bra][ket], part.tiles[bra][ket]);
            }
        }
    }
    return total;
}

}  // namespace

Sources sources_of(std::vector<DensitySource> parts, float largest_bound) {
    const int batch_size = int(parts.front().densities.size());
    return {batch_size, [=, parts = std::move(parts)](const Communicator& ranks, const UseKets& use) {
                for (const DensitySource& source : parts) {
                    const int bins = bins_over(source.thresholds.skip, largest_bound);  // that any tile takes
                    const std::vector<Kets::Batch> batches =
                        as_many_on_all(ranks, Kets::batches(source.pairs, batch_size));
                    for (const Kets::Batch& batch : batches) {
                        use(Kets(source.pairs, batch, source.densities, bins), source.thresholds,
                            &source == &parts.back() && &batch == &batches.back());
                    }
                }
            }};
}

Sources sources_of(const SiteList& sites, const Buffer<double>& charges, CoulombThresholds thresholds) {
    return {1, [&sites, &charges, thresholds](const Communicator& /*ranks*/, const UseKets& use) {
                Kets kets(sites, 0, charges.data());
                kets.write(sites, charges);
                use(kets, thresholds, true);
            }};
}

CoulombContraction::CoulombContraction(Backend& backend, Reduction& reduction)
    : backend_(backend),
      reduction_(reduction),
      single_tables_(backend, std::span(host_tables<float>(), all_tables_size<float>)),
      double_tables_(backend, std::span(host_tables<double>(), all_tables_size<double>)) {}

std::vector<OperatorMatrix> CoulombContraction::matrices(const FarField& far, const PairList& pairs,
                                                         const TileShare& share, const Sources& sources,
                                                         QuartetCount& count) const {
    std::vector<OperatorMatrix> sums(sources.batch_size);
    for (OperatorMatrix& sum : sums) sum = OperatorMatrix::zeros(pairs.layout());
    for_each_batch(far, pairs.view().distributions, share, sources, count,
                   [&](const Tiles& tiles, const Buffer<double>& potentials) {
                       for (int which = 0; which < sources.batch_size; ++which)
                           pairs.contract(tiles, potentials.data() + which * tiles.layout.values(), sums[which]);
                   });
    return sums;
}

// Moving a distribution raises its Hermite Gaussians by one order, so this needs only the potentials on tiles of the
// next class.
void CoulombContraction::add_gradient(const FarField& far, const PairList& pairs, const Sources& sources,
                                      const DensityMatrix& density, std::span<Vec3> gradient) const {
    GradientBuffer sums(backend_, gradient.size());
    for_each_raised(far, pairs, 1, sources, [&](const Tiles& tiles, const Buffer<double>& potentials) {
        backend_.for_each(tiles.lanes(),
                          step::DifferentiateBras{pairs.view(), tiles, potentials.data(), density.data(), sums.view()});
    });
    sums.add_to(gradient);
}

void CoulombContraction::for_each_raised(const FarField& far, const PairList& pairs, int raise, const Sources& sources,
                                         const UsePotentials& use) const {
    const TileShare raised(backend_, pairs.plan().tiles, pairs.plan().costs, far.division().share, raise);
    QuartetCount uncounted;
    for_each_batch(far, pairs.view().distributions, raised, sources, uncounted, use);
}

Buffer<double> CoulombContraction::potentials(const FarField& far, const SiteList& sites, int order,
                                              const Sources& sources) const {
    const Index size = Index(sites.size()) * hermite_count(order);
    auto values = Buffer<double>::zeros(backend_, sources.batch_size * size);
    QuartetCount uncounted;
    for_each_batch(far, sites.distributions(), sites.tiles(far.division().share, order), sources, uncounted,
                   [&](const Tiles& tiles, const Buffer<double>& sums) {
                       for (int which = 0; which < sources.batch_size; ++which) {
                           backend_.for_each(tiles.lanes(),
                                             step::GatherSites{sites.distributions(), tiles,
                                                               sums.data() + which * tiles.layout.values(), nullptr,
                                                               values.data() + which * size});
                       }
                   });
    return values;
}

// The far field is made while the first batch of tiles sees the kets, and all of it runs beside their walks.
void CoulombContraction::for_each_batch(const FarField& far, const Distribution* bras, const TileShare& share,
                                        const Sources& sources, QuartetCount& count, const UsePotentials& use) const {
    struct Expansions {
        Buffer<double> moments, locals;
    };
    std::vector<Expansions> expansions(sources.batch_size);
    for (Expansions& of_density : expansions) of_density.moments = far.zero_moments();
    const Communicator& holders = far.division().holders.ranks;
    for (bool first = true; const Tiles& tiles : as_many_on_all(holders, share.batches(sources.batch_size))) {
        auto potentials = Buffer<double>::zeros(backend_, sources.batch_size * tiles.layout.values());
        const auto add_far_field = [&](const Kets& own, bool last) {
            for (int which = 0; which < sources.batch_size && !far.empty(); ++which) {
                auto& [moments, locals] = expansions[which];
                if (first) far.add_moments(own, which, moments);
                if (!last) continue;
                if (first) locals = far.locals_of(std::exchange(moments, {}), reduction_);
                far.add_potentials(locals, bras, tiles, potentials.data() + which * tiles.layout.values());
            }
        };
        sources.visit(holders, [&](const Kets& own, CoulombThresholds thresholds, bool last) {
            far.for_each_near(own, [&](NearBoxes near, const Kets& kets) {
                walk(near, bras, tiles, kets, plan(near, tiles, kets, thresholds, count), potentials, [&] {
                    if (&kets == &own) add_far_field(own, last);
                });
            });
        });
        use(tiles, potentials);
        first = false;
    }
}

CoulombContraction::Walks CoulombContraction::plan(NearBoxes near, const Tiles& tiles, const Kets& kets,
                                                   CoulombThresholds thresholds, QuartetCount& count) const {
    constexpr int censuses = step::PlanWalks::censuses;
    const std::size_t size = std::size_t(tiles.layout.items()) * kets.classes;
    Walks walks{{backend_, size}, {backend_, size}, {}, {}};
    auto counters = Buffer<InteractionCounts>::zeros(backend_, 2 * censuses);
    backend_.for_each(Index(size), step::PlanWalks{tiles, near, kets.index(), thresholds, walks.singles.data(),
                                                   walks.doubles.data(), counters.data()});
    const std::vector<InteractionCounts> parts = counters.download();
    walks.of_singles = merged(std::span(parts).first(censuses));
    walks.of_doubles = merged(std::span(parts).last(censuses));
    for (int bra = 0; bra < pair_classes; ++bra) {
        for (int ket = 0; ket < pair_classes; ++ket) {
            const double singles = walks.of_singles.count[bra][ket], doubles = walks.of_doubles.count[bra][ket];
            count.quartets += {singles, doubles};
            count.flops += {singles * interaction_flops(bra, ket), doubles * interaction_flops(bra, ket)};
        }
    }
    return walks;
}

void CoulombContraction::walk(NearBoxes near, const Distribution* bras, const Tiles& tiles, const Kets& kets,
                              const Walks& walks, Buffer<double>& potentials,
                              const std::function<void()>& meanwhile) const {
    const auto work = [&]<class Real>(const Buffer<Quad<Real>>& records, const Buffer<Quad<Real>>& tables,
                                      const Buffer<Walk>& list) -> CoulombWork<Real> {
        return {bras,        tiles,          list.data(),   kets.classes,      near,          kets.index(),
                kets.layout, records.data(), tables.data(), potentials.data(), kets.densities};
    };
    const CoulombWalks both{work(kets.doubles, double_tables_, walks.doubles),
                            work(kets.singles, single_tables_, walks.singles), walks.of_doubles, walks.of_singles};
    if (reduction_.allows_overlap()) return backend_.add_coulomb(both, meanwhile);
    meanwhile();
    backend_.add_coulomb(both, [] {});
}

}  // namespace hayate
