// The search for a minimum or a first-order saddle point: quasi-Newton steps in redundant internal coordinates, within
// a trust radius. docs/geometry.md describes it.
#pragma once

#include "chem/molecule.hpp"
#include "geometry/constraints.hpp"
#include "geometry/surface.hpp"

namespace hayate {

/// Of Cartesian components, in atomic units.
struct Sizes {
    double largest, rms;

    [[nodiscard]] bool under(Sizes limit, double share = 1) const {
        return largest < share * limit.largest && rms < share * limit.rms;
    }
};

[[nodiscard]] inline Sizes sizes_of(const Numbers& vector) {
    return {std::abs(vector).max(), norm(vector) / std::sqrt(double(vector.size()))};
}

inline constexpr Sizes converged_forces{4.5e-4, 3e-4};
/// With larger ones, a geometry is far from any stationary point.
inline constexpr Sizes nearly_stationary_forces{10 * converged_forces.largest, 10 * converged_forces.rms};

/// Without the net force and torque.
[[nodiscard]] inline Sizes forces_at(const Sample& sample) {
    return sizes_of(Constraints().free_part(sample.positions, sample.gradient));
}

/// What a search must get under. The steps' limits are four times the forces'.
struct Thresholds {
    Sizes forces = converged_forces;

    [[nodiscard]] Sizes step() const { return {4 * forces.largest, 4 * forces.rms}; }
};

struct SearchSettings {
    bool saddle = false;
    int most_gradients = 200;
    Constraints constraints{};  ///< which the start meets
    /// The first Hessian, if not the model's. It may be of a geometry nearby, in any orientation.
    const Curvature* curvature = nullptr;
    Thresholds thresholds{};
    std::optional<double> trust_radius{};  ///< the largest
    /// Computes the Hessian at the point of some step. A search for a saddle asks for it when it has lost its way.
    std::function<std::optional<Curvature>(const Sample&, int)> compute{};
    int compute_every = 0;  ///< steps, unless this is 0
    int large_from = atoms_of_a_large_search;
};

struct SearchStep {
    int number;
    const Sample& sample;
    std::optional<double> change;  ///< of the energy, from the point that the step left
    bool rejected;
    Sizes forces, next_step;  ///< at the point that the next step leaves
};

struct SearchResult {
    /// Only a check of the point that a search has found ends with `wrong_kind`.
    enum class End { converged, out_of_steps, no_energy, wrong_kind };

    End end;
    Sample last;  ///< the last point that was accepted
    int gradients;
    std::optional<Square> hessian{};  ///< the estimate at that point, after a search for a saddle
};

using StepReport = std::function<void(const SearchStep&)>;

/// Only the molecule's elements count. The start is one of the gradients.
[[nodiscard]] SearchResult optimise(const Molecule& molecule, Sample start, const Surface& surface,
                                    const SearchSettings& settings, const StepReport& report);

}  // namespace hayate
