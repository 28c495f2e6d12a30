#include "response/rotation_space.hpp"

#include "linalg/products.hpp"
#include "response/steps.hpp"

namespace hayate {

RotationSpace::RotationSpace(const Machine& on, const Packing& by, Spins with, int orbital_count)
    : machine(on),
      distribution(on.distribution),
      packing(by),
      spins(with),
      orbitals(orbital_count),
      columns(distribution.slab(orbitals, distribution.ranks.rank())) {
    for (int set = 0; set < spins.orbital_sets(); ++set)
        offsets_.push_back(offsets_.back() + Index(spins.occupied(set)) * columns.count);
}

std::vector<double> RotationSpace::dots(std::span<const Angles> many, const Angles& one) const {
    std::vector<double> products;
    for (const Angles& other : many) products.push_back(one.size() > 0 ? distribution.backend.dot(other, one) : 0);
    distribution.ranks.sum(products);
    machine.ranks.copy_from(0, products);
    return products;
}

Angles RotationSpace::combination(std::span<const Angles> many, std::span<const double> weights) const {
    Angles sum = zeros();
    for (std::size_t i = 0; i < weights.size(); ++i) distribution.backend.add(weights[i], many[i], sum);
    return sum;
}

Angles RotationSpace::take(const Matrix& many, int column, int row) const {
    Matrix one(distribution.backend, size(), 1);
    copy_block(distribution.backend, many.block(row, column, size(), 1), one, 0, 0);
    return std::move(one.values());
}

void RotationSpace::put(const Angles& angles, Matrix& many, int column, int row) const {
    copy_block(distribution.backend, {angles.data(), int(angles.size()), 1, int(angles.size())}, many, row, column);
}

std::vector<double> RotationSpace::inner(Factor a, Factor b) const {
    std::vector<double> products(std::size_t(a.columns) * b.columns);
    if (a.rows > 0 && !products.empty()) products = distribution.backend.product(a.t(), b).values().download();
    distribution.ranks.sum(products);
    machine.ranks.copy_from(0, products);
    return products;
}

std::vector<double> RotationSpace::lengths(const Matrix& many) const {
    const std::vector<double> products = inner(many, many);
    std::vector<double> roots;
    for (std::size_t i = 0; i < products.size(); i += many.columns() + 1) roots.push_back(std::sqrt(products[i]));
    return roots;
}

SharedMatrix RotationSpace::generator(int set, const Angles& angles) const {
    const int rows = spins.occupied(set);
    SharedMatrix square = distribution.zeros(orbitals, orbitals);
    copy_block(distribution.backend, {angles.data() + offsets_[set], rows, columns.count, rows}, square.slab, 0, 0);
    distribution.backend.add(-1, distribution.transposed(square, orbitals).slab.values(), square.slab.values());
    return square;
}

void RotationSpace::add_block(int spin, double factor, const SharedMatrix& matrix, Angles& angles) const {
    distribution.backend.for_each(matrix.slab.size(),
                                  step::AddOccupiedVirtual{{matrix.rows(), columns.first, spins.occupied(spin)},
                                                           factor,
                                                           matrix.slab.data(),
                                                           angles.data() + offsets_[spins.set_of(spin)]});
}

Angles RotationSpace::slopes(std::span<const SharedMatrix> sets, std::span<const OperatorMatrix> operators) const {
    Angles angles = zeros();
    for (int spin = 0; spin < spins.count() && spins.occupied(spin) > 0; ++spin) {
        const int set = spins.set_of(spin);
        add_block(spin, 2 * spins.occupancy(), occupied_rows(sets[set], set, operators[spin]), angles);
    }
    return angles;
}

SharedMatrix RotationSpace::occupied_rows(const SharedMatrix& of_set, int set, const OperatorMatrix& matrix) const {
    const SharedMatrix images =
        product(distribution, distribution.transposed(of_set, spins.occupied(set)), packing.unpack(matrix));
    return product(distribution, images, of_set);
}

DensityMatrix RotationSpace::density_of(const SharedMatrix& of_set, const SharedMatrix& rows, double factor,
                                        MatrixSymmetry symmetry) const {
    DensityMatrix density = packing.send(packing.density(distribution.transposed(of_set, rows.rows()),
                                                         outer_product(distribution, rows, of_set), factor, symmetry));
    machine.agree_on(density);
    return density;
}

DensityMatrix RotationSpace::density_change(std::span<const SharedMatrix> sets, int spin, const Angles& angles,
                                            MatrixSymmetry symmetry) const {
    if (spins.occupied(spin) == 0) return packing.send(DensityMatrix::zeros(packing.layout(), symmetry));
    const int set = spins.set_of(spin), rows = spins.occupied(set);
    SharedMatrix own = distribution.zeros(rows, orbitals);
    distribution.backend.for_each(
        own.slab.size(),
        step::AddOccupiedVirtual{
            {rows, columns.first, spins.occupied(spin)}, 1, angles.data() + offsets_[set], own.slab.data()});
    return density_of(sets[set], own, spins.occupancy(), symmetry);
}

}  // namespace hayate
