#include "hamiltonian/orthogonaliser.hpp"

#include <algorithm>
#include <cmath>

#include "backend/steps.hpp"
#include "linalg/products.hpp"

namespace hayate {

Orthogonaliser::Orthogonaliser(const Machine& machine, OperatorMatrix packed_overlap, double cut,
                               std::optional<FactorRequest> request)
    : overlap(std::move(packed_overlap)),
      machine_(machine),
      packing_(std::make_unique<Packing>(machine.distribution, overlap.layout())),
      cut_(cut) {
    if (request) {
        request->least_eigenvalue = std::max(cut, request->least_eigenvalue);
        factor_ = InverseFactor::of(machine.sparse_distribution(), packing_->bring(overlap.clone()), *request);
        if (machine.ranks.total(factor_ ? 0 : 1) > 0) factor_.reset();
    }
    least_kept_ = factor_ ? machine.ranks.agree(factor_->least_eigenvalue()) : canonical().least_kept;
}

const Orthogonaliser::Canonical& Orthogonaliser::canonical() const {
    if (canonical_) return *canonical_;
    machine_.require_dense(factor_ ? "Making orbitals" : "A basis whose functions are linearly dependent");
    const MatrixDistribution& distribution = machine_.distribution;
    auto& [x, eigenvalues, dropped, least_kept] =
        canonical_.emplace(Canonical{packing_->unpack(packing_->bring(overlap.clone()))});
    const std::vector<double> values = distribution.diagonalise(machine_.eigensolver, x);
    if (!factor_) dropped = machine_.ranks.agree(int(std::ranges::lower_bound(values, cut_) - values.begin()));
    least_kept = machine_.ranks.agree(values.at(dropped));
    if (dropped > 0) x = distribution.columns_from(x, dropped);

    std::vector<double> factors(values.begin() + dropped, values.end());
    eigenvalues = Buffer<double>(distribution.backend, std::span(factors).subspan(x.first, x.slab.columns()));
    for (double& factor : factors) factor = 1 / std::sqrt(factor);
    distribution.scale_columns(x, factors);
    return *canonical_;
}

SharedMatrix Orthogonaliser::coordinates(const MatrixDistribution& distribution, const SharedMatrix& rows) const {
    SharedMatrix result = product(distribution, rows, x());
    distribution.backend.for_each(result.slab.size(),
                                  step::ScaleColumns{result.slab.data(), rows.rows(), canonical().eigenvalues.data()});
    return result;
}

SharedMatrix Orthogonaliser::in_lowdins_functions(const MatrixDistribution& distribution,
                                                  const SharedMatrix& rows) const {
    return times_root(distribution, product(distribution, rows, x()));
}

SharedMatrix Orthogonaliser::root_of_overlap(const MatrixDistribution& distribution) const {
    return times_root(distribution, x().clone());
}

// With X = U / √s, the overlap's root is X s √s Xᵀ.
SharedMatrix Orthogonaliser::times_root(const MatrixDistribution& distribution, SharedMatrix times_x) const {
    std::vector<double> factors(orbitals());
    std::ranges::transform(canonical().eigenvalues.download(), factors.begin() + x().first,
                           [](double value) { return value * std::sqrt(value); });
    distribution.scale_columns(times_x, factors);
    return outer_product(distribution, times_x, x());
}

}  // namespace hayate
