// What the tasks take from the options and from files. It is all read and checked before any calculation.
#pragma once

#include <filesystem>

#include "driver/results/nmr_signals.hpp"
#include "geometry/optimiser.hpp"
#include "geometry/reaction_path.hpp"
#include "geometry/thermochemistry.hpp"
#include "options/options.hpp"

namespace hayate {

struct TaskPlan {
    /// `earlier` is a Hessian that the input asks for. Throws InputError.
    TaskPlan(const Options& options, const KohnShamModel& model, const std::optional<Curvature>& earlier = {},
             bool has_counterpoise = false);

    /// The file PREFIX_NAME.xyz.
    [[nodiscard]] std::filesystem::path file(std::string_view name) const;
    /// Those that the tasks will write.
    [[nodiscard]] std::vector<std::filesystem::path> files() const;
    /// With one point of the scan.
    [[nodiscard]] Constraints constraints_at(std::size_t point) const;
    /// Whether frozen atoms or point charges hold the molecule, which then has a partial Hessian and no rigid motions.
    [[nodiscard]] bool is_held() const { return is_embedded || !constraints.atoms.empty(); }
    /// Of the atoms that move.
    [[nodiscard]] std::vector<Vibration> vibrations(const Curvature& curvature,
                                                    std::span<const Vec3> dipole_slopes = {}) const;
    /// Those that frozen atoms and the rigid motions leave.
    [[nodiscard]] Sizes forces(const Sample& sample) const;

    Tasks tasks;
    std::string prefix;
    Constraints constraints;
    std::vector<Fixed> scan;
    Positions start;  ///< which meets the first constraints
    std::vector<double> masses;
    std::vector<int> moving;  ///< the atoms that are not frozen
    bool is_embedded;
    std::optional<std::string> why_differences;  ///< nothing if Hessians are analytic
    bool insists_on_analytic;
    int most_gradients;
    std::optional<Curvature> stored;
    std::optional<int> hessian_every;
    Thresholds thresholds;
    std::optional<double> trust_radius;
    bool keep_symmetry;
    PathSettings path;
    std::vector<bool> directions;  ///< of the path, true for forward
    Conditions conditions;
    std::optional<int> symmetry_number;
    NmrReference nmr_reference;
};

}  // namespace hayate
