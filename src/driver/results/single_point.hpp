// What a calculation at one geometry leaves to report, once its plans and matrices are gone.
#pragma once

#include <optional>

#include "driver/results/exports.hpp"
#include "driver/results/rank_times.hpp"
#include "hamiltonian/hamiltonian.hpp"
#include "properties/basic_properties.hpp"
#include "properties/counterpoise.hpp"
#include "properties/polarizability.hpp"
#include "properties/populations.hpp"
#include "scf/correlation.hpp"

namespace hayate {

/// In seconds. What has not been done has none.
struct AnalysisTimes {
    std::optional<double> forces{}, populations{}, exports{}, polarizability{}, raman{}, nmr{};
};

struct PolarizabilityAt {
    std::optional<double> wavelength;  ///< in nm; nothing for a static field
    Polarizability tensor;
};

struct SinglePoint {
    KohnShamModel model;
    ScfResult scf;  ///< without its densities and orbitals
    Properties properties;
    int functions, orbitals;
    Index grid_points;
    std::optional<FarFieldSize> far_field;
    Timings timings;
    std::vector<double> cycle_seconds;
    std::vector<RankTimes> rank_times;
    std::optional<BuildTimes> whole_build;
    std::optional<Correlation> correlation{};  ///< the energy holds it
    std::vector<Vec3> gradient{};              ///< if there is one
    Timings gradient_timings{};
    std::vector<Correction::Energies> counterpoise{};  ///< the energy and the gradient hold its correction

    // Only the final geometry has these.
    std::optional<Populations> populations{};
    std::vector<Vec3> forces_on_charges{};             ///< if a task needs gradients
    std::vector<PolarizabilityAt> polarizabilities{};  ///< the static one first
    std::optional<std::vector<Polarizability>> polarizability_slopes{};
    std::optional<std::vector<Vec3>> shieldings{};  ///< three rows for each atom
    Exported exported{};
    AnalysisTimes analysis_times{};

    /// The highest of either spin. Nothing if there are no electrons.
    [[nodiscard]] std::optional<double> homo() const {
        return std::max(scf.levels.front().homo(), scf.levels.back().homo());
    }
    /// The lowest of either spin. Nothing if every orbital is occupied.
    [[nodiscard]] std::optional<double> lumo() const {
        const std::optional<double> alpha = scf.levels.front().lumo(), beta = scf.levels.back().lumo();
        return alpha && beta ? std::min(alpha, beta) : beta;
    }
};

}  // namespace hayate
