// The two ways in which ranks split the items of a job, such as pairs of functions or the points of a surface.
#pragma once

#include "core/share.hpp"
#include "linalg/matrix_distribution.hpp"

namespace hayate {

struct Division {
    MatrixDistribution holders;  ///< the ranks that together have each item once
    Share share;                 ///< of the work on this rank's items
    double portion = 1;          ///< of the cost that this rank's region takes, over an even one

    /// Every rank has all items, and does a share of the work. That balances even a small molecule.
    [[nodiscard]] static Division of_work(Backend& backend, Share share) {
        return {MatrixDistribution::alone(backend), share};
    }
    /// Each rank has only the items in its region of space, and does all the work on those.
    [[nodiscard]] static Division of_space(const MatrixDistribution& ranks, double portion = 1) {
        return {ranks, {}, portion};
    }

    [[nodiscard]] bool has_regions() const { return holders.ranks.size() > 1; }
    /// Collective. Turns this rank's share of some values into the whole values of its items.
    void complete(Buffer<double>& values, Reduction& all_ranks) const {
        if (!has_regions()) all_ranks.sum(values);
    }
};

}  // namespace hayate
