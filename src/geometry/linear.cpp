#include "geometry/linear.hpp"

#include <algorithm>
#include <numeric>

#include "core/lapack.hpp"

namespace hayate {

std::vector<Vec3> as_vectors(const Numbers& numbers) {
    std::vector<Vec3> vectors(numbers.size() / 3);
    std::ranges::copy(numbers, components(vectors).begin());
    return vectors;
}

double dot(const Numbers& a, const Numbers& b) {
    return std::inner_product(std::begin(a), std::end(a), std::begin(b), 0.0);
}

void project_out(std::span<const Numbers> basis, Numbers& vector) {
    for (const Numbers& direction : basis) vector -= dot(direction, vector) * direction;
}

void extend(std::vector<Numbers>& basis, Numbers vector, double least) {
    project_out(basis, vector);
    project_out(basis, vector);  // what the first pass's rounding has left
    if (const double length = norm(vector); length > least) basis.emplace_back(vector / length);
}

Numbers Square::times(const Numbers& vector, char op) const {
    Numbers product(size);
    const int n = int(size);
    gemm(op, 'N', n, 1, n, 1.0, values.data(), n, std::begin(vector), n, 0.0, std::begin(product), n);
    return product;
}

void Square::add_squares(std::span<const Numbers> vectors, std::span<const double> factors) {
    if (vectors.empty()) return;
    std::vector<double> plain, scaled;
    for (std::size_t k = 0; k < vectors.size(); ++k) {
        for (const double element : vectors[k]) {
            plain.push_back(element);
            scaled.push_back(factors[k] * element);
        }
    }
    const int n = int(size);
    gemm('N', 'T', n, n, int(vectors.size()), 1.0, plain.data(), n, scaled.data(), n, 1.0, values.data(), n);
}

void Square::transpose() {
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < i; ++j) std::swap((*this)(i, j), (*this)(j, i));
    }
}

void Square::symmetrise() {
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < i; ++j) (*this)(i, j) = (*this)(j, i) = ((*this)(i, j) + (*this)(j, i)) / 2;
    }
}

Eigenvectors::Eigenvectors(Square matrix)
    : vectors(std::move(matrix)), values(diagonalise(vectors.values, int(vectors.size))) {}

}  // namespace hayate
