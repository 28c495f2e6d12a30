// Corrects the ranks' shares of one term by the times that they took.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/parts.hpp"
#include "core/share.hpp"

namespace hayate {

/// A term that starts anew rounds differently, which would disturb the energy's convergence after this many builds.
inline constexpr int builds_until_settled = 4;

class Balance {
public:
    /// A region takes memory in proportion, so it may have no more than this many even shares.
    static constexpr double largest_region = 4.0 / 3;

    explicit Balance(int ranks, bool of_regions = false);

    [[nodiscard]] Share share(int rank) const { return {edges_[rank], edges_[rank + 1]}; }
    /// Its share over an even one.
    [[nodiscard]] double portion(int rank) const { return portions_[rank]; }

    /// Makes each share proportional to its rank's speed, if that would save more than moving the work costs, and says
    /// whether it did. The result depends only on the arguments, so ranks that pass the same ones agree.
    bool correct(std::span<const double> seconds, double cost_of_moving);

private:
    void take(std::vector<double> portions);

    bool of_regions_;
    std::vector<double> portions_, edges_;
};

/// Of the terms that have regions and of the sparse matrices, as one geometry hands them to the next.
class RegionBalances {
public:
    /// It is even for a term that has not been measured.
    [[nodiscard]] Balance of(Part term, int ranks) const {
        const auto known = by_term_.find(term);
        return known != by_term_.end() ? known->second : Balance(ranks, true);
    }
    [[nodiscard]] bool empty() const { return by_term_.empty(); }
    void set(Part term, const Balance& balance) { by_term_.insert_or_assign(term, balance); }

private:
    std::map<Part, Balance> by_term_;
};

}  // namespace hayate
