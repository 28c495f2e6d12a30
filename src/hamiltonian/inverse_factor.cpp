#include "hamiltonian/inverse_factor.hpp"

#include <cmath>

#include "linalg/spectrum_ends.hpp"

namespace hayate {
namespace {

/// Integrals decay as Gaussians, so it costs few blocks to keep them far more closely than the rest.
Truncation of_integrals(Truncation usual) { return {1e-4 * usual.cut, 0.03 * usual.rounding}; }
/// A change of basis is made once, where purification adds up the errors of twenty products.
constexpr double transformation_share = 2;
/// A bond order over 0.05 takes a larger block of the projector than this.
constexpr double least_bonding_block = 1e-3;
constexpr double near_overlap = 1e-2;
/// Purification regains what a start lacks in its far blocks, so a stored density is cut this much higher.
constexpr double stored_share = 30;

}  // namespace

InverseFactor::InverseFactor(const MatrixDistribution& distribution, const OperatorMatrix& overlap,
                             const FactorRequest& request)
    : clock_(distribution),
      next_balance_(request.balance),
      blocking_(clock_.watched(), request.centres, Blocking::usual_stage,
                request.balance ? request.balance->portion(distribution.ranks.rank()) : 1),
      truncation_(request.truncation),
      packing_(blocking_, overlap.layout()),
      overlap_(packing_.unpack(overlap, of_integrals(truncation_))),
      near_(overlap_.pattern_over(near_overlap)) {}

std::unique_ptr<InverseFactor> InverseFactor::of(const MatrixDistribution& distribution, const OperatorMatrix& overlap,
                                                 const FactorRequest& request) {
    auto factor = std::make_unique<InverseFactor>(distribution, overlap, request);
    // Near the limit, only the eigenvalues themselves can tell.
    return factor->refine(2 * request.least_eigenvalue) ? std::move(factor) : nullptr;
}

void InverseFactor::time(const std::function<void()>& work) const {
    if (!next_balance_ || std::exchange(is_timed_, true)) return work();
    const Communicator& ranks = blocking_.distribution().ranks;
    blocking_.backend().wait();
    const Stopwatch watch;
    clock_.run(true);
    work();
    clock_.run(false);
    std::vector<double> seconds(ranks.size());
    seconds[ranks.rank()] = std::max(watch.seconds() - clock_.seconds(), 0.0);
    ranks.sum(seconds);
    next_balance_->correct(seconds, 0);
}

Truncation InverseFactor::halfway() const {
    return truncation().times(std::min(1.0, 10 * std::sqrt(least_eigenvalue_)));
}

// Newton and Schulz's iteration, with M = Zᵀ S Z taken anew in each step so that it mends its own errors (Niklasson,
// Phys. Rev. B 70, 193102, 2004):
//
//     Z ← Z α (3 - α² M) / 2.
//
// It takes a root x of an eigenvalue of M to αx (3 - α²x²) / 2. While the roots lie from l to 1, α² = 3 / (1 + l + l²)
// gives both ends one image, and so raises l the most.
bool InverseFactor::refine(double least_eigenvalue) {
    const SpectrumEnds ends = spectrum_ends(overlap_, 0.05, 60);
    const double highest = 1.05 * (ends.highest.value + ends.highest.residual);
    least_eigenvalue_ = ends.lowest.value;
    if (least_eigenvalue_ < least_eigenvalue) return false;
    double low = std::sqrt(least_eigenvalue_ / highest);
    z_ = scaled_identity(blocking_, 1 / std::sqrt(highest));

    // Without the scaling, each step raises a small root by half.
    const int most_steps = 8 + int(std::log(highest / least_eigenvalue) / 2 / std::log(1.5));
    constexpr double near_enough = 0.1;  // from here on, each step squares the error
    // A step squares the eigenvalues' errors, whose mean square is then as small as truncation leaves it.
    const double last_error = std::sqrt(truncation_.of_eigenvalues() * blocking_.functions());
    const Truncation of_factor{truncation_.cut, halfway().rounding};
    double bound = 1;
    bool done = false;
    for (int step = 0; !done; ++step) {
        const SparseMatrix excess =
            product({z_.t(), overlap_, z_, Storage::symmetric, halfway(), of_factor, nullptr, -1});
        const double error = excess.norm();
        if (error < near_enough) {
            low = 1;
            done = std::min(bound, error) < last_error;
            bound = std::pow(std::min(bound, error), 2);
        } else if (step >= most_steps) {
            return false;
        }
        const double square = 3 / (1 + low + low * low), alpha = std::sqrt(square);
        z_ = product_plus({-alpha * square / 2, z_}, excess, {alpha * (3 - square) / 2, z_}, 0, Storage::general,
                          of_factor);
        low = alpha * low * (3 - square * low * low) / 2;
    }

    z_ = truncated(z_, {0, halfway().rounding});

    const SparseMap z(z_), transposed(z_.t());
    const auto inverse = [&](const Buffer<double>& x) { return z(transposed(x)); };
    least_eigenvalue_ = 1 / spectrum_ends(blocking_, inverse, 0.05, 30).highest.value;
    return least_eigenvalue_ >= least_eigenvalue;
}

SparseMatrix InverseFactor::transformed(SparseFactor left, const SparseMatrix& matrix, double size,
                                        const BlockPattern* only) const {
    size *= transformation_share;
    return product({left,
                    matrix,
                    {left.matrix, !left.transposed},
                    Storage::symmetric,
                    halfway().times(size),
                    truncation_.times(size),
                    only});
}

SparseMatrix InverseFactor::root_of_overlap() const {
    return truncated(product(overlap_, z_, Storage::general, truncation_), truncation_);
}

SparseMatrix InverseFactor::orthonormal(const OperatorMatrix& matrix, double size) const {
    return transformed(z_.t(), packing_.unpack(matrix, of_integrals(truncation_).times(size)), size);
}

std::vector<double> InverseFactor::mean_values(const OperatorMatrix& matrix,
                                               std::initializer_list<const Buffer<double>*> vectors) const {
    const SparseMatrix sparse = packing_.unpack(matrix, of_integrals(truncation_));
    const SparseMap z(z_), operation(sparse);
    std::vector<double> values;
    for (const Buffer<double>* x : vectors) {
        const Buffer<double> orbital = z(*x);
        values.push_back(blocking_.backend().dot(orbital, operation(orbital)));
    }
    blocking_.distribution().ranks.sum(values);
    return values;
}

SparseMatrix InverseFactor::orthonormal_density(const SparseMatrix& density) const {
    return transformed(root_of_overlap().t(), density, 1);
}

SparseMatrix InverseFactor::over_basis(const SparseMatrix& p) const { return transformed(z_, p, 1); }

DensityMatrix InverseFactor::density(const SparseMatrix& p, double factor, double size) const {
    return packing_.density(transformed(z_, p, size, &packing_.pattern()), factor);
}

StoredBlocks InverseFactor::stored(const SparseMatrix& p) const {
    return to_stored(
        truncated(transformed(z_, p, stored_share / 10), {stored_share * halfway().cut, truncation_.rounding}));
}

SparseMatrix InverseFactor::times_overlap(const SparseMatrix& p) const {
    const BlockPattern bonding = p.pattern_over(least_bonding_block);
    return product({z_, p, root_of_overlap().t(), Storage::general, halfway(), truncation_, &bonding});
}

}  // namespace hayate
