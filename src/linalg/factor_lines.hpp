// The rows of A and the columns of B, as far as this rank's blocks of a product A B can need them. Their blocks come
// from this rank and from those whose regions are near enough.
#pragma once

#include "linalg/kernels/halo_steps.hpp"
#include "linalg/sparse_matrix.hpp"

namespace hayate {

class FactorLines {
public:
    /// Collective. The matrices must outlive it.
    FactorLines(SparseFactor a, SparseFactor b);

    [[nodiscard]] const Blocking& blocking() const { return blocking_; }
    [[nodiscard]] LinesView view() const { return {first_.data(), entries_.data(), strips_.data(), first_column_}; }
    [[nodiscard]] const OwnPages& own_pages() const { return own_pages_; }
    /// By rank, and the end. A rank that is too far away has no pages.
    [[nodiscard]] const std::vector<int>& first_page() const { return first_page_; }
    [[nodiscard]] const int* first_page_on_backend() const { return first_of_ranks_.data(); }
    /// The most blocks that any rank has of either factor.
    [[nodiscard]] int most_blocks() const { return most_blocks_; }

private:
    /// The entries of all near ranks, end to end. `first_entry` is by rank, and has the end.
    [[nodiscard]] Buffer<LineEntry> gathered(std::span<const BlockView> rows, bool is_one_matrix,
                                             const std::vector<int>& first_entry,
                                             const std::vector<bool>& is_near) const;
    void sort(Buffer<LineEntry> unsorted);

    const Blocking& blocking_;
    OwnPages own_pages_;
    int first_column_, lines_, most_blocks_ = 0;
    std::uint32_t pitch_;  ///< of the lines' keys
    std::vector<int> first_page_{0};
    Buffer<int> first_of_ranks_;  ///< those, and then the first entries
    Buffer<int> first_;
    Buffer<LineEntry> entries_;
    Buffer<Strip> strips_;
};

}  // namespace hayate
