#include "integrals/coulomb/far_field.hpp"

#include <numeric>

#include "integrals/coulomb/steps.hpp"

namespace hayate {

std::vector<int> LeafRange::all() const {
    std::vector<int> leaves(end - first);
    std::iota(leaves.begin(), leaves.end(), first);
    return leaves;
}

FarField::FarField(const Division& division, const Octree& tree, LeafRange kets, LeafRange bras)
    : FarField(division, std::make_shared<LoadedOctree>(division.holders, tree), tree, kets, bras) {}

FarField::FarField(const FarField& other, const Octree& tree)
    : FarField(other.division_, other.tree_, tree, other.bras_, other.kets_) {}

FarField::FarField(const Division& division, std::shared_ptr<const LoadedOctree> loaded, const Octree& tree,
                   LeafRange kets, LeafRange bras)
    : division_(division), backend_(division.holders.backend), tree_(std::move(loaded)), kets_(kets), bras_(bras) {
    if (division.has_regions()) ket_halo_.emplace(ket_halo(division.holders, tree, bras.all()));
    if (empty()) return;
    const std::vector<int> over_bras = lineage_of(bras.all());
    over_bras_ = by_level(over_bras);
    if (division.has_regions()) {
        moment_halo_.emplace(moment_halo(division.holders, tree, over_bras, size().order));
        derivative_halo_.emplace(derivative_halo(division.holders, tree, over_bras, size().order));
    }
    take(division.share);
}

void FarField::take(Share share) {
    division_.share = share;
    if (empty()) return;
    std::vector<int> with_kets = kets_.all();
    std::erase_if(with_kets, [&](int leaf) { return !share.holds(leaf); });
    sources_ = by_level(lineage_of(with_kets));
    targets_ = by_level(lineage_of(bras_.all(), share));
}

std::vector<int> FarField::lineage_of(std::span<const int> leaves, Share share) const {
    std::vector<bool> marked(boxes());
    for (const int leaf : leaves) {
        for (int box = leaf; box >= 0 && !marked[box]; box = tree_->parents[box]) marked[box] = true;
    }
    std::vector<int> numbers;
    for (int box = 0; box < boxes(); ++box) {
        if (marked[box] && share.holds(box)) numbers.push_back(box);
    }
    return numbers;
}

FarField::Boxes FarField::by_level(const std::vector<int>& numbers) const {
    std::vector<int> first_of_level;
    for (const int first : tree_->first_of_level)
        first_of_level.push_back(int(std::ranges::lower_bound(numbers, first) - numbers.begin()));
    return {Buffer(backend_, numbers), std::move(first_of_level)};
}

void FarField::for_each_near(const Kets& own, const UseNear& use) const {
    std::optional<KetHalo::Route> route;
    for_each_near(own, route, use);
}

void FarField::for_each_near(const Kets& own, std::optional<KetHalo::Route>& route, const UseNear& use) const {
    const auto use_own = [&] { use(tree_->near.view(), own); };
    if (!ket_halo_) return use_own();
    use(tree_->near_halo.value().view(), ket_halo_->fetch(own, route, use_own));
}

Buffer<double> FarField::zero_moments() const {
    return Buffer<double>::zeros(backend_, empty() ? 0 : view().full(boxes()));
}

void FarField::add_moments(const Kets& kets, int which, Buffer<double>& moments) const {
    up_to(Int<max_pair_l>{}, [&](auto l) {
        using Step = step::AddMoments<decltype(l)::value>;
        if (kets.layout.first[l] == kets.layout.first[l + 1]) return;
        backend_.for_each(sources_.count(0) * Step::slices * view().lines(),
                          Step{view(), sources_.of(0), kets.index(), kets.used_bins, kets.layout, kets.keys.data(),
                               kets.doubles.data() + which * kets.layout.values(), moments.data()});
    });
}

Buffer<double> FarField::locals_of(Buffer<double> moments, Reduction& all_ranks) const {
    const auto complete = [&](Buffer<double>& values, const std::optional<ValueHalo>& halo) {
        if (halo) return halo->spread(values, values);
        all_ranks.sum(values);
    };
    Buffer<double> reduced = pass_up(std::move(moments));
    complete(reduced, moment_halo_);
    reduced = translate(reduced);
    complete(reduced, derivative_halo_);
    return pass_down(reduced);
}

Buffer<double> FarField::pass_up(Buffer<double> moments) const {
    auto reduced = Buffer<double>::zeros(backend_, view().reduced(tree_->with_sources));
    for (int level = 0; level < size().levels; ++level) {
        const Index lines = sources_.count(level) * view().lines();
        backend_.for_each(2 * lines, step::ReduceMoments{view(), sources_.of(level), moments.data(), reduced.data()});
        for (int axis = 0; axis < 3 && level + 1 < size().levels; ++axis)
            backend_.for_each(lines, step::PassMomentsUp{view(), sources_.of(level), axis, moments.data()});
    }
    return reduced;
}

Buffer<double> FarField::translate(const Buffer<double>& moments) const {
    using Translate = step::TranslateMoments;
    auto derivatives = Buffer<double>::zeros(backend_, view().reduced(boxes()));
    backend_.for_each(Index(targets_.numbers.size()) * Translate::slices * Translate::items_per_slice(size().order),
                      Translate{view(), targets_.numbers.data(), tree_->first_link.data(), tree_->links.data(),
                                tree_->coulomb_derivatives.data(), moments.data(), derivatives.data()});
    return derivatives;
}

Buffer<double> FarField::pass_down(const Buffer<double>& derivatives) const {
    auto locals = Buffer<double>::zeros(backend_, view().full(boxes()));
    for (int level = size().levels; level-- > 0;) {
        const Index lines = over_bras_.count(level) * view().lines();
        for (int axis = 0; axis < 3 && level + 1 < size().levels; ++axis)
            backend_.for_each(lines, step::PassLocalsDown{view(), over_bras_.of(level), axis, locals.data()});
        backend_.for_each((size().order + 1) * lines,
                          step::ExpandDerivatives{view(), over_bras_.of(level), derivatives.data(), locals.data()});
    }
    return locals;
}

void FarField::add_potentials(const Buffer<double>& locals, const Distribution* bras, const Tiles& tiles,
                              double* potentials) const {
    const auto add = [&]<class Tier>(Tier) {
        backend_.for_each(Tier::count(tiles.layout) * tile_size,
                          step::AddLocalPotential<Tier>{view(), bras, tiles, locals.data(), potentials});
    };
    for_each_tier(add);
    add(TopTier{});
}

}  // namespace hayate
