#include "linalg/packing.hpp"

#include "linalg/products.hpp"

namespace hayate {

Packing::Packing(const MatrixDistribution& distribution, const PackedLayout& layout)
    : distribution_(distribution), original_(layout) {
    if (&distribution.backend != &layout.backend()) copy_.emplace(distribution.backend, layout);
}

const PackedHalo& Packing::whole() const { return whole_ ? *whole_ : whole_.emplace(PackedHalo::whole(original_)); }

SharedMatrix Packing::unpack(const OperatorMatrix& matrix) const {
    if (matrix.layout().is_divided()) return unpack(whole().spread(matrix));
    const int n = layout().functions();
    const auto [first, count] = distribution_.slab(n, distribution_.ranks.rank());
    return {unpack_columns(matrix, first, count), first, n};
}

SharedMatrix Packing::times(const OperatorMatrix& matrix, const SharedMatrix& b) const {
    if (matrix.layout().is_divided()) return times(whole().spread(matrix), b);
    SharedMatrix c = distribution_.matrix(b.rows(), b.columns);
    for (int rank = 0; rank < distribution_.ranks.size(); ++rank) {
        const auto [first, count] = distribution_.slab(b.rows(), rank);
        if (count == 0 || b.slab.columns() == 0) break;
        distribution_.backend.multiply(1, unpack_columns(matrix, first, count),
                                       b.slab.block(first, 0, count, b.slab.columns()), first == 0 ? 0 : 1,
                                       c.slab.data());
    }
    return c;
}

// AᵀB ± BᵀA = (A; B)ᵀ (B; ±A)
DensityMatrix Packing::density(const SharedMatrix& a, const SharedMatrix& b, double factor,
                               MatrixSymmetry symmetry) const {
    const auto stacked = [&](const SharedMatrix& upper, const SharedMatrix& lower) {
        SharedMatrix both = distribution_.matrix(2 * a.rows(), a.columns);
        copy_block(distribution_.backend, upper.slab, both.slab, 0, 0);
        copy_block(distribution_.backend, lower.slab, both.slab, a.rows(), 0);
        return both;
    };
    if (symmetry == MatrixSymmetry::symmetric) return packed_product(stacked(a, b), stacked(b, a), factor, symmetry);
    SharedMatrix negated = distribution_.zeros(a.rows(), a.columns);
    distribution_.backend.add(-1, a.slab.values(), negated.slab.values());
    return packed_product(stacked(a, b), stacked(b, negated), factor, symmetry);
}

DensityMatrix Packing::packed_product(const SharedMatrix& a, const SharedMatrix& b, double factor,
                                      MatrixSymmetry symmetry) const {
    DensityMatrix values = DensityMatrix::zeros(layout().is_divided() ? whole().layout() : layout(), symmetry);
    for_each_mirrored_block(distribution_, a, b, [&](Factor x, Factor y, int row, int column) {
        pack_block(distribution_.backend.product(x, y), row, column, factor, values);
    });
    // One rank has each element and the rest add zeros, so the sum is exact.
    if (layout().is_divided()) return whole().collect(values);
    distribution_.reduction.sum(values);
    return values;
}

}  // namespace hayate
