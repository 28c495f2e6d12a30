// A basis as Cartesian shells, and the way of matrices to and from those.
#pragma once

#include "integrals/exchange/expansion.hpp"
#include "integrals/exchange/shell_pairs.hpp"
#include "linalg/packed_matrix.hpp"

namespace hayate {

/// In compact clusters. The angular part of each of their functions is a monomial times monomial_factor().
[[nodiscard]] std::vector<CartesianShell> cartesian_shells(const Basis& basis);

class CartesianBasis {
public:
    CartesianBasis(const PackedLayout& layout, const Basis& basis, std::span<const CartesianShell> shells);

    [[nodiscard]] const CartesianIndex& index() const { return index_; }

    /// One after the other.
    [[nodiscard]] Buffer<double> expand(std::span<const DensityMatrix> densities) const;
    /// Of one such matrix plus or minus its transpose.
    [[nodiscard]] OperatorMatrix pack_symmetrised(const double* matrix, MatrixSymmetry symmetry) const;

private:
    using Rows = std::vector<std::vector<Expansion::Term>>;

    class Stored {
    public:
        Stored() = default;
        Stored(Memory& memory, const Rows& rows);
        [[nodiscard]] Expansion view() const { return {first_.data(), terms_.data()}; }

    private:
        Buffer<int> first_;
        Buffer<Expansion::Term> terms_;
    };

    /// `first_of` has each cluster's first Cartesian function, and their number. `cluster_of` is by basis function.
    void make_index(std::span<const int> first_of, std::span<const int> cluster_of);

    const PackedLayout& layout_;
    Stored of_basis_, of_cartesian_;  ///< the basis functions' coefficients, by basis function and by Cartesian one
    Buffer<int> function_at_;         ///< by Cartesian function: each basis function of its shell once, or else -1
    Buffer<int> cluster_at_, shifts_, column_at_, slots_, neighbour_at_;
    CartesianIndex index_{};
};

}  // namespace hayate
