#include "linalg/blocking.hpp"

#include <algorithm>

#include "chem/atom_cells.hpp"
#include "core/bisection.hpp"
#include "core/lanczos.hpp"
#include "core/parallel_for.hpp"
#include "kernels/unroll.hpp"

namespace hayate {
namespace {

std::vector<int> in_blocks(std::span<const Vec3> centres) {
    std::vector<int> function_at = in_compact_groups(centres, block_order);
    function_at.resize(round_up(centres.size(), block_order), -1);
    return function_at;
}

std::vector<Vec3> centres_of_blocks(std::span<const int> function_at, std::span<const Vec3> centres) {
    std::vector<Vec3> means(function_at.size() / block_order);
    for (std::size_t row = 0; row < centres.size(); ++row) {
        const std::size_t block = row / block_order;
        const auto count = double(std::min<std::size_t>(block_order, centres.size() - block * block_order));
        means[block] += 1 / count * centres[function_at[row]];
    }
    return means;
}

std::vector<double> all_portions(const Communicator& ranks, double own) {
    std::vector<double> portions(ranks.size());
    portions[ranks.rank()] = own;
    ranks.sum(portions);
    return portions;
}

}  // namespace

Blocking::Blocking(const MatrixDistribution& distribution, std::span<const Vec3> centres, int blocks_in_stage,
                   double portion)
    : Blocking(distribution, in_blocks(centres), centres, blocks_in_stage, portion) {}

Blocking::Blocking(const MatrixDistribution& distribution, std::vector<int> function_at)
    : Blocking(distribution, std::move(function_at), {}, usual_stage, 1) {}

Blocking::Blocking(const MatrixDistribution& distribution, std::vector<int> function_at, std::span<const Vec3> centres,
                   int blocks_in_stage, double portion)
    : distribution_(distribution),
      functions_(int(std::ranges::find(function_at, -1) - function_at.begin())),
      blocks_in_stage_(blocks_in_stage),
      function_at_(std::move(function_at)),
      on_backend_(backend(), function_at_),
      centres_(centres_of_blocks(function_at_, centres)),
      centres_on_backend_(backend(), centres_),
      owners_(centres_, all_portions(distribution.ranks, portion), distribution.ranks) {
    std::vector<BlockPlace> diagonal;
    for (int row = 0; row < blocks(); ++row) {
        if (!is_own({row, row})) continue;
        own_rows_.push_back(row);
        diagonal.push_back({row, row});
    }
    diagonal_ = pattern(std::move(diagonal));
}

// Both ends of a block lie within half its length of its midpoint.
const Buffer<BlockPlace>& Blocking::own_places(double reach) const {
    constexpr double beyond_any_molecule = 1e12, to_spare = 1.2, cells_in_reach = 2;
    reach = std::min(reach, beyond_any_molecule);
    if (reach <= reach_) return own_places_;
    reach_ = to_spare * reach;
    const auto is_near = [&](int row) {
        return owners_.distance(distribution_.ranks.rank(), centres_[row]) <= reach_ / 2;
    };
    const AtomCells cells(centres_, std::max(reach_ / cells_in_reach, 1.0));
    constexpr int side = SquareOrder::side;
    std::vector<std::vector<BlockPlace>> bands(pieces(blocks(), side));
    parallel_for(int(bands.size()), [&](int band) {
        for (int row = band * side; row < std::min((band + 1) * side, blocks()); ++row) {
            if (!is_near(row)) continue;
            cells.view().for_each_within(centres_[row], reach_, [&](int column, Vec3 /*centre*/) {
                if (is_own({row, column})) bands[band].push_back({row, column});
            });
        }
        std::ranges::sort(bands[band], {}, SquareOrder::key_of);
    });
    std::vector<BlockPlace> places;
    for (const std::vector<BlockPlace>& band : bands) places.insert(places.end(), band.begin(), band.end());
    return own_places_ = {backend(), places};
}

BlockPattern Blocking::pattern(std::vector<BlockPlace> places) const {
    std::erase_if(places, [&](BlockPlace place) { return !is_own(place); });
    for (std::size_t i = places.size(); i-- > 0;) places.push_back(places[i].mirrored());
    std::ranges::sort(places, {}, SquareOrder::key_of);
    places.erase(std::ranges::unique(places, {}, SquareOrder::key_of).begin(), places.end());
    Buffer all(backend(), places);
    std::erase_if(places, [](BlockPlace place) { return place.row < place.column; });
    return {std::move(all), {backend(), places}};
}

std::vector<int> Blocking::rows_of_functions() const {
    std::vector<int> rows(functions_);
    for (int row = 0; row < functions_; ++row) rows[function_at_[row]] = row;
    return rows;
}

Buffer<double> Blocking::scattered_vector() const {
    std::vector<double> values;
    for (const int block : own_rows_) {
        for (int row = block * block_order; row < (block + 1) * block_order; ++row)
            values.push_back(row < functions_ ? scattered(row) : 0);
    }
    values.resize(vector_size());
    return {backend(), values};
}

}  // namespace hayate
