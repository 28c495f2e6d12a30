// The steps that decide which blocks a sum of sparse matrices has, and which terms. The norms of a term's two blocks
// bound it, and decide whether it is left out, done in half precision or done in double.
#pragma once

#include <cstring>

#include "kernels/math.hpp"
#include "linalg/kernels/line_steps.hpp"
#include "linalg/truncation.hpp"

namespace hayate {

/// Returns the counter's value before.
HAYATE_INLINE Index fetch_add(Index* counter, Index value) {
#ifdef __CUDA_ARCH__
    return Index(atomicAdd(reinterpret_cast<unsigned long long*>(counter), static_cast<unsigned long long>(value)));
#else
    return std::atomic_ref(*counter).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Blocks are sorted into their slots by this key.
enum BlockKind : std::uint32_t { large_block, small_block, no_block };  // NOLINT(performance-enum-size)

struct BlockCounts {
    int large, all;
    int exponent;  ///< no element is as large as 2 to this power
    Index terms, listed_terms;
};

/// A block's largest bound, and how many terms it has.
struct BlockBound {
    double size;
    int in_double, in_half;
};

/// Some of a matrix's columns of blocks.
struct ColumnPanel {
    int first = 0, end = INT_MAX, step = 1;

    [[nodiscard]] HAYATE_INLINE bool has(int column) const {
        return column >= first && column < end && (column - first) % step == 0;
    }
};

/// What a plan needs of backend/block_sum.hpp's formula. A part whose factor is 0 needs no matrix.
struct BlockFormula {
    double alpha, beta, gamma, delta;  ///< without their signs
    LinesView lines;
    BlockView x, y;
    Truncation truncation;

    [[nodiscard]] HAYATE_INLINE BlockReference of_x(BlockPlace place) const {
        return beta == 0 ? BlockReference() : x.at(place);
    }
    [[nodiscard]] HAYATE_INLINE BlockReference of_y(BlockPlace place) const {
        return gamma == 0 ? BlockReference() : y.at(place);
    }
    [[nodiscard]] HAYATE_INLINE double bound_of_summands(BlockPlace place) const {
        return beta * x.norm(of_x(place)) + gamma * y.norm(of_y(place)) + (place.is_diagonal() ? delta : 0);
    }
    /// The largest bound of any term, if that is over `size`.
    [[nodiscard]] HAYATE_INLINE double raised_by_terms(BlockPlace place, double size) const {
        if (alpha == 0) return size;
        double least = std::fmax(size, truncation.least_size()) / alpha;
        lines.for_each_term(place, least, [&](LineEntry /*a*/, LineEntry /*b*/, double bound) {
            least = bound;
            size = alpha * bound;
        });
        return size;
    }
    /// Calls body(term, in_double, bound) for each term that a block of this size keeps.
    template <class Body>
    HAYATE_INLINE void for_each_term(BlockPlace place, double size, Body&& body) const {
        if (alpha == 0) return;
        const double least_double = size > truncation.rounding ? truncation.least_double_term(size) / alpha : HUGE_VAL;
        lines.for_each_term(place, truncation.least_term(size) / alpha, [&](LineEntry a, LineEntry b, double bound) {
            const bool in_double = bound > least_double && a.is_large() && b.is_large();
            body(BlockTerm{a.block(in_double, false), b.block(in_double, true)}, in_double, alpha * bound);
        });
    }
};

/// Of a rank's blocks and their mirror images.
struct BlockTotals {
    /// Slots add to so many of these in turn, since atomic additions to one address wait for one another.
    static constexpr int copies = 16;

    double blocks, squared_norm, trace;
    /// The largest norm in each of the LengthShells, as the bits of a float, which have the same order.
    int largest[LengthShells::count];
};

namespace step {

/// For each place at which the result may have a block.
struct BoundBlocks {
    BlockFormula formula;
    bool symmetric;
    ColumnPanel panel;
    const Vec3* centres;
    double reach;  ///< no longer block can count
    const BlockPlace* candidates;
    BlockBound* bounds;
    std::uint32_t* kinds;
    BlockCounts* counts;

    HAYATE_HD void operator()(Index i) const {
        const BlockPlace place = candidates[i];
        kinds[i] = no_block;
        if ((symmetric && place.row < place.column) || !panel.has(place.column) ||
            squared_norm(centres[place.row] - centres[place.column]) > reach * reach)
            return;
        double total = formula.bound_of_summands(place);
        BlockBound found{formula.raised_by_terms(place, total), 0, 0};
        if (found.size <= formula.truncation.least_size()) return;
        formula.for_each_term(place, found.size, [&](BlockTerm /*term*/, bool in_double, double bound) {
            found.in_double += int(in_double);
            found.in_half += int(!in_double);
            total += bound;
        });
        bounds[i] = found;
        kinds[i] = found.size > formula.truncation.rounding ? large_block : small_block;
        int exponent = 0;
        std::frexp(total, &exponent);
        atomic_max(&counts->exponent, exponent);
        if (formula.alpha != 0) fetch_add(&counts->terms, found.in_double + found.in_half);
    }
};

/// For each of the sorted kinds.
struct CountBlocks {
    const std::uint32_t* kinds;
    Index size;
    BlockCounts* counts;

    HAYATE_HD void operator()(Index i) const {
        const std::uint32_t next = i + 1 < size ? kinds[i + 1] : no_block;
        if (kinds[i] == large_block && next != large_block) counts->large = int(i + 1);
        if (kinds[i] != no_block && next == no_block) counts->all = int(i + 1);
    }
};

/// For each slot.
struct ListTerms {
    BlockFormula formula;
    const int* candidate_at;
    const BlockPlace* candidates;
    const BlockBound* bounds;
    BlockCounts* counts;
    BlockPlace* places;
    BlockTarget* targets;
    BlockTerm* terms;

    HAYATE_HD void operator()(Index slot) const {
        const BlockPlace place = places[slot] = candidates[candidate_at[slot]];
        const BlockBound bound = bounds[candidate_at[slot]];
        const Index first = formula.alpha == 0 ? 0 : fetch_add(&counts->listed_terms, bound.in_double + bound.in_half);
        targets[slot] = {place, formula.of_x(place), formula.of_y(place), first, bound.in_double, bound.in_half};
        Index next_double = first, next_half = first + bound.in_double;
        formula.for_each_term(place, bound.size, [&](BlockTerm term, bool in_double, double /*bound*/) {
            terms[in_double ? next_double++ : next_half++] = term;
        });
    }
};

/// For each slot of a matrix whose blocks are all large.
struct MeasureBlocks {
    const double* values;
    double* norms;

    HAYATE_HD void operator()(Index slot) const {
        double square = 0;
        for (Index i = slot * block_elements; i < (slot + 1) * block_elements; ++i) square += values[i] * values[i];
        norms[slot] = std::sqrt(square);
    }
};

/// For each slot.
struct TotalBlocks {
    BlockView matrix;
    const Vec3* centres;
    BlockTotals* totals;

    HAYATE_HD void operator()(Index slot) const {
        const double size = matrix.norms[slot];
        if (size == 0) return;
        const BlockPlace place = matrix.places[slot];
        BlockTotals& own = totals[slot % BlockTotals::copies];
        const double images = matrix.symmetric && !place.is_diagonal() ? 2 : 1;
        atomic_add(&own.blocks, images);
        atomic_add(&own.squared_norm, images * size * size);
        const auto rounded = float(size);
        int bits = 0;
        memcpy(&bits, &rounded, sizeof(bits));
        atomic_max(&own.largest[LengthShells::of(norm(centres[place.row] - centres[place.column]))], bits);
        if (!place.is_diagonal()) return;
        double trace = 0;
        for (int row = 0; row < block_order; ++row) trace += matrix.element({int(slot)}, row, row);
        atomic_add(&own.trace, trace);
    }
};

}  // namespace step
}  // namespace hayate
