#include "integrals/coulomb/tree_halos.hpp"

#include <ranges>
#include <unordered_map>

namespace hayate {
namespace {

/// By rank, the boxes that this one wants of it.
using Wanted = std::vector<std::vector<int>>;

/// Of all their other holders.
Wanted wanted_of_holders(const Communicator& ranks, std::span<const SharedBox> boxes, const std::vector<bool>& marked) {
    Wanted wanted(ranks.size());
    for (int box = 0; box < std::ssize(boxes); ++box) {
        for (const int rank : marked[box] ? boxes[box].others : std::span<const int>()) wanted[rank].push_back(box);
    }
    return wanted;
}

/// Asks the others by name for some of `boxes`, and returns what they ask of this rank's tree.
LentByRank ask_for(const Communicator& ranks, const Octree& tree, std::span<const SharedBox> boxes,
                   const Wanted& wanted) {
    LentByRank asked(ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank) {
        for (const int box : wanted[rank]) asked[rank].push_back({boxes[box].name, box});
    }
    std::unordered_map<int, int> by_name;
    for (int box = 0; box < std::ssize(tree.boxes); ++box) by_name[tree.shared[box].name] = box;
    LentByRank lent = ranks.trade(std::move(asked));
    for (LentBox& box : std::views::join(lent)) box.here = by_name.at(box.here);
    return lent;
}

ValueHalo halo_of_expansions(const MatrixDistribution& ranks, const Octree& tree, const Wanted& wanted, int order) {
    const auto append = [terms = reduced_count<2>(order)](Runs& runs, int box) {
        constexpr int piece = 32;  // for even work
        for (int first = 0; first < terms; first += piece)
            runs.append(Index(box) * terms + first, std::min(piece, terms - first));
    };
    const LentByRank lent = ask_for(ranks.ranks, tree, tree.shared, wanted);
    RunsByRank lent_runs(wanted.size(), std::vector<Runs>(1)), borrowed_runs = lent_runs;
    for (std::size_t rank = 0; rank < wanted.size(); ++rank) {
        for (const LentBox box : lent[rank]) append(lent_runs[rank].front(), box.here);
        for (const int box : wanted[rank]) append(borrowed_runs[rank].front(), box);
    }
    return {ranks, std::move(lent_runs), std::move(borrowed_runs)};
}

}  // namespace

KetHalo ket_halo(const MatrixDistribution& ranks, const Octree& tree, std::span<const int> leaves) {
    std::vector<bool> is_near(tree.halo.size());
    for (const int leaf : leaves) {
        for (const int other : tree.near_halo.of(leaf)) is_near[other] = true;
    }
    return {ranks, ask_for(ranks.ranks, tree, tree.halo, wanted_of_holders(ranks.ranks, tree.halo, is_near)),
            int(tree.halo.size())};
}

ValueHalo moment_halo(const MatrixDistribution& ranks, const Octree& tree, std::span<const int> boxes, int order) {
    std::vector<bool> is_source(tree.shared.size());
    for (const int box : boxes) {
        for (Index link = tree.first_link[box]; link < tree.first_link[box + 1]; ++link)
            is_source[tree.links[link].source] = true;
    }
    return halo_of_expansions(ranks, tree, wanted_of_holders(ranks.ranks, tree.shared, is_source), order);
}

ValueHalo derivative_halo(const MatrixDistribution& ranks, const Octree& tree, std::span<const int> boxes, int order) {
    Wanted wanted(ranks.ranks.size());
    for (const int box : boxes) wanted[tree.shared[box].translator].push_back(box);
    wanted[ranks.ranks.rank()].clear();
    return halo_of_expansions(ranks, tree, wanted, order);
}

}  // namespace hayate
