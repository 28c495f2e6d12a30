// Fixed point charges around a molecule.
#pragma once

#include "chem/point_charge.hpp"
#include "core/communicator.hpp"
#include "integrals/coulomb/site_engine.hpp"

namespace hayate {

/// Every call is collective.
class Embedding {
public:
    Embedding(const Electrons& electrons, const Communicator& ranks, std::span<const PointCharge> charges,
              CoulombThresholds thresholds);

    [[nodiscard]] bool has_multipoles() const { return engine_.has_multipoles(); }

    /// This rank's share of the electrons' potential.
    [[nodiscard]] OperatorMatrix matrix() { return engine_.matrix(felt_, thresholds_); }
    /// The same potential, as in SiteEngine.
    void for_each_raised(const UsePotentialsOn& use) const { engine_.for_each_raised(felt_, thresholds_, use); }
    /// This rank's share.
    [[nodiscard]] double energy_of_nuclei() const;
    /// Adds this rank's share, of the electrons and the nuclei together.
    void add_gradient(const DensityMatrix& density, std::span<Vec3> gradient);
    /// Of the molecule, on each charge.
    [[nodiscard]] std::vector<Vec3> forces(const DensityMatrix& density);

private:
    std::vector<PointCharge> nuclei_, charges_;
    const Communicator& ranks_;
    CoulombThresholds thresholds_;
    const Communicator& holders_;
    std::vector<int> own_;  ///< the charges in this rank's region
    Buffer<double> felt_;   ///< those, by an electron
    SiteEngine engine_;
};

}  // namespace hayate
