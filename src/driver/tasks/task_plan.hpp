// What the tasks take from the options and from files. It is all read and checked before any calculation.
#pragma once

#include <filesystem>

#include "geometry/optimiser.hpp"
#include "geometry/reaction_path.hpp"
#include "geometry/thermochemistry.hpp"
#include "options/options.hpp"

namespace hayate {

struct KohnShamModel;

struct TaskPlan {
    /// `earlier` is a Hessian that the input asks for. Throws InputError.
    TaskPlan(const Options& options, const KohnShamModel& model, const std::optional<Curvature>& earlier = {});

    /// The file PREFIX_NAME.xyz.
    [[nodiscard]] std::filesystem::path file(std::string_view name) const;
    /// Those that the tasks will write.
    [[nodiscard]] std::vector<std::filesystem::path> files() const;
    /// With one point of the scan.
    [[nodiscard]] Constraints constraints_at(std::size_t point) const;

    Tasks tasks;
    std::string prefix;
    Constraints constraints;
    std::vector<Fixed> scan;
    Positions start;  ///< which meets the first constraints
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
};

}  // namespace hayate
