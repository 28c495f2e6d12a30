#include "seminumerical/patch_plan.hpp"

#include <algorithm>

#include "core/bisection.hpp"
#include "core/parallel_for.hpp"

namespace hayate {

PatchPlan::PatchPlan(const Grid& grid, const NumberedShells& shells, const PackedLayout& layout) : shells_(shells) {
    const GridPlan& plan = grid.plan();
    std::vector<Vec3> middles;
    for (const GridPlan::Block& block : plan.blocks) middles.push_back(plan.atoms[block.atom].position + block.middle);
    const std::vector<int> order = in_compact_groups(middles, patch_blocks);
    patches_.resize(pieces(order.size(), patch_blocks));
    for (std::size_t i = 0; i < order.size(); ++i) patches_[i / patch_blocks].blocks.push_back(order[i]);
    parallel_for(int(patches_.size()), [&](int number) {
        Patch& patch = patches_[number];
        std::vector<int> live;
        for (const int block : patch.blocks) std::ranges::copy(plan.shells_of(block), std::back_inserter(live));
        std::ranges::sort(live);
        patch.shells.assign(live.begin(), std::ranges::unique(live).begin());
        for (const int shell : patch.shells) patch.functions += shells[shell].functions();
    });

    if (layout.is_whole()) return;
    partners_ = layout.on_host().partners;
    for (const auto [atom, partner] : atom_pairs_of(layout.on_host().partners)) partners_[partner].push_back(atom);
}

// A patch's live functions stand for its cost, since the pairs that matter there grow with them too.
std::span<const Patch> PatchPlan::of(Share share) const {
    std::vector<double> middles;
    double total = 0;
    for (const Patch& patch : patches_) {
        middles.push_back(total + 0.5 * patch.functions);
        total += patch.functions;
    }
    const auto place = [&](double at) { return std::ranges::lower_bound(middles, at * total) - middles.begin(); };
    return {patches_.begin() + place(share.begin), patches_.begin() + place(share.end)};
}

std::vector<int> PatchPlan::shells_in_reach(std::span<const Patch> patches) const {
    const std::size_t atoms = shells_.first_of_atom.size() - 1;
    std::vector<bool> is_live(atoms), is_reached(atoms, partners_.empty());
    for (const Patch& patch : partners_.empty() ? patches.first(0) : patches) {
        for (const int shell : patch.shells) {
            const int atom = shells_.atom_of[shell];
            if (is_live[atom]) continue;
            is_live[atom] = true;
            for (const int partner : partners_[atom]) is_reached[partner] = true;
        }
    }
    std::vector<int> reached;
    for (int shell = 0; shell < shells_.size(); ++shell) {
        if (is_reached[shells_.atom_of[shell]]) reached.push_back(shell);
    }
    return reached;
}

}  // namespace hayate
