#include "integrals/coulomb/octree.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "core/errors.hpp"

namespace hayate {
namespace {

constexpr double edge = 5;

/// Leaves in a slab of cells, some of them with far-reaching distributions.
std::vector<BoxContent> random_leaves(int count, std::uint32_t length, std::mt19937& random) {
    std::set<BoxKey> keys;
    while (int(keys.size()) < count) {
        keys.insert({{std::uint32_t(random() % length), std::uint32_t(random() % 5), std::uint32_t(random() % 3)},
                     int(random() % 2)});
    }
    std::vector<BoxContent> leaves;
    for (const BoxKey key : keys) leaves.push_back({key, Reach({{}, random() % 8 == 0 ? 9.0 : 0.5, 0, 0, 0, 0}, 1), 1});
    return leaves;
}

TEST(Octree, MeetsEachPairOfLeavesOnce) {
    std::mt19937 random(2);
    for (const std::uint32_t length : {12, 37, 300}) {
        constexpr int leaves = 150;
        const Octree tree({{}, edge}, random_leaves(leaves, length, random), 1e-8, LeafHolders(leaves));
        EXPECT_FALSE(tree.links.empty());
        std::vector<std::vector<int>> under(tree.boxes.size());
        for (int leaf = 0; leaf < leaves; ++leaf) {
            for (int box = leaf; box >= 0; box = tree.boxes[box].parent) under[box].push_back(leaf);
        }
        for (int leaf = 0; leaf < leaves; ++leaf) {
            std::vector<int> meetings(leaves);
            for (const int other : tree.near.of(leaf)) ++meetings[other];
            for (int box = leaf; box >= 0; box = tree.boxes[box].parent) {
                for (Index l = tree.first_link[box]; l < tree.first_link[box + 1]; ++l) {
                    for (const int source : under[tree.links[l].source]) ++meetings[source];
                }
            }
            EXPECT_EQ(meetings, std::vector(leaves, 1)) << "leaf " << leaf << " of length " << length;
        }
    }
}

TEST(Octree, ListsGrowLinearlyAlongAChain) {
    std::mt19937 random(4);
    const auto entries = [&](int length) {
        const Octree tree({{}, edge}, random_leaves(10 * length, length, random), 1e-8, LeafHolders(10 * length));
        return double(tree.near.leaves.size() + tree.links.size());
    };
    EXPECT_LT(entries(512) / entries(128), std::pow(4, 1.1));
}

/// Each rank has a stretch of cells along x, and the first cell of the next.
std::vector<std::vector<int>> in_stretches(std::span<const BoxContent> leaves, int ranks, int cells) {
    std::vector<std::vector<int>> by_rank(ranks);
    for (int leaf = 0; leaf < std::ssize(leaves); ++leaf) {
        const auto [rank, cell] = std::div(leaves[leaf].key.cell()[0], cells);
        by_rank[rank].push_back(leaf);
        if (cell == 0 && rank > 0) by_rank[rank - 1].push_back(leaf);
    }
    return by_rank;
}

/// By the names of target and source: the order of a link, or 0 for near leaves.
using Meetings = std::multimap<std::pair<int, int>, int>;

/// Of the boxes that a rank translates to.
void add_meetings(const Octree& tree, int rank, Meetings& meetings) {
    for (int box = 0; box < std::ssize(tree.boxes); ++box) {
        const int name = tree.shared[box].name;
        for (Index l = tree.first_link[box]; l < tree.first_link[box + 1]; ++l)
            meetings.insert({{name, tree.shared[tree.links[l].source].name}, tree.links[l].order});
        if (box >= tree.leaves() || tree.shared[box].translator != rank) continue;
        std::set<int> near;
        for (const int other : tree.near.of(box)) near.insert(tree.shared[other].name);
        for (const int other : tree.near_halo.of(box)) near.insert(tree.halo[other].name);
        for (const int other : near) meetings.insert({{name, other}, 0});
    }
}

// The last rank has nothing.
TEST(Octree, OfAllRanksTogetherHasEachMeetingOfTheWholeTreeOnce) {
    std::mt19937 random(3);
    const std::vector<BoxContent> leaves = random_leaves(400, 44, random);
    Meetings whole, joint;
    add_meetings({{{}, edge}, leaves, 1e-8, LeafHolders(leaves.size())}, 0, whole);
    for (int rank = 0; rank < 5; ++rank)
        add_meetings({{{}, edge}, leaves, 1e-8, {in_stretches(leaves, 5, 11), rank}}, rank, joint);
    EXPECT_GT(whole.size(), 10 * leaves.size());
    EXPECT_TRUE(joint == whole);
}

TEST(Octree, OfOneRankHardlyGrowsWithTheOthers) {
    constexpr int cells = 32;
    const auto size_among = [](int ranks) {
        std::mt19937 random(5);
        const std::vector<BoxContent> leaves = random_leaves(10 * cells * ranks, cells * ranks, random);
        const Octree tree({{}, edge}, leaves, 1e-8, {in_stretches(leaves, ranks, cells), ranks / 2});
        return std::array{tree.shared.size(), tree.halo.size(), tree.links.size()};
    };
    const auto of_few = size_among(4), of_many = size_among(64);
    for (std::size_t i = 0; i < of_few.size(); ++i) EXPECT_LT(double(of_many[i]), 1.3 * double(of_few[i])) << i;
}

TEST(Lattice, PutsEachAtomIntoTheCellAroundIt) {
    std::mt19937 random(6);
    std::uniform_real_distribution<double> place(-4000, 4000);
    std::vector<Atom> atoms(200);
    for (Atom& atom : atoms) atom.position = {place(random), place(random) / 100, 7};
    const Lattice lattice = Lattice::around(atoms, edge), coarser = lattice.coarser();
    for (const Atom& atom : atoms) {
        const BoxKey key = lattice.key(atom.position, 3);
        for (int axis = 0; axis < 3; ++axis)
            EXPECT_LE(std::abs((lattice.centre(key) - atom.position)[axis]), edge / 2 + 1e-9);
        EXPECT_EQ(key.parent(), coarser.key(atom.position, 3));
    }
    atoms.back().position.x = 1e8;
    EXPECT_THROW(std::ignore = Lattice::around(atoms, edge), InputError);
}

}  // namespace
}  // namespace hayate
