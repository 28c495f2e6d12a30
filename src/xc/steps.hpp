// The steps from densities to potentials on the grid. Each kind of functional has its own, so that a GGA's kernel does
// not pay for the others' registers. Their bodies, which need all the formulas, are in kernels/functional_bodies.hpp.
#pragma once

#include <variant>

#include "grid/blocks.hpp"
#include "xc/kernels/vv10_mesh.hpp"
#include "xc/mix.hpp"
#include "xc/xc_values.hpp"

namespace hayate {

/// One spin's density at a point, or a closed shell's total.
struct PointDensity {
    double rho;
    Vec3 gradient;
    double tau;
};

struct DensityView {
    const double* field;
    Index points;
    bool with_tau;

    HAYATE_INLINE PointDensity operator[](Index i) const {
        return {field[i],
                {field[points + i], field[2 * points + i], field[3 * points + i]},
                with_tau ? field[tau_component * points + i] : 0};
    }
};

HAYATE_INLINE SpinDensity spin_density(const PointDensity& a, const PointDensity& b) {
    return {{a.rho, b.rho},
            {squared_norm(a.gradient), dot(a.gradient, b.gradient), squared_norm(b.gradient)},
            {a.tau, b.tau}};
}

/// One spin's fields, or a closed shell's. The potential is weighted: u = w (∂e/∂ρ / 2, ∂e/∂∇ρ, ∂e/∂τ / 4).
struct SpinView {
    DensityView density;
    const double* weights;
    const double* model_potential;  ///< left out of the energy and the potential, or null
    double* potential;              ///< the last one on entry
    double* change;

    /// Stores the new potential and its change, and returns the energy density that the model has taken over.
    [[nodiscard]] HAYATE_INLINE double update(Index i, double v_rho, Vec3 v_gradient, double v_tau) const {
        const double model = model_potential != nullptr ? model_potential[i] : 0, weight = weights[i];
        store(0, i, weight * (v_rho - model) / 2);
        for (int axis = 0; axis < 3; ++axis) store(axis + 1, i, weight * v_gradient[axis]);
        if (density.with_tau) store(tau_component, i, weight * v_tau / 4);
        return density.field[i] * model;
    }

    HAYATE_INLINE void store(int component, Index i, double u) const {
        const Index place = component * density.points + i;
        change[place] = u - potential[place];
        potential[place] = u;
    }
};

namespace step {

struct ApplyToClosedShell {
    SpinView total;
    FunctionalMix mix;
    const XcValue* given;  ///< values from Libxc in place of the mix, or null
    double* energy;

    HAYATE_INLINE void finish(Index i, const PointDensity& n, const XcValue& value) const {
        energy[i] = value.energy - total.update(i, value.v_rho, (2 * value.v_sigma) * n.gradient, value.v_tau);
    }
};

/// Or an LDA.
struct ApplyGga : ApplyToClosedShell {
    HAYATE_HD inline void operator()(Index i) const;
};

struct ApplyMetaGga : ApplyToClosedShell {
    HAYATE_HD inline void operator()(Index i) const;
};

struct ApplyToTwoSpins {
    SpinView alpha, beta;
    FunctionalMix mix;
    const SpinXcValue* given;  ///< as for a closed shell
    double* energy;

    HAYATE_HD inline void operator()(Index i) const;
};

/// Replaces a trial density on the grid by the change of the weighted potential that it causes.
struct ApplyKernel {
    KernelShape shape;
    const double* kernel;  ///< as functional_kernel() gives it
    const double* weights;
    DensityView ground[2];
    double* trial[2];

    HAYATE_HD inline void operator()(Index i) const;
};

/// VV10's points, which are in the order of a batch's blocks on the grid, and in that of their atoms as sites.
struct OnVv10Grid {
    Vv10Parameters parameters;
    SpinView total;
    const int* place_of_block;
    vv10::Site<double>* sites;

    [[nodiscard]] HAYATE_INLINE Index site_of(Index i) const {
        return Index(place_of_block[i / block_points]) * block_points + i % block_points;
    }
};

struct MakeVv10Sites : OnVv10Grid {
    GridView grid;

    HAYATE_HD inline void operator()(Index i) const;
};

struct ApplyVv10 : OnVv10Grid {
    double beta;
    const vv10::Potential* potentials;
    bool were_rounded;  ///< the sites from which those were summed
    double *energy, *by_weight;

    HAYATE_HD inline void operator()(Index i) const;
};

}  // namespace step

struct XcStep : std::variant<step::ApplyGga, step::ApplyMetaGga, step::ApplyToTwoSpins, step::ApplyKernel,
                             step::MakeVv10Sites, step::ApplyVv10, step::RoundSites<float>, step::RoundSites<double>,
                             step::SumVv10<float>, step::SumVv10<double>, step::DifferentiateVv10<float>,
                             step::DifferentiateVv10<double>, step::MakeProxies, step::InterpolateProxies,
                             step::SpreadToNodes, step::MakeNodes, step::TakeValues, step::InterpolateNodes> {
    using variant::variant;
};

}  // namespace hayate
