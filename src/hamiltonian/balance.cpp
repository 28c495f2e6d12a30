#include "hamiltonian/balance.hpp"

#include <algorithm>
#include <numeric>

namespace hayate {
namespace {

/// Times vary by about this share from cycle to cycle, and by this many seconds, without any cause.
constexpr double noise = 0.02, jitter = 2e-4;
/// A correction is taken to pay off over this many cycles: few, since late builds are cheap.
constexpr double cycles_ahead = 4;
/// One odd cycle may shrink or grow a share by no more than this factor.
constexpr double boldest = 2;
/// A region keeps this portion at least, so that its time still tells of its rank's speed.
constexpr double least_region = 0.1;

double mean_of(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
}

/// Scales them to a mean of 1. With limits, what some cannot take goes to the others.
void normalise(std::vector<double>& portions, bool has_limits) {
    constexpr int passes = 100;
    for (int pass = 0; pass < (has_limits ? passes : 1); ++pass) {
        for (const double mean = mean_of(portions); double& portion : portions) {
            portion /= mean;
            if (has_limits) portion = std::clamp(portion, least_region, Balance::largest_region);
        }
    }
}

}  // namespace

Balance::Balance(int ranks, bool of_regions) : of_regions_(of_regions) { take(std::vector<double>(ranks, 1)); }

void Balance::take(std::vector<double> portions) {
    portions_ = std::move(portions);
    edges_ = {0};
    for (const double portion : portions_) edges_.push_back(edges_.back() + portion);
    for (const double total = edges_.back(); double& edge : edges_) edge /= total;
}

bool Balance::correct(std::span<const double> seconds, double cost_of_moving) {
    const double mean = mean_of(seconds);
    std::vector<double> portions = portions_;
    for (std::size_t rank = 0; rank < seconds.size(); ++rank)
        portions[rank] *= std::clamp(mean / seconds[rank], 1 / boldest, boldest);
    normalise(portions, of_regions_);
    double foreseen = 0;
    for (std::size_t rank = 0; rank < seconds.size(); ++rank)
        foreseen = std::max(foreseen, seconds[rank] * portions[rank] / portions_[rank]);
    const double saved = std::ranges::max(seconds) - foreseen;
    const bool pays = saved > noise * mean + jitter && cycles_ahead * saved > cost_of_moving;
    if (!pays) return false;
    take(std::move(portions));
    return true;
}

}  // namespace hayate
