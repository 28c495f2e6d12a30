#include "linalg/blocking.hpp"

#include <algorithm>

#include "core/bisection.hpp"
#include "core/lanczos.hpp"

namespace hayate {
namespace {

std::vector<int> in_blocks(std::span<const Vec3> centres) {
    std::vector<int> function_at = in_compact_groups(centres, block_order);
    function_at.resize(round_up(centres.size(), block_order), -1);
    return function_at;
}

}  // namespace

BlockPattern::BlockPattern(Backend& backend, int blocks, const std::vector<std::uint8_t>& marked)
    : table(backend, marked) {
    std::vector<BlockPlace> places;
    for (int row = 0; row < blocks; ++row) {
        for (int column = 0; column <= row; ++column) {
            if (marked[row * blocks + column] != 0) places.push_back({row, column});
        }
    }
    lower = Buffer(backend, places);
}

Blocking::Blocking(const MatrixDistribution& distribution, std::span<const Vec3> centres)
    : Blocking(distribution, in_blocks(centres)) {}

Blocking::Blocking(const MatrixDistribution& distribution, std::vector<int> function_at)
    : distribution_(distribution),
      functions_(int(std::ranges::find(function_at, -1) - function_at.begin())),
      function_at_(std::move(function_at)),
      on_backend_(backend(), function_at_),
      diagonal_(pattern(std::equal_to())) {}

BlockPattern Blocking::pattern_of(const PackedLayout& layout) const {
    std::vector<int> block_of(functions_);
    for (int row = 0; row < functions_; ++row) block_of[function_at_[row]] = row / block_order;
    std::vector<std::uint8_t> marked(Index(blocks()) * blocks());
    layout.on_host().for_each_kept_pair(
        block_of, [&](int row, int column) { marked[row * blocks() + column] = marked[column * blocks() + row] = 1; });
    return {backend(), blocks(), marked};
}

Buffer<double> Blocking::scattered_vector() const {
    std::vector<double> values(rows());
    for (int row = 0; row < functions_; ++row) values[row] = scattered(row);
    return {backend(), values};
}

}  // namespace hayate
