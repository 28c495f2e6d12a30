// A field of a grid, computed in the back end and read on the host.
#pragma once

#include <algorithm>

#include "grid/density_change.hpp"

namespace hayate {

/// Calls use(batch, its blocks) for this rank's blocks, in batches that leave room for a field.
template <class Use>
void for_each_grid_batch(const Grid& grid, Use&& use) {
    constexpr std::size_t most_blocks = 8192, field_bytes = field_components(false) * block_points * sizeof(double);
    const std::vector<int> blocks = grid.blocks_of(grid.first_share());
    for (std::span<const int> rest = blocks; !rest.empty();) {
        const std::size_t largest = GridBatch::bytes_of(grid.plan().blocks[rest.front()]) + field_bytes;
        const std::size_t count =
            std::clamp<std::size_t>(grid.backend().available() / 4 / largest, 1, std::min(most_blocks, rest.size()));
        use(GridBatch(grid, rest.first(count)), rest.first(count));
        rest = rest.subspan(count);
    }
}

/// Calls visit(blocks, values) for those, with the first value for each point that compute(batch) has given.
template <class Compute, class Visit>
void visit_blocks(const Grid& grid, Compute&& compute, Visit&& visit) {
    for_each_grid_batch(grid, [&](const GridBatch& batch, std::span<const int> blocks) {
        std::vector<double> values(batch.points());
        grid.backend().transfer(values.data(), compute(batch).data(), values.size() * sizeof(double));
        visit(blocks, values);
    });
}

/// What visit_blocks() computes for a density.
inline auto field_of(const DensityChange& density) {
    return [&density](const GridBatch& batch) {
        Field field = batch.zero_field();
        density.add_to(batch, field);
        return field;
    };
}

}  // namespace hayate
