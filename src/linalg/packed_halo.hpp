// Copies of those blocks of a divided packed matrix that a rank works on, from whichever ranks own them.
#pragma once

#include "linalg/packed_matrix.hpp"
#include "linalg/value_halo.hpp"

namespace hayate {

/// Its calls are collective. The layout must outlive it.
class PackedHalo {
public:
    /// Appends the ranks that need the block of two atoms.
    using FindTakers = std::function<void(int atom, int partner, std::vector<int>& ranks)>;

    PackedHalo(const PackedLayout& own, const FindTakers& find_takers);
    /// Each rank gets all blocks between the atoms that it lists.
    [[nodiscard]] static PackedHalo among(const PackedLayout& own, const std::vector<int>& atoms);
    /// Each rank gets all blocks that have one of the atoms that it lists.
    [[nodiscard]] static PackedHalo around(const PackedLayout& own, const std::vector<int>& atoms);
    /// The ranks that want them get all blocks, in the layout that one rank would have alone.
    [[nodiscard]] static PackedHalo whole(const PackedLayout& own, bool wanted = true);

    /// Each rank gets its blocks of another divided layout, which must outlive the halo too. `owner_of` finds the rank
    /// that has a block in `own`.
    [[nodiscard]] static PackedHalo onto(const PackedLayout& own, const PackedLayout& other,
                                         const std::function<int(int atom, int partner)>& owner_of);

    /// Of this rank's copies.
    [[nodiscard]] const PackedLayout& layout() const { return *wide_; }
    [[nodiscard]] const ValueHalo& values() const { return values_; }

    template <class Role>
    [[nodiscard]] PackedMatrix<Role> spread(const PackedMatrix<Role>& own) const {
        auto wide = PackedMatrix<Role>::zeros(layout(), own.symmetry());
        values_.spread(own, wide);
        return wide;
    }
    /// This rank's blocks of the sum of all ranks' matrices.
    template <class Role>
    [[nodiscard]] PackedMatrix<Role> collect(const PackedMatrix<Role>& wide) const {
        auto own = PackedMatrix<Role>::zeros(own_, wide.symmetry());
        values_.collect(wide, own);
        return own;
    }

private:
    PackedHalo(const PackedLayout& own, const PairsByRank& lent)
        : PackedHalo(own, lent, own.holders().ranks.trade(lent)) {}
    PackedHalo(const PackedLayout& own, const PairsByRank& lent, const PairsByRank& borrowed);
    PackedHalo(const PackedLayout& own, const PackedLayout& wide, const PairsByRank& borrowed);

    [[nodiscard]] static RunsByRank runs_in(const PackedLayout& layout, const PairsByRank& pairs);

    const PackedLayout& own_;
    std::unique_ptr<PackedLayout> planned_;  ///< unless it was given; matrices point to it
    const PackedLayout* wide_;
    ValueHalo values_;
};

/// Collective. Of each rank's pairs, those between the atoms that this rank lists.
[[nodiscard]] PairsByRank pairs_among(const Communicator& ranks, const AtomPartners& own,
                                      const std::vector<int>& atoms);

}  // namespace hayate
