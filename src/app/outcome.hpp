// All that a finished job reports, in the log and in the JSON result.
#pragma once

#include <optional>
#include <string>

#include "app/hardware.hpp"
#include "app/rank_times.hpp"
#include "scf/kohn_sham.hpp"

namespace hayate {

struct Outcome {
    const KohnShamModel& model;
    const KohnSham& calculation;
    const Hardware& hardware;
    const Machine& machine;
    const ScfResult& scf;
    const Timings& timings;
    std::vector<double> cycle_seconds;
    std::vector<RankTimes> rank_times;
    Properties properties;
    std::optional<BuildTimes> whole_build;
    double wall_seconds;
    double peak_host_bytes, peak_device_bytes;  ///< the largest over the ranks

    /// The highest of either spin.
    [[nodiscard]] double homo() const { return std::max(scf.levels.front().homo(), scf.levels.back().homo()).value(); }
    /// The lowest of either spin. Nothing if every orbital is occupied.
    [[nodiscard]] std::optional<double> lumo() const {
        const std::optional<double> alpha = scf.levels.front().lumo(), beta = scf.levels.back().lumo();
        return alpha && beta ? std::min(alpha, beta) : beta;
    }
};

}  // namespace hayate
