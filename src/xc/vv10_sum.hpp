// VV10's sum over the pairs of points. Near atoms meet through their points, those further apart through ever fewer
// proxies, and in a large molecule the farthest through meshes. Smooth ramps in the distance hand a pair from one level
// to the next. So the energy is smooth, and the potential and the forces are its exact derivatives.
#pragma once

#include "xc/vv10_mesh.hpp"

namespace hayate {

/// Planning and summing are collective. A rank has all points of some atoms.
class Vv10Sum {
public:
    /// The level that takes the farthest pairs.
    enum class Coarsest : char { points, proxies, meshes };

    /// It must not depend on the geometry. In a smaller molecule, the proxies of all pairs cost under 1% of the sum.
    [[nodiscard]] static Coarsest coarsest_for(std::size_t atoms) {
        return atoms < 10'000 ? Coarsest::proxies : Coarsest::meshes;
    }

    /// `points` has the number of each atom's points on this rank, which is a multiple of 8.
    Vv10Sum(const MatrixDistribution& ranks, std::span<const Vec3> positions, std::span<const Index> points,
            Coarsest coarsest);

    /// At this rank's points, which are in the order of their atoms. If asked, it adds the gradient of their moving.
    [[nodiscard]] Buffer<vv10::Potential> potentials(const Vv10Sites& points, Precision precision,
                                                     std::optional<GradientSums> gradient = {}) const;

    /// As Vv10Level's, for all levels.
    [[nodiscard]] double pairs() const { return over_levels(&Vv10Level::pairs); }
    [[nodiscard]] double looks() const { return over_levels(&Vv10Level::looks); }

private:
    /// The levels at which the atoms act through one kind of proxies.
    struct Proxies {
        vv10::ProxyLattice lattice;
        Vv10Level level;
        std::vector<Vv10Mesh> meshes{};
    };

    [[nodiscard]] double over_levels(double (Vv10Level::*count)() const) const;

    Backend& backend_;
    Vv10Level near_;
    std::vector<Proxies> far_;
};

}  // namespace hayate
