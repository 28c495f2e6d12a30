// Orthonormal combinations of the basis functions. Orbitals are over the canonical X, with XᵀSX = 1 and without the
// combinations that are nearly null. Purification is over an InverseFactor, and then X is made only if it is asked for.
#pragma once

#include <optional>

#include "hamiltonian/inverse_factor.hpp"
#include "hamiltonian/machine.hpp"
#include "linalg/packing.hpp"

namespace hayate {

/// The machine and the overlap's layout must outlive it. Every call but the first four is collective.
class Orthogonaliser {
public:
    /// Drops the eigenvalues under `cut`. If there are any, it makes no factor.
    Orthogonaliser(const Machine& machine, OperatorMatrix packed_overlap, double cut,
                   std::optional<FactorRequest> request = {});

    /// The independent combinations of functions.
    [[nodiscard]] int orbitals() const { return overlap.layout().functions() - dropped(); }
    [[nodiscard]] int dropped() const { return factor_ ? 0 : canonical().dropped; }
    [[nodiscard]] double least_kept() const { return least_kept_; }
    /// In the distribution's memory. It may be null.
    [[nodiscard]] const InverseFactor* factor() const { return factor_.get(); }

    [[nodiscard]] const SharedMatrix& x() const { return canonical().x; }
    /// The orbitals in a matrix's rows, over the columns of X: CᵀSX, which is CᵀX s.
    [[nodiscard]] SharedMatrix coordinates(const MatrixDistribution& distribution, const SharedMatrix& rows) const;
    /// The same over Löwdin's orthonormal functions: Cᵀ√S.
    [[nodiscard]] SharedMatrix in_lowdins_functions(const MatrixDistribution& distribution,
                                                    const SharedMatrix& rows) const;
    /// √S, within the independent combinations.
    [[nodiscard]] SharedMatrix root_of_overlap(const MatrixDistribution& distribution) const;

    const OperatorMatrix overlap;  ///< S, in the back end's memory

private:
    struct Canonical {
        SharedMatrix x;
        Buffer<double> eigenvalues{};  ///< s of this rank's columns, with S X = X s
        int dropped = 0;
        double least_kept = 0;
    };

    [[nodiscard]] const Canonical& canonical() const;
    /// A √S, from A X.
    [[nodiscard]] SharedMatrix times_root(const MatrixDistribution& distribution, SharedMatrix times_x) const;

    const Machine& machine_;
    std::unique_ptr<Packing> packing_;
    double cut_, least_kept_;
    std::unique_ptr<InverseFactor> factor_;
    mutable std::optional<Canonical> canonical_;
};

}  // namespace hayate
