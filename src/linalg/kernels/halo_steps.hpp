// The steps by which a product finds the pages of its factors, and ranks lend one another theirs.
#pragma once

#include "linalg/kernels/block_plan_steps.hpp"

namespace hayate {

/// A rank makes its blocks of a product in groups, from the last slot to the first. So the large ones come last, and
/// the many pages that only their terms need can travel meanwhile.
struct SlotGroups {
    static constexpr int of_a_kind = 32, count = 2 * of_a_kind;

    int large, all;

    /// A group has the slots from the next one's end to its own.
    [[nodiscard]] HAYATE_INLINE int end_of(int group) const {
        return group < of_a_kind ? all - (all - large) * group / of_a_kind : large * (count - group) / of_a_kind;
    }
    [[nodiscard]] HAYATE_INLINE int of(int slot) const {
        return first_not(0, count, [&](int group) { return slot < end_of(group + 1); });
    }
};

/// A rank numbers a matrix's pages in half precision first, and then those in double.
[[nodiscard]] HAYATE_INLINE int pages_of(int large, int slots) { return slots + pages_in_double * large; }

/// This rank's pages of a product's two factors, end to end. If they are one matrix, the second has none.
struct OwnPages {
    BlockView a, b;

    [[nodiscard]] HAYATE_INLINE const Half* address_of(int page) const {
        const int of_a = pages_of(a.large, a.slots);
        return page < of_a ? address_in(a, page) : address_in(b, page - of_a);
    }

private:
    [[nodiscard]] HAYATE_INLINE static const Half* address_in(const BlockView& matrix, Index page) {
        return page < matrix.slots
                   ? matrix.halves + page * block_elements
                   : reinterpret_cast<const Half*>(matrix.doubles) + (page - matrix.slots) * block_elements;
    }
};

namespace step {

/// For each of this rank's pages.
struct AddressOwnPages {
    OwnPages pages;
    const Half** addresses;

    HAYATE_HD void operator()(Index page) const { addresses[page] = pages.address_of(int(page)); }
};

/// For each page of other ranks' that a product needs here, one more than the last slot that does. An item is a slot
/// and one of so many slices of its terms.
struct MarkPages {
    static constexpr int slices = 8;

    const BlockTarget* targets;
    const BlockTerm* terms;
    int first_own, end_of_own;
    int* marks;

    HAYATE_HD void operator()(Index i) const {
        const int slot = int(i / slices);
        const BlockTarget target = targets[slot];
        for (int number = int(i % slices); number < target.in_double + target.in_half; number += slices) {
            const BlockTerm term = terms[target.first_term + number];
            mark(term.a.page(), number < target.in_double, slot);
            mark(term.b.page(), number < target.in_double, slot);
        }
    }

    HAYATE_INLINE void mark(int first, bool in_double, int slot) const {
        if (first >= first_own && first < end_of_own) return;
        for (int page = first; page < first + (in_double ? pages_in_double : 1); ++page)
            atomic_max(marks + page, slot + 1);
    }
};

/// For each page, owner × groups + the group that first needs it. Those that none needs come last.
struct KeyPages {
    const int* first_page;  ///< by rank
    int ranks;
    SlotGroups groups;
    const int* marks;
    std::uint32_t* keys;

    HAYATE_HD void operator()(Index page) const {
        keys[page] = marks[page] == 0
                         ? ranks * SlotGroups::count
                         : run_of(first_page, ranks, page) * SlotGroups::count + groups.of(marks[page] - 1);
    }
};

/// For each page of a halo, its address and the number by which its owner knows it.
struct PlacePages {
    const int* first_page;  ///< by rank
    int ranks;
    const Half* halo;
    int* pages;
    const Half** addresses;

    HAYATE_HD void operator()(Index i) const {
        addresses[pages[i]] = halo + i * block_elements;
        pages[i] -= first_page[run_of(first_page, ranks, pages[i])];
    }
};

/// Puts the pages that the ranks need for one stage end to end. An item is a lane of one, with every
/// so-manyth of its pieces.
struct PackPages {
    struct alignas(16) Piece {
        std::uint32_t bits[4];
    };
    static constexpr int lanes = 32, pieces_in_page = block_elements * sizeof(Half) / sizeof(Piece);

    const Half* const* addresses;           ///< of this rank's pages
    const int *first_packed, *first_asked;  ///< by rank
    int ranks;
    const int* asked;
    Half* packed;

    HAYATE_HD void operator()(Index i) const {
        const int number = int(i / lanes), rank = run_of(first_packed, ranks, number), lane = int(i % lanes);
        const auto* page =
            reinterpret_cast<const Piece*>(addresses[asked[first_asked[rank] + number - first_packed[rank]]]);
        Piece own[pieces_in_page / lanes];
        for (int k = 0; k < pieces_in_page / lanes; ++k) own[k] = page[k * lanes + lane];
        for (int k = 0; k < pieces_in_page / lanes; ++k)
            reinterpret_cast<Piece*>(packed)[Index(number) * pieces_in_page + k * lanes + lane] = own[k];
    }
};

}  // namespace step
}  // namespace hayate
