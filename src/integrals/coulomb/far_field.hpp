// One rank's part in the passage from some kets, through an octree, to the potentials on some bras. Each rank makes the
// moments of its own kets, translates the sum of all ranks' moments to its share of the boxes, and passes the sum of
// those derivatives down to its own bras. With regions, a rank gets both sums only for the boxes that it needs.
#pragma once

#include <memory>
#include <optional>

#include "integrals/coulomb/loaded_octree.hpp"
#include "integrals/coulomb/tree_halos.hpp"

namespace hayate {

/// Those of a rank's leaves that hold the kets, or the bras.
struct LeafRange {
    [[nodiscard]] std::vector<int> all() const;

    int first, end;
};

/// All calls that take kets or moments are collective.
class FarField {
public:
    using UseNear = std::function<void(NearBoxes, const Kets&)>;

    /// Collective. The tree must have been planned for the division's holders.
    FarField(const Division& division, const Octree& tree, LeafRange kets, LeafRange bras);
    /// The same from its bras' leaves to its kets', with the same tree.
    FarField(const FarField& other, const Octree& tree);

    /// Another share, for ranks that each have all kets.
    void take(Share share);

    [[nodiscard]] bool empty() const { return size().levels == 0; }
    [[nodiscard]] FarFieldSize size() const { return tree_->size; }
    [[nodiscard]] const Division& division() const { return division_; }

    /// Shows this rank's kets, and after them those that other regions have near its bras.
    void for_each_near(const Kets& own, const UseNear& use) const;
    /// The same for kets that come again and again in one order, and so keep their route.
    void for_each_near(const Kets& own, std::optional<KetHalo::Route>& route, const UseNear& use) const;

    [[nodiscard]] Buffer<double> zero_moments() const;
    /// Of one of the densities of this rank's kets.
    void add_moments(const Kets& kets, int which, Buffer<double>& moments) const;
    /// The local expansions of this rank's bras.
    [[nodiscard]] Buffer<double> locals_of(Buffer<double> moments, Reduction& all_ranks) const;
    void add_potentials(const Buffer<double>& locals, const Distribution* bras, const Tiles& tiles,
                        double* potentials) const;

private:
    /// Some boxes, level by level.
    struct Boxes {
        Buffer<int> numbers;
        std::vector<int> first_of_level;

        [[nodiscard]] const int* of(int level) const { return numbers.data() + first_of_level[level]; }
        [[nodiscard]] Index count(int level) const { return first_of_level[level + 1] - first_of_level[level]; }
    };

    FarField(const Division& division, std::shared_ptr<const LoadedOctree> loaded, const Octree& tree, LeafRange kets,
             LeafRange bras);

    /// Some leaves and all boxes above them, as far as a share holds them, ascending.
    [[nodiscard]] std::vector<int> lineage_of(std::span<const int> leaves, Share share = {}) const;
    [[nodiscard]] Boxes by_level(const std::vector<int>& numbers) const;
    /// In the reduced form, with room for the other sources.
    [[nodiscard]] Buffer<double> pass_up(Buffer<double> moments) const;
    [[nodiscard]] Buffer<double> translate(const Buffer<double>& moments) const;
    [[nodiscard]] Buffer<double> pass_down(const Buffer<double>& derivatives) const;
    [[nodiscard]] OctreeView view() const { return tree_->view(); }
    [[nodiscard]] int boxes() const { return tree_->first_of_level.back(); }

    Division division_;
    Backend& backend_;
    std::shared_ptr<const LoadedOctree> tree_;
    LeafRange kets_, bras_;
    std::optional<KetHalo> ket_halo_;
    std::optional<ValueHalo> moment_halo_, derivative_halo_;
    Boxes sources_, targets_, over_bras_;
};

}  // namespace hayate
