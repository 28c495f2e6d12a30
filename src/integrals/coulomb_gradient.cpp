// The J engine's gradients. Moving a distribution raises its Hermite Gaussians by one order, so they need only the
// potentials on tiles of the next class. A nucleus is such a bra too.
#include <algorithm>

#include "backend/gradient_buffer.hpp"
#include "backend/pair_steps.hpp"
#include "integrals/coulomb_engine.hpp"

namespace hayate {
namespace {

/// Point charges, in tiles that each lie in one leaf. A distribution's `a` is its atom.
struct NuclearBras {
    /// A point has no Schwarz bound. Its tiles take the plan's largest, which the kets' records are made for, and a
    /// threshold this much lower.
    static constexpr double strictness = 0.1;

    NuclearBras(const PairPlan& plan, std::span<const Atom> atoms) {
        for (int atom = 0; atom < std::ssize(atoms); ++atom)
            distributions.push_back({atoms[atom].position, 0, atom, atom, 0, plan.leaf_of(atoms[atom])});
        std::ranges::stable_sort(distributions, {}, &Distribution::box);
        for (int i = 0; i < std::ssize(distributions); ++i) {
            if (tiles.empty() || tiles.back().box != distributions[i].box || tiles.back().count == tile_size)
                tiles.push_back({{}, plan.largest_bound, 1, 0, i, 0, distributions[i].box});
            ++tiles.back().count;
        }
    }

    std::vector<Distribution> distributions;
    std::vector<Tile> tiles;
};

}  // namespace

void CoulombEngine::add_gradient_in(const Sources& sources, const Packed& density, std::span<Vec3> gradient) {
    const TileShare raised(backend_, pairs_.plan().tiles, pairs_.plan().costs, share_, 1);
    GradientBuffer sums(backend_, gradient.size());
    CoulombCount uncounted;
    for_each_batch(pairs_.view().distributions, raised, sources, uncounted,
                   [&](const Tiles& tiles, const Buffer<double>& potentials) {
                       backend_.for_each(tiles.lanes(), step::DifferentiateBras{pairs_.view(), tiles, potentials.data(),
                                                                                density.data(), sums.view()});
                   });
    sums.add_to(gradient);
}

// Each distribution moves once as a bra, which makes up for the half in the energy.
void CoulombEngine::add_coulomb_gradient(const Packed& density, const Packed& base, CoulombThresholds of_base,
                                         CoulombThresholds of_rest, std::span<Vec3> gradient) {
    const Packed rest = backend_.difference(density, base);
    of_base.far_error = of_rest.far_error;
    const auto both = [&](const UseKets& use) {
        sources_of(base,
                   of_base)([&](const Kets& kets, CoulombThresholds own, bool /*last*/) { use(kets, own, false); });
        sources_of(rest, of_rest)(use);
    };
    add_gradient_in(both, density, gradient);
}

void CoulombEngine::add_attraction_gradient(const Packed& density, std::span<const Atom> atoms,
                                            CoulombThresholds thresholds, std::span<Vec3> gradient) {
    add_gradient_in(sources_of(atoms, thresholds.far_error), density, gradient);

    const NuclearBras nuclei(pairs_.plan(), atoms);
    const Buffer bras(backend_, nuclei.distributions);
    const TileShare share(backend_, nuclei.tiles, std::vector<double>(nuclei.tiles.size(), 1), share_, 1);
    const auto add_fields = [&](const Tiles& batch, const Buffer<double>& potentials) {
        const std::vector<double> values = potentials.download();
        std::vector<Tile> list(batch.layout.items());
        if (!list.empty()) backend_.transfer(list.data(), batch.list, list.size() * sizeof(Tile));
        for (Index i = 0; i < batch.lanes(); ++i) {
            const TileLane at({list.data(), batch.layout}, i);
            if (at.empty()) continue;
            const auto slope = [&](int t, int u, int v) { return values[at.potential(hermite_index(1, t, u, v))]; };
            const int atom = nuclei.distributions[at.distribution()].a;
            gradient[atom] -= atoms[atom].element * Vec3{slope(1, 0, 0), slope(0, 1, 0), slope(0, 0, 1)};
        }
    };
    CoulombCount uncounted;
    for_each_batch(bras.data(), share,
                   sources_of(density, {NuclearBras::strictness * thresholds.skip, 0, thresholds.far_error}), uncounted,
                   add_fields);
}

}  // namespace hayate
