// A solvent's response to a molecule, built up from changes of the density.
#pragma once

#include "environment/surface_equations.hpp"
#include "integrals/coulomb/site_engine.hpp"

namespace hayate {

/// Every call is collective. The cavity must be divided among the same ranks as the pairs are.
class ReactionField {
public:
    /// It starts with the nuclei alone. The error is that of CoulombThresholds.
    ReactionField(const Electrons& electrons, const Communicator& ranks, const Cavity& cavity,
                  const Continuum& continuum, Precision precision, double far_error);

    /// Takes in the potential of a density's change.
    void move_to(DensityMatrix density, CoulombThresholds thresholds);
    /// Lets the solvent follow, and returns the whole energy. The tolerances are SurfaceEquations'.
    double respond(CoulombThresholds thresholds, double tolerance, double share_of_change);
    /// This rank's share of the electrons' potential in the last response.
    [[nodiscard]] const OperatorMatrix& matrix() const { return matrix_; }
    /// The same potential, as in SiteEngine.
    void for_each_raised(CoulombThresholds thresholds, const UsePotentialsOn& use) const {
        engine_.for_each_raised(felt_charges(), thresholds, use);
    }
    /// This rank's share of what a change of the density would add to that. It leaves the last response as it is.
    [[nodiscard]] OperatorMatrix response_to(const DensityMatrix& change, CoulombThresholds thresholds,
                                             double tolerance);
    /// Adds this rank's share, for the last response.
    void add_gradient(CoulombThresholds thresholds, std::span<Vec3> gradient);
    [[nodiscard]] int products() const { return equations_.products(); }

private:
    /// By an electron.
    [[nodiscard]] Buffer<double> felt_charges() const;

    Backend& backend_;
    Share share_;
    const Cavity& cavity_;
    SiteEngine engine_;
    SurfaceEquations equations_;
    DensityMatrix density_;
    OperatorMatrix matrix_;
    Buffer<double> potentials_, charges_;
};

}  // namespace hayate
