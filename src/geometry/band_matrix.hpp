// A symmetric matrix over a molecule's 3N coordinates that couples only the atoms of some internal coordinates.
// Numbered in the order of a breadth-first search (Cuthill and McKee, 1969), it is a band as wide as the molecule's
// cross-section.
#pragma once

#include "geometry/internal.hpp"

namespace hayate {

class BandMatrix {
public:
    /// It starts as zero.
    BandMatrix(int atoms, std::span<const Internal> couplings);

    /// The mirrored element must be added too.
    void add(int row, int column, double value) {
        const int i = place_of(row), j = place_of(column);
        if (i >= j) values_[std::size_t(j) * (width_ + 1) + (i - j)] += value;
    }
    /// Replaces it by its Cholesky factor. False if it is not positive definite.
    [[nodiscard]] bool factorise();
    /// After that.
    [[nodiscard]] Numbers solve(const Numbers& vector) const;

private:
    [[nodiscard]] int place_of(int coordinate) const { return 3 * place_of_atom_[coordinate / 3] + coordinate % 3; }

    std::vector<int> place_of_atom_;
    int width_ = 2;  ///< under the diagonal
    std::vector<double> values_;
};

}  // namespace hayate
