#include "linalg/blocking.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/lanczos.hpp"

namespace hayate {
namespace {

int blocks_for(std::size_t functions) { return int((functions + block_order - 1) / block_order); }

void bisect(std::span<int> functions, std::span<const Vec3> centres) {
    if (functions.size() <= block_order) return;
    const auto extent = [&](double Vec3::* axis) {
        const auto [low, high] = std::ranges::minmax(functions, {}, [&](int mu) { return centres[mu].*axis; });
        return centres[high].*axis - centres[low].*axis;
    };
    double Vec3::* const axis = std::ranges::max(std::array{&Vec3::x, &Vec3::y, &Vec3::z}, {}, extent);
    std::ranges::stable_sort(functions, {}, [&](int mu) { return centres[mu].*axis; });
    const std::size_t half = std::size_t(blocks_for(functions.size()) / 2) * block_order;
    bisect(functions.first(half), centres);
    bisect(functions.subspan(half), centres);
}

std::vector<int> in_blocks(std::span<const Vec3> centres) {
    std::vector<int> function_at(centres.size());
    std::iota(function_at.begin(), function_at.end(), 0);
    bisect(function_at, centres);
    function_at.resize(std::size_t(blocks_for(centres.size())) * block_order, -1);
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

Blocking::Blocking(Backend& backend, std::span<const Vec3> centres) : Blocking(backend, in_blocks(centres)) {}

Blocking::Blocking(Backend& backend, std::vector<int> function_at)
    : backend_(&backend),
      functions_(int(std::ranges::find(function_at, -1) - function_at.begin())),
      function_at_(std::move(function_at)),
      on_backend_(backend, function_at_),
      diagonal_(pattern(std::equal_to())) {}

BlockPattern Blocking::pattern_of(const PackedLayout& layout) const {
    const PackedLayout::OnHost tables = layout.on_host();
    std::vector<std::vector<int>> blocks_of_atom(tables.atoms);
    for (int row = 0; row < functions_; ++row) {
        std::vector<int>& own = blocks_of_atom[tables.atom_of[function_at_[row]]];
        if (own.empty() || own.back() != row / block_order) own.push_back(row / block_order);
    }
    std::vector<std::uint8_t> marked(Index(blocks()) * blocks());
    tables.for_each_kept_pair([&](int atom, int partner) {
        for (const int row : blocks_of_atom[atom]) {
            for (const int column : blocks_of_atom[partner])
                marked[row * blocks() + column] = marked[column * blocks() + row] = 1;
        }
    });
    return {*backend_, blocks(), marked};
}

Buffer<double> Blocking::scattered_vector() const {
    std::vector<double> values(rows());
    for (int row = 0; row < functions_; ++row) values[row] = scattered(row);
    return {*backend_, values};
}

}  // namespace hayate
