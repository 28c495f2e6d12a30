#include "linalg/packed_matrix.hpp"

#include "backend/steps.hpp"

namespace hayate {
namespace {

template <class Role>
Matrix unpack_scaled(const PackedMatrix<Role>& matrix, int first, int count, double off_diagonal) {
    const PackedLayout& layout = matrix.layout();
    Matrix dense(layout.backend(), layout.functions(), count);
    layout.backend().for_each(dense.size(), step::Unpack{layout.index(), matrix.data(), dense.data(), first,
                                                         off_diagonal, int(matrix.symmetry()) * off_diagonal});
    return dense;
}

}  // namespace

Matrix unpack_columns(const OperatorMatrix& matrix, int first, int count) {
    return unpack_scaled(matrix, first, count, 1);
}

Matrix unpack(const DensityMatrix& density) { return unpack_scaled(density, 0, density.layout().functions(), 0.5); }

void pack_block(const Matrix& block, int row, int column, double factor, DensityMatrix& density) {
    const PackedLayout& layout = density.layout();
    layout.backend().for_each(block.size(),
                              step::PackDensityBlock{layout.index(), block.data(), block.rows(), row, column, factor,
                                                     double(int(density.symmetry())), density.data()});
}

DensityMatrix atomic_densities(const PackedLayout& layout, const Basis& basis,
                               const std::map<int, std::vector<double>>& blocks) {
    const PackedIndex index = layout.on_host().index();
    std::vector<double> values(layout.size());
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        const int first = basis.first_function(atom);
        if (basis.atom(atom).ghost || index(first, first) < 0) continue;
        const std::vector<double>& block = blocks.at(basis.kind(atom));
        const int n = basis.on(atom).functions;
        for (int i = 0; i < n; ++i) {
            double* own_columns = &values[index(first + i, first)];
            for (int j = 0; j <= i; ++j) own_columns[j] = (i == j ? 1 : 2) * block[i * n + j];
        }
    }
    return {layout, Buffer(layout.backend(), values)};
}

}  // namespace hayate
