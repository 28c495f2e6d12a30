#include "linalg/sparse_algebra.hpp"

#include "kernels/unroll.hpp"

namespace hayate {

SparseMatrix sum(ScaledFactor x, ScaledFactor y, double shift, Truncation truncation) {
    const Storage storage = std::max(x.factor.matrix.storage(), y.factor.matrix.storage());
    return {x.factor.matrix.blocking(), {.storage = storage, .truncation = truncation, .x = x, .y = y, .shift = shift}};
}

SparseMatrix shifted(ScaledFactor x, double shift, Truncation truncation) {
    return {x.factor.matrix.blocking(),
            {.storage = x.factor.matrix.storage(), .truncation = truncation, .x = x, .shift = shift}};
}

SparseMatrix truncated(const SparseMatrix& matrix, Truncation truncation) {
    return shifted({1, matrix}, 0, truncation);
}

SparseMatrix scaled_identity(const Blocking& blocking, double scale) {
    return {blocking, {.storage = Storage::symmetric, .truncation = {}, .shift = scale}};
}

SparseMatrix product(SparseFactor a, SparseFactor b, Storage storage, Truncation truncation) {
    return {a.matrix.blocking(), {storage, truncation, ScaledFactor{1, a}, b}};
}

SparseMatrix product_within(const BlockPattern& pattern, SparseFactor a, SparseFactor b, Storage storage,
                            Truncation truncation) {
    return {a.matrix.blocking(),
            {.storage = storage,
             .truncation = truncation,
             .a = ScaledFactor{1, a},
             .b = b,
             .least_norm = 0,
             .only = &pattern}};
}

SparseMatrix product_plus(ScaledFactor a, SparseFactor b, ScaledFactor x, double shift, Storage storage,
                          Truncation truncation) {
    return {b.matrix.blocking(),
            {.storage = storage, .truncation = truncation, .a = a, .b = b, .x = x, .shift = shift}};
}

// A run of columns lies in a few ranks' regions, so the panels of shared matrices are interleaved. Each panel fetches
// the halos of A and B again, so where many ranks divide the memory they take fewer.
SparseMatrix product(const TripleProduct& triple) {
    const Blocking& blocking = triple.a.matrix.blocking();
    constexpr int ranks_for_a_panel = 8;
    const int panels = pieces(blocking.blocks(),
                              triple.widest_panel * pieces(blocking.distribution().ranks.size(), ranks_for_a_panel));
    const Truncation of_total{0, triple.only != nullptr ? 0 : triple.outer.rounding};
    const double least_norm = triple.only != nullptr || triple.shift != 0 ? 0 : triple.outer.cut;
    SparseMatrix total;
    for (int number = 0; number < panels; ++number) {
        const int blocks = blocking.blocks();
        const ColumnPanel panel = blocking.is_shared()
                                      ? ColumnPanel{number, blocks, panels}
                                      : ColumnPanel{blocks * number / panels, blocks * (number + 1) / panels};
        SparseMatrix part(blocking, {.storage = Storage::general,
                                     .truncation = triple.inner,
                                     .a = ScaledFactor{1, triple.b},
                                     .b = triple.c,
                                     .panel = panel});
        part = {blocking,
                {.storage = triple.storage,
                 .truncation = triple.outer,
                 .a = ScaledFactor{1, triple.a},
                 .b = SparseFactor{part},
                 .shift = triple.shift,
                 .least_norm = least_norm,
                 .only = triple.only,
                 .panel = panel}};
        total = number == 0 ? std::move(part) : sum({1, total}, {1, part}, 0, of_total);
    }
    // The sum of panels rounds some blocks, and the result must not depend on the ranks.
    return panels == 1 && blocking.blocks() > triple.widest_panel ? truncated(total, of_total) : std::move(total);
}

double trace_of_product(SparseFactor a, SparseFactor b) {
    return product_within(a.matrix.blocking().diagonal_pattern(), a, b, Storage::general, {}).trace();
}

}  // namespace hayate
