#include "integrals/coulomb/site_list.hpp"

#include <parallel/algorithm>

#include "backend/backend.hpp"

namespace hayate {
namespace {

/// Sites are sorted along Morton's curve through cells of this edge. A tile stays within 8³ of them.
constexpr double sorting_edge = 4;

struct PlacedSite {
    int leaf;
    BoxKey cell;
    int number;

    auto operator<=>(const PlacedSite&) const = default;
    [[nodiscard]] auto group() const { return std::pair(leaf, cell.parent().parent().parent()); }
};

}  // namespace

Vec3 lowest_corner(std::span<const Site> sites, const Communicator& ranks, Vec3 also) {
    const auto lower = [&](Vec3 point) {
        also = {std::min(also.x, point.x), std::min(also.y, point.y), std::min(also.z, point.z)};
    };
    for (const Site& site : sites) lower(site.centre);
    for (const std::vector<Vec3>& of_rank : ranks.gather_lists(std::vector{also})) lower(of_rank.front());
    return also;
}

std::vector<int> add_leaves(const Lattice& lattice, std::span<const Site> sites, int branch, const Communicator& ranks,
                            std::vector<BoxContent>& leaves, std::vector<int>& own) {
    std::vector<std::pair<BoxKey, int>> order(sites.size());
#pragma omp parallel for
    for (std::size_t i = 0; i < sites.size(); ++i) order[i] = {lattice.key(sites[i].centre, branch), i};
    __gnu_parallel::sort(order.begin(), order.end());
    std::vector<BoxContent> filled;
    std::vector<int> leaf_of(sites.size());
    for (const auto& [key, number] : order) {
        const auto [centre, inverse_exponent, bound] = sites[number];
        if (filled.empty() || filled.back().key != key) filled.push_back({key, {}});
        filled.back().include({key, Reach({centre, inverse_exponent, 0, 0, 0, 0}, 1), bound * bound});
        leaf_of[number] = int(own.size() + filled.size()) - 1;
    }
    const std::vector<BoxContent> joined = joined_leaves(filled, ranks);
    for (const BoxContent& leaf : filled) own.push_back(int(leaves.size()) + leaf_with(joined, leaf.key));
    leaves.insert(leaves.end(), joined.begin(), joined.end());
    return leaf_of;
}

SiteList::SiteList(Backend& backend, std::span<const Site> sites, std::span<const int> leaves, int leaf_count)
    : backend_(backend), leaves_(leaf_count) {
    if (sites.empty()) return;
    const Lattice lattice = Lattice{sites.front().centre, sorting_edge}.covering(lowest_corner(sites, SingleRank()));
    std::vector<PlacedSite> order(sites.size());
#pragma omp parallel for
    for (std::size_t i = 0; i < sites.size(); ++i) order[i] = {leaves[i], lattice.key(sites[i].centre, 0), int(i)};
    __gnu_parallel::sort(order.begin(), order.end());

    std::vector<Distribution> distributions;
    distributions.reserve(sites.size());
    for (const PlacedSite& placed : order) {
        const Site& site = sites[placed.number];
        if (tiles_.empty() || tiles_.back().count == tile_size ||
            placed.group() != order[tiles_.back().first].group()) {
            const auto [x, y, z] = site.centre;
            tiles_.push_back({{float(x), float(y), float(z)}, 0, 1, 0, int(distributions.size()), 0, placed.leaf});
        }
        Tile& tile = tiles_.back();
        ++tile.count;
        tile.bound = std::max(tile.bound, float(site.bound));
        if (site.inverse_exponent > 0) tile.steepest = std::max(tile.steepest, float(1 / site.inverse_exponent));
        largest_bound_ = std::max(largest_bound_, tile.bound);
        distributions.push_back({site.centre, site.inverse_exponent, placed.number, placed.number, 0, placed.leaf});
    }
    distributions_ = Buffer(backend, distributions);
}

TileShare SiteList::tiles(Share share, int order) const {
    return {backend_, tiles_, std::vector<double>(tiles_.size(), 1), share, order};
}

}  // namespace hayate
