// Between far atoms, the energy of two proxies is a smooth function f of the atoms' positions. So it can be
// interpolated from the nodes of a mesh, with weights w:
//
//     Σ_AB q_A q_B f(R_A - R_B) = Σ_mn Q_m Q_n f(R_m - R_n),    Q_n = Σ_A w_n(R_A) q_A.
//
// A node has the same proxies as an atom, and each of them is spread for itself.
#pragma once

#include "xc/kernels/vv10.hpp"

namespace hayate::vv10 {

/// The nodes around an atom.
struct Stencil {
    static constexpr int side = 6, size = side * side * side;

    int atom;
    Index first_node;         ///< in a list, which has them with z running fastest
    Dual<1> weight[3][side];  ///< by axis, with its derivative along that

    /// Calls visit(node, w, ∇w).
    template <class Visit>
    HAYATE_INLINE void for_each_node(const int* nodes, const Visit& visit) const {
        for (int k = 0; k < size; ++k) {
            const Dual<1> x = weight[0][k / (side * side)], y = weight[1][k / side % side], z = weight[2][k % side];
            visit(Index(nodes[first_node + k]), x.value * y.value * z.value,
                  Vec3{x.derivative[0] * y.value * z.value, x.value * y.derivative[0] * z.value,
                       x.value * y.value * z.derivative[0]});
        }
    }
};

/// Each item is a proxy of one of this rank's atoms.
struct OnMesh {
    int per_centre;  ///< proxies
    const Site<double>* proxies;
    const Stencil* stencils;
    const int* nodes;
};

}  // namespace hayate::vv10

namespace hayate::step {

struct SpreadToNodes : vv10::OnMesh {
    double* q;

    HAYATE_HD void operator()(Index i) const {
        stencils[i / per_centre].for_each_node(nodes, [&](Index node, double weight, Vec3 /*slope*/) HAYATE_LAMBDA {
            atomic_add(q + node * per_centre + i % per_centre, weight * proxies[i].q);
        });
    }
};

/// Its transpose. The nodes stand still, so the weights have all of the gradient.
struct InterpolateNodes : vv10::OnMesh {
    const double* values;  ///< F
    vv10::Potential* potentials;
    GradientSums gradient;  ///< null if it is not wanted

    HAYATE_HD void operator()(Index i) const {
        const vv10::Stencil& stencil = stencils[i / per_centre];
        double value = 0;
        Vec3 slope;
        stencil.for_each_node(nodes, [&](Index node, double weight, Vec3 weights_slope) HAYATE_LAMBDA {
            const double at_node = values[node * per_centre + i % per_centre];
            value += at_node * weight;
            slope += at_node * weights_slope;
        });
        potentials[i].value += value;
        if (gradient.sums != nullptr) gradient.add(stencil.atom, i, proxies[i].q * slope);
    }
};

struct MakeNodes {
    vv10::ProxyLattice lattice;
    const double* q;
    vv10::Site<double>* sites;

    HAYATE_HD void operator()(Index i) const { sites[i] = lattice.proxy(int(i % lattice.size()), q[i]); }
};

struct TakeValues {
    const vv10::Potential* potentials;
    double* values;

    HAYATE_HD void operator()(Index i) const { values[i] = potentials[i].value; }
};

}  // namespace hayate::step
