// A basis as Cartesian segments, and the way of matrices to and from those.
#pragma once

#include "integrals/exchange/exchange_plan.hpp"
#include "integrals/exchange/expansion.hpp"
#include "linalg/packed_matrix.hpp"

namespace hayate {

class CartesianBasis {
public:
    CartesianBasis(const PackedLayout& layout, const Basis& basis, const ExchangePlan& plan);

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

    /// `first_of` has each cluster's first Cartesian function, and their number.
    void make_index(std::span<const int> first_of, const NumberLists& neighbours);

    const PackedLayout& layout_;
    Stored of_basis_, of_cartesian_;  ///< the basis functions' coefficients, by basis function and by Cartesian one
    Buffer<int> function_at_;         ///< by Cartesian function: each basis function of its atom once, or else -1
    Colouring colouring_;
    Buffer<CartesianIndex::Shift> shifts_;
    Buffer<int> cluster_at_, column_at_;
    CartesianIndex index_{};
};

}  // namespace hayate
