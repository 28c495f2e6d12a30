// Which pieces of a plan are this rank's.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <span>
#include <vector>

namespace hayate {

struct Share {
    int rank = 0, ranks = 1;

    /// This rank's pieces, dearest first. Each piece, from the dearest down, goes to the rank with the least work.
    [[nodiscard]] std::vector<int> of(std::span<const double> costs) const {
        std::vector<int> order(costs.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, [&](int a, int b) { return costs[a] > costs[b]; });

        using Load = std::pair<double, int>;
        std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
        for (int r = 0; r < ranks; ++r) loads.emplace(0, r);
        std::vector<int> mine;
        for (const int piece : order) {
            const auto [load, taker] = loads.top();
            loads.pop();
            loads.emplace(load + costs[piece], taker);
            if (taker == rank) mine.push_back(piece);
        }
        return mine;
    }
};

}  // namespace hayate
