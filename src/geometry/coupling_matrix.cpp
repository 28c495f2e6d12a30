#include "geometry/coupling_matrix.hpp"

#include <algorithm>

namespace hayate {

Coupling Coupling::inverse() const {
    const auto& [a, b, c] = rows;
    const double scale = 1 / dot(a, cross(b, c));
    return Coupling{{scale * cross(b, c), scale * cross(c, a), scale * cross(a, b)}}.transposed();
}

Coupling& CouplingMatrix::diagonal(int which) {
    return std::ranges::find(entries_.begin() + first_[which], entries_.end(), which, &Entry::column)->block;
}

CouplingMatrix CouplingMatrix::times(const CouplingMatrix& other) const {
    CouplingMatrix product(other.columns());
    for (int i = 0; i < rows(); ++i) {
        for (const auto& [k, left] : row(i)) {
            for (const auto& [j, right] : other.row(k)) product.add(j, left.times(right));
        }
        product.end_row();
    }
    return product;
}

CouplingMatrix CouplingMatrix::transposed() const {
    std::vector<std::vector<std::pair<int, const Coupling*>>> by_column(columns());
    for (int i = 0; i < rows(); ++i) {
        for (const auto& [j, block] : row(i)) by_column[j].emplace_back(i, &block);
    }
    CouplingMatrix mirror(rows());
    mirror.entries_.reserve(entries_.size());
    for (const auto& column : by_column) {
        for (const auto& [i, block] : column) mirror.add(i, block->transposed());
        mirror.end_row();
    }
    return mirror;
}

void CouplingMatrix::add_to(Square& matrix) const {
    for (int i = 0; i < rows(); ++i) {
        for (const auto& [j, block] : row(i)) {
            for (int k = 0; k < 9; ++k) matrix(3 * i + k / 3, 3 * j + k % 3) += block.rows[k / 3][k % 3];
        }
    }
}

}  // namespace hayate
