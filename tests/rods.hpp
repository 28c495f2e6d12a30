// Sparse matrices whose products are known, over functions on a line.
#pragma once

#include "linalg/sparse_matrix.hpp"

namespace hayate::support {

/// Function i is at i / 8.
inline std::vector<Vec3> rod(int functions) {
    std::vector<Vec3> centres;
    for (int i = 0; i < functions; ++i) centres.push_back({i / 8.0, 0, 0});
    return centres;
}

/// Symmetric, with 1 in every element of some blocks.
inline SparseMatrix ones_at(const Blocking& blocking, std::vector<BlockPlace> places) {
    return SparseMatrix::filled(blocking, Storage::symmetric, blocking.pattern(std::move(places)), {},
                                [&](Index count, BlockElements /*elements*/, double* blocks) {
                                    const std::vector<double> ones(count, 1);
                                    if (count > 0)
                                        blocking.backend().transfer(blocks, ones.data(), sizeof(double) * count);
                                });
}

/// Five blocks wide.
inline SparseMatrix band_of_ones(const Blocking& blocking) {
    std::vector<BlockPlace> places;
    for (int row = 0; row < blocking.blocks(); ++row) {
        for (int column = std::max(row - 2, 0); column <= row; ++column) places.push_back({row, column});
    }
    return ones_at(blocking, std::move(places));
}

}  // namespace hayate::support
