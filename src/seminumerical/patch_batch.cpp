#include "seminumerical/patch_batch.hpp"

#include <algorithm>

namespace hayate {

BatchShape::BatchShape(const NumberedShells& shells, std::span<const Patch> some, std::span<const int> in_reach)
    : patches(int(some.size())), slots(int(in_reach.size())) {
    for (const Patch& patch : some) {
        live_shells = std::max(live_shells, int(patch.shells.size()));
        columns = std::max(columns, round_up(patch.functions, function_padding));
    }
    for (const int shell : in_reach) rows += cartesian_count(shells[shell].l);
}

PatchBatch::PatchBatch(const Grid& grid, const PairTiles& tiles, std::span<const Patch> patches,
                       std::span<const int> in_reach)
    : grid_(grid), shape_(tiles.shells(), patches, in_reach) {
    load_points(tiles.shells(), patches);
    load_reach(tiles, in_reach);
}

void PatchBatch::load_points(const NumberedShells& shells, std::span<const Patch> patches) {
    const GridPlan& plan = grid_.plan();
    std::vector<GridBlock> blocks;
    std::vector<int> offset_of, live_shells, live_rows, live_functions;
    std::vector<double> weights;
    for (const Patch& patch : patches) {
        for (std::size_t i = 0; i < patch_blocks; ++i) {
            // A short patch is filled up with copies of its first block that have no weight.
            const int number = patch.blocks[i < patch.blocks.size() ? i : 0];
            const GridPlan::Block& block = plan.blocks[number];
            blocks.push_back({plan.atoms[block.atom].position + block.middle, block.middle, std::ssize(live_shells),
                              std::ssize(live_functions), int(patch.shells.size()), patch.functions, block.atom});
            offset_of.insert(offset_of.end(), plan.offsets_of(number).begin(), plan.offsets_of(number).end());
            if (i < patch.blocks.size())
                weights.insert(weights.end(), plan.weights_of(number).begin(), plan.weights_of(number).end());
        }
        weights.resize(offset_of.size());
        for (int row = 0; const int shell : patch.shells) {
            live_shells.push_back(shell);
            live_rows.push_back(row);
            for (int f = 0; f < shells[shell].functions(); ++f, ++row)
                live_functions.push_back(shells.first_function[shell] + f);
        }
    }
    Memory& memory = grid_.backend();
    blocks_ = Buffer(memory, blocks);
    offset_of_ = Buffer(memory, offset_of);
    live_shells_ = Buffer(memory, live_shells);
    live_rows_ = Buffer(memory, live_rows);
    live_functions_ = Buffer(memory, live_functions);
    weights_ = Buffer(memory, weights);
}

void PatchBatch::load_reach(const PairTiles& tiles, std::span<const int> in_reach) {
    std::vector<int> first_row, slot_of(tiles.shells().size(), -1), slot_of_row, reached_tiles;
    for (int slot = 0; const int shell : in_reach) {
        first_row.push_back(int(slot_of_row.size()));
        slot_of_row.resize(slot_of_row.size() + cartesian_count(tiles.shells()[shell].l), slot);
        slot_of[shell] = slot++;
        reached_tiles.push_back(tiles.tile_of(shell));
    }
    std::ranges::sort(reached_tiles);
    reached_tiles.erase(std::ranges::unique(reached_tiles).begin(), reached_tiles.end());
    for (int l = 0; l < std::ssize(first_tile_); ++l)
        first_tile_[l] = int(std::ranges::lower_bound(reached_tiles, tiles.first_tile(l)) - reached_tiles.begin());

    Memory& memory = grid_.backend();
    shell_at_ = Buffer(memory, in_reach);
    first_row_ = Buffer(memory, first_row);
    slot_of_ = Buffer(memory, slot_of);
    slot_of_row_ = Buffer(memory, slot_of_row);
    tiles_ = Buffer(memory, reached_tiles);
}

GridView PatchBatch::view() const {
    return {blocks_.data(),         grid_.offsets(), offset_of_.data(),     live_shells_.data(),
            live_functions_.data(), grid_.shells(),  Index(weights_.size())};
}

ShellsInReach PatchBatch::reach() const {
    return {shape_.slots, shape_.rows, shell_at_.data(), first_row_.data(), slot_of_.data()};
}

}  // namespace hayate
