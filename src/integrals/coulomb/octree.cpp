#include "integrals/coulomb/octree.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <optional>
#include <ranges>
#include <unordered_map>

#include "core/parallel_for.hpp"
#include "core/share.hpp"

namespace hayate {
namespace {

/// The error for which extents are tabulated and branches chosen.
constexpr double usual_error = 1e-8;
/// Extents are held against the gap between two boxes, while most distributions lie well inside, and against a density
/// of 1, while diffuse functions have far less. So they may aim this much higher than the error. At ten times
/// more, the errors in J of water clusters start to rise.
constexpr double extent_slack = 1e3;

struct Level {
    Lattice lattice;
    std::vector<BoxContent> boxes;
    std::vector<int> parents;
    std::vector<std::vector<int>> children;
    std::vector<std::array<int, 3>> cells;
    std::vector<double> squared_extents, log_strengths;
    std::vector<std::vector<FarLink>> links;
    std::vector<std::vector<int>> near;
    std::vector<std::vector<int>> holders;  ///< the ranks that have anything in a box, ascending
    std::vector<int> numbers;               ///< in this rank's tree, or -1
    int own_rank, first_name = 0;

    Level(Lattice cut, std::vector<BoxContent> contents, double error, int rank)
        : lattice(cut),
          boxes(std::move(contents)),
          children(boxes.size()),
          links(boxes.size()),
          near(boxes.size()),
          holders(boxes.size()),
          numbers(boxes.size(), -1),
          own_rank(rank) {
        for (const BoxContent& box : boxes) {
            cells.push_back(box.key.cell());
            squared_extents.push_back(box.reach.squared_extent(error));
            log_strengths.push_back(std::log(box.squared_strength) / 2);
        }
    }

    /// The level above, to which this one is then tied.
    Level gathered(double error) {
        std::map<BoxKey, BoxContent> above;
        for (const BoxContent& box : boxes)
            above.try_emplace(box.key.parent(), box.key.parent()).first->second.include(box);
        std::vector<BoxContent> contents;
        for (const auto& [key, content] : above) contents.push_back(content);
        Level level(lattice.coarser(), std::move(contents), error, own_rank);
        level.first_name = first_name + int(boxes.size());
        for (int box = 0; box < int(boxes.size()); ++box) {
            parents.push_back(int(std::ranges::lower_bound(level.boxes, boxes[box].key.parent(), {}, &BoxContent::key) -
                                  level.boxes.begin()));
            level.children[parents.back()].push_back(box);
            std::vector<int>& ranks = level.holders[parents.back()];
            for (const int rank : holders[box]) {
                if (const auto place = std::ranges::lower_bound(ranks, rank); place == ranks.end() || *place != rank)
                    ranks.insert(place, rank);
            }
        }
        return level;
    }

    [[nodiscard]] bool is_held(int box) const { return std::ranges::binary_search(holders[box], own_rank); }
    [[nodiscard]] bool is_held_by_others(int box) const { return holders[box].size() > (is_held(box) ? 1 : 0); }

    /// The boxes that several ranks hold are dealt out evenly among those.
    [[nodiscard]] int translator(int box) const {
        const int count = int(holders[box].size());
        int which = 0;
        while (which + 1 < count && !Share::even(which, count).holds(first_name + box)) ++which;
        return holders[box][which];
    }

    [[nodiscard]] SharedBox shared(int box) const {
        SharedBox sharing{first_name + box, translator(box), holders[box]};
        std::erase(sharing.others, own_rank);
        return sharing;
    }

    [[nodiscard]] std::array<int, 3> offset(int target, int source) const {
        return {cells[target][0] - cells[source][0], cells[target][1] - cells[source][1],
                cells[target][2] - cells[source][2]};
    }

    /// The order of the expansions between two boxes, or nothing if they are near. Each series converges as the powers
    /// of a corner's distance from its centre, over the other box's.
    [[nodiscard]] std::optional<int> order_between(int target, int source, double error) const {
        double squared_distance = 0, squared_gap = 0;  // in cells
        for (const double apart : offset(target, source)) {
            squared_distance += apart * apart;
            squared_gap += std::pow(std::max(std::abs(apart) - 1, 0.0), 2);
        }
        constexpr double least_squared_distance = 9, corner = std::numbers::sqrt3 / 2;
        const double squared_extent = squared_extents[target] + squared_extents[source];
        if (!(error > 0) || squared_distance < least_squared_distance ||
            squared_gap * lattice.edge * lattice.edge < squared_extent)
            return std::nullopt;
        const double distance = std::sqrt(squared_distance);
        const double size = log_strengths[target] + log_strengths[source] - std::log(distance * lattice.edge * error);
        const double order = std::ceil(size / std::log(distance / corner - 1)) - 1;
        constexpr double least_order = 4;  // a box's weak bounds say little about its distributions' higher moments
        return order <= max_multipole_order ? std::optional(int(std::max(order, least_order))) : std::nullopt;
    }

    /// For each box that this rank holds, sorts the children of its parent's near boxes into links and near boxes.
    void link(const Level& above, double error) {
        parallel_for(int(boxes.size()), [&](int target) {
            if (!is_held(target)) return;
            const bool translates = translator(target) == own_rank;
            for (const int uncle : above.near[parents[target]]) {
                for (const int source : above.children[uncle]) {
                    if (const auto order = order_between(target, source, error); !order) {
                        near[target].push_back(source);
                    } else if (translates) {
                        links[target].push_back({source, *order, 0});
                    }
                }
            }
            std::ranges::stable_sort(links[target], std::greater{}, &FarLink::order);
        });
    }

    [[nodiscard]] bool has_sites(int box) const { return boxes[box].key.branch() == BoxKey::of_sites; }

    /// For the top level. No box changes its branch on the way up, so those that do not meet here never do.
    void make_all_near() {
        const int count = int(boxes.size());
        const bool two_kinds = any_sites();
        for (int target = 0; target < count; ++target) {
            for (int source = 0; source < count; ++source) {
                if (!two_kinds || has_sites(target) != has_sites(source)) near[target].push_back(source);
            }
        }
    }

    [[nodiscard]] bool any_sites() const {
        return std::ranges::any_of(boxes, [](const BoxContent& box) { return box.key.branch() == BoxKey::of_sites; });
    }
};

struct LevelBox {
    std::size_t level;
    int box;

    bool operator==(const LevelBox&) const = default;
};

/// A box of sites is of no use if its parent has nothing near.
bool is_needed(std::span<const Level> levels, LevelBox at) {
    const Level& own = levels[at.level];
    return !own.has_sites(at.box) || at.level + 1 == levels.size() ||
           !levels[at.level + 1].near[own.parents[at.box]].empty();
}

/// Numbers the boxes that this rank holds and needs, and returns them level by level. Among the leaves, a box of a
/// higher level means a child of that box with the same centre, which takes all its sites.
std::vector<std::vector<LevelBox>> number_boxes(std::span<Level> levels) {
    std::vector<std::vector<LevelBox>> members(levels.size());
    for (int leaf = 0; leaf < std::ssize(levels[0].boxes); ++leaf) {
        if (!levels[0].is_held(leaf)) continue;
        LevelBox home{0, leaf};
        while (!is_needed(levels, home)) home = {home.level + 1, levels[home.level].parents[home.box]};
        if (members[0].empty() || members[0].back() != home) members[0].push_back(home);
        levels[0].numbers[leaf] = int(members[0].size()) - 1;
    }
    int count = int(members[0].size());
    for (std::size_t level = 1; level < levels.size(); ++level) {
        for (int box = 0; box < std::ssize(levels[level].boxes); ++box) {
            if (!levels[level].is_held(box) || !is_needed(levels, {level, box})) continue;
            members[level].push_back({level, box});
            levels[level].numbers[box] = count++;
        }
    }
    return members;
}

/// Sorts what is near each of this rank's leaves into its own leaves and the halo. A leaf may be in both.
void list_near(const Level& leaves, std::span<const LevelBox> members, Octree& tree) {
    std::vector<int> in_halo(leaves.boxes.size(), -1);
    for (const auto [level, box] : members) {
        for (const int other : level == 0 ? leaves.near[box] : std::span<const int>()) {
            if (leaves.is_held(other)) tree.near.leaves.push_back(leaves.numbers[other]);
            if (!leaves.is_held_by_others(other)) continue;
            if (in_halo[other] < 0) {
                in_halo[other] = int(tree.halo.size());
                tree.halo.push_back(leaves.shared(other));
            }
            tree.near_halo.leaves.push_back(in_halo[other]);
        }
        if (level == 0 && leaves.translator(box) == leaves.own_rank) tree.near_pairs += std::ssize(leaves.near[box]);
        for (NearLists* lists : {&tree.near, &tree.near_halo}) lists->first.push_back(Index(lists->leaves.size()));
    }
}

/// Appends a level's boxes and their links, and numbers the sources that only other ranks hold. Links with the same
/// offset share their derivatives.
void append(std::span<Level> levels, std::size_t height, std::span<const LevelBox> members, Octree& tree) {
    const std::size_t first_link = tree.links.size(), first_separation = tree.separations.size();
    std::unordered_map<Index, Index> known;
    for (const auto [own_height, box] : members) {
        Level& level = levels[own_height];
        const int parent = own_height != height         ? level.numbers[box]
                           : height + 1 < levels.size() ? levels[height + 1].numbers[level.parents[box]]
                                                        : -1;
        tree.boxes.push_back({level.lattice.centre(level.boxes[box].key), parent});
        for (const FarLink& link : own_height == height ? level.links[box] : std::span<const FarLink>()) {
            if (level.numbers[link.source] < 0) {
                level.numbers[link.source] = int(tree.shared.size());
                tree.shared.push_back(level.shared(link.source));
            }
            const std::array<int, 3> offset = level.offset(box, link.source);
            constexpr Index side = 2U << BoxKey::bits_per_axis;
            const auto [entry, added] =
                known.try_emplace((offset[0] * side + offset[1]) * side + offset[2], Index(tree.separations.size()));
            if (added)
                tree.separations.push_back(
                    {level.lattice.edge * Vec3{double(offset[0]), double(offset[1]), double(offset[2])}, 0, 0});
            int& order = tree.separations[entry->second].order;
            order = std::max(order, link.order);
            tree.links.push_back({level.numbers[link.source], link.order, entry->second});
        }
        tree.first_link.push_back(Index(tree.links.size()));
    }
    tree.first_of_level.push_back(int(tree.boxes.size()));
    if (tree.links.size() > first_link) tree.linked_levels = int(height) + 1;
    for (BoxSeparation& separation : std::span(tree.separations).subspan(first_separation)) {
        separation.first = tree.derivatives;
        tree.derivatives += reduced_count<3>(separation.last_degree());
        tree.order = std::max(tree.order, separation.order);
    }
    for (FarLink& link : std::span(tree.links).subspan(first_link))
        link.derivatives = tree.separations[link.derivatives].first;
}

}  // namespace

// Two Gaussians' repulsion differs from two points' by about exp(-R² / (1/p + 1/q)), and each derivative adds a factor
// of about e to that.
Reach::Reach(const Distribution& distribution, double bound)
    : usual_squared_extent(distribution.inverse_exponent *
                           std::max(std::log(bound / (extent_slack * usual_error)) + distribution.l, 0.0)),
      inverse_exponent(distribution.inverse_exponent) {}

void Reach::include(const Reach& more) {
    usual_squared_extent = std::max(usual_squared_extent, more.usual_squared_extent);
    inverse_exponent = std::max(inverse_exponent, more.inverse_exponent);
}

double Reach::squared_extent(double error) const {
    return usual_squared_extent + inverse_exponent * std::max(std::log(usual_error / error), 0.0);
}

int Reach::branch(double edge) const {
    return std::clamp(int(std::ceil(std::sqrt(2 * usual_squared_extent) / edge)) - 2, 0, BoxKey::of_sites - 1);
}

void BoxContent::include(const BoxContent& more) {
    reach.include(more.reach);
    squared_strength += more.squared_strength;
}

std::vector<BoxContent> joined_leaves(const std::vector<BoxContent>& own, const Communicator& ranks) {
    std::map<BoxKey, BoxContent> by_key;
    for (const std::vector<BoxContent>& leaves : ranks.gather_lists(own)) {
        for (const BoxContent& leaf : leaves) by_key.try_emplace(leaf.key, leaf.key).first->second.include(leaf);
    }
    const auto all = std::views::values(by_key);
    return {all.begin(), all.end()};
}

int leaf_with(std::span<const BoxContent> leaves, BoxKey key) {
    return int(std::ranges::lower_bound(leaves, key, {}, &BoxContent::key) - leaves.begin());
}

LeafHolders::LeafHolders(std::size_t leaves) : by_rank{std::vector<int>(leaves)} {
    std::iota(by_rank.front().begin(), by_rank.front().end(), 0);
}

Octree::Octree(const Lattice& lattice, std::vector<BoxContent> contents, double error, const LeafHolders& holders)
    : given_leaves(int(contents.size())) {
    std::vector<Level> levels{{lattice, std::move(contents), error, holders.rank}};
    for (int rank = 0; rank < std::ssize(holders.by_rank); ++rank) {
        for (const int leaf : holders.by_rank[rank]) levels.front().holders[leaf].push_back(rank);
    }
    const auto in_first_cell = [](const BoxContent& box) { return box.key.in_first_cell(); };
    while (!std::ranges::all_of(levels.back().boxes, in_first_cell)) levels.push_back(levels.back().gathered(error));
    levels.back().make_all_near();
    for (std::size_t level = levels.size() - 1; level-- > 0;) levels[level].link(levels[level + 1], error);

    const std::vector<std::vector<LevelBox>> members = number_boxes(levels);
    for (const int leaf : holders.by_rank[holders.rank]) leaf_of.push_back(levels.front().numbers[leaf]);
    list_near(levels.front(), members.front(), *this);
    for (std::size_t height = 0; height < levels.size(); ++height) {
        for (const auto [level, box] : members[height])
            shared.push_back(level == height ? levels[level].shared(box) : SharedBox{-1, holders.rank, {}});
    }
    for (std::size_t height = 0; height < levels.size(); ++height) append(levels, height, members[height], *this);
}

}  // namespace hayate
