// A level of VV10's sum in which the atoms' proxies meet through the nodes of a mesh (kernels/vv10_mesh.hpp).
#pragma once

#include "linalg/value_halo.hpp"
#include "xc/kernels/vv10_mesh.hpp"
#include "xc/vv10_level.hpp"

namespace hayate {

/// Only the nodes around atoms exist. Each belongs to one of the ranks whose atoms touch it. Every call is collective.
class Vv10Mesh {
public:
    /// `atoms` are this rank's, in ascending order. The inner ramp is five spacings of the mesh wide.
    Vv10Mesh(const MatrixDistribution& ranks, std::span<const Vec3> positions, std::span<const int> atoms,
             const vv10::ProxyLattice& lattice, vv10::Ramp inner, vv10::Ramp outer);

    /// Adds to F at the proxies of this rank's atoms, and if asked to the gradient.
    void add(const Vv10Sites& proxies, Precision precision, Buffer<vv10::Potential>& potentials,
             std::optional<GradientSums> gradient) const;

    [[nodiscard]] const Vv10Level& level() const { return level_; }

private:
    struct Plan;

    Vv10Mesh(const MatrixDistribution& ranks, const vv10::ProxyLattice& lattice, vv10::Ramp inner, vv10::Ramp outer,
             Plan plan);

    Backend& backend_;
    vv10::ProxyLattice lattice_;
    Buffer<vv10::Stencil> stencils_;
    Buffer<int> nodes_of_stencils_;
    Index touched_sites_;
    ValueHalo halo_;  ///< between the nodes that this rank owns, and those that its atoms touch
    Vv10Level level_;
};

}  // namespace hayate
