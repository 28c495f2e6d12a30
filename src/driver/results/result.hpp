// All that a finished job reports, in the log and in the JSON result.
#pragma once

#include "core/errors.hpp"
#include "driver/results/nmr_signals.hpp"
#include "driver/results/single_point.hpp"
#include "driver/stops/stop_request.hpp"
#include "geometry/optimiser.hpp"
#include "geometry/reaction_path.hpp"
#include "geometry/thermochemistry.hpp"
#include "parallel/placement.hpp"

namespace hayate {

struct ScanPoint {
    Fixed coordinate;
    SearchResult search;
};

struct Harmonic {
    Square hessian;
    std::vector<Vec3> dipole_slopes;
    std::vector<Vibration> modes;
    int symmetry_number;
    Conditions conditions;
    Sizes forces;  ///< on what vibrates
    bool is_analytic;
    bool is_held;                                      ///< as in TaskPlan
    std::optional<Thermochemistry> thermochemistry{};  ///< nothing far from a stationary point

    [[nodiscard]] int imaginary_modes() const { return int(std::ranges::count_if(modes, &Vibration::is_imaginary)); }
};

/// One side of a reaction path.
struct Branch {
    bool forward;
    Path path;
    std::optional<SearchResult> minimum;
};

/// What the tasks have found beyond one geometry.
struct TaskResults {
    std::optional<int> optimisation_gradients{};
    std::vector<ScanPoint> scan{};
    std::optional<Harmonic> harmonic{};
    std::vector<Branch> branches{};  ///< backward, then forward
    std::vector<NmrSignal> nmr_signals{};
    std::optional<double> hessian_seconds{};  ///< of all the job's
    Timings hessian_timings{};                ///< of the last analytic one
};

struct Findings : TaskResults {
    SinglePoint point;  ///< at the final geometry
    bool converged;     ///< every task
};

/// What a job has run on.
struct Resources {
    int ranks;
    std::string device, reduction, eigensolver;
    std::vector<Placement> placements;
    std::vector<std::string> warnings;          ///< about the placement
    double peak_host_bytes, peak_device_bytes;  ///< the largest over the ranks
};

/// It refers to nothing, and so may outlive its job.
struct Result {
    Options options;
    Findings findings;
    Resources resources;
    double wall_seconds;
    StopReason stop;
    std::optional<std::filesystem::path> checkpoint;
    double checkpoint_seconds;
    std::vector<std::string> warnings;  ///< of the log
    std::string ending;                 ///< its last line
};

/// How a calculation has ended.
struct Reply {
    ExitStatus status = ExitStatus::converged;
    std::optional<Result> result{};              ///< on the first rank, unless the job has failed or was a dry run
    std::string error{};                         ///< why it has failed
    std::vector<std::filesystem::path> files{};  ///< of geometries and orbitals, which it has written
};

}  // namespace hayate
