#include "scf/purification.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/errors.hpp"
#include "scf/solution.hpp"
#include "scf/sparse_model_hessian.hpp"

namespace hayate {

Projection nearest_projector(const Communicator& ranks, const InverseFactor& factor, const NearbyOrbitals& nearby,
                             int spin, int occupied) {
    const Blocking& blocking = factor.blocking();
    const Truncation truncation = factor.truncation();
    SparseMatrix density;
    if (nearby.projectors.empty()) {
        Backend& backend = blocking.backend();
        const Matrix rows(Buffer(backend, nearby.coefficients[spin]), occupied, blocking.functions());
        density = SparseMatrix::from_symmetric(blocking, backend.product(rows.t(), rows), truncation.times(0.1));
    } else {
        density = from_stored(ranks, blocking, nearby.projectors[spin].blocks, truncation.times(0.1));
    }
    const auto inverted = [&] { return shifted({-1, factor.orthonormal_density(density)}, 0, truncation); };
    return project_on_lowest(inverted, {occupied, truncation, 1e-3, 3e-2});
}

// The error of the near blocks, which alone matter much to the next Fock matrix, grows with the truncation's square.
void Purification::expect(double gradient) {
    const double tight_from = 2 * std::max(1e-4, cycles_.gradient_limit());
    outlook_.looseness = std::clamp(std::sqrt(gradient / tight_from), 1.0, outlook_.looseness);
}

// Errors of earlier cycles count too, so this takes the loosest truncation.
double Purification::roughness() const {
    const auto [cut, rounding] = factor_.truncation().times(most_looseness);
    return is_rough_ ? 30 * std::pow(std::max(cut, rounding / rounding_per_cut), 2) * factor_.blocking().functions()
                     : 0;
}

// Far apart, a spin's exchange energy is about -(c / 2) Σ P_μν² / r_μν. A chain of waters has less than that.
bool Purification::reaches_too_far() const {
    const auto [full, attenuated, omega] = cycles_.problem.exact_exchange;
    const double range = cycles_.problem.exchange_range;
    const double share = std::max(std::abs(full + attenuated), std::abs(full + attenuated * std::erf(omega * range)));
    const double beyond = factor_.squared_norm_unpacked(found_.density, is_rough_ ? most_looseness : 1);
    constexpr double like_truncation = 10, while_rough = 30;  // for each function, in squares of the cut
    return share / 2 * beyond / range > (is_rough_ ? while_rough : like_truncation) *
                                            std::pow(factor_.truncation().cut, 2) * factor_.blocking().functions();
}

double Purification::size_of(const OperatorMatrix& change) const {
    const double of_a_block = std::sqrt(squared_norm(change) / factor_.blocking().blocks());
    return std::max(30 * of_a_block, 1e-8);
}

// No level moves by more than the norm of the change.
bool Purification::still_serves(const OperatorMatrix& fock) const {
    if (!fock_ || is_rough_ || found_.spread > 0) return false;
    const OperatorMatrix change = fock - *fock_;
    const double gap = found_.levels.lumo - found_.levels.homo;
    return factor_.orthonormal(change, size_of(change)).norm() < std::min(10 * cycles_.gradient_limit(), gap / 4);
}

void Purification::solve(const OperatorMatrix& fock) {
    has_kept_projector_ = still_serves(fock);
    if (has_kept_projector_) {
        fock_ = fock.clone();
    } else {
        outlook_.looseness = 1;
        purify(fock, finest_resolution);
    }
    if (found_.spread == 0) levels_.energies = factor_.mean_values(fock, {&found_.homo, &found_.lumo});
}

void Purification::purify(const OperatorMatrix& fock, double resolution) {
    const double looseness = outlook_.looseness;
    const std::vector<double> last = outlook_.frontier;
    is_rough_ = looseness > 1;
    const double level_tolerance = is_rough_ ? 3e-2 : 1e-4;
    found_ = {};
    fock_ = fock.clone();
    ProjectionRequest request{levels_.occupied, factor_.truncation().times(looseness), resolution, level_tolerance};
    if (!last.empty()) request.window = {last[0] - outlook_.margin, last[1] + outlook_.margin};
    factor_.time([&] { found_ = project_on_lowest([&] { return factor_.orthonormal(fock, looseness); }, request); });

    // In hartree. The levels leap after the guess, and from then on move less in each cycle.
    constexpr double first_margin = 0.25, least_margin = 0.01, least_smeared_margin = 0.08;
    const auto [homo, lumo] = found_.levels;
    const double moved = last.empty() ? first_margin : std::max(std::abs(homo - last[0]), std::abs(lumo - last[1]));
    outlook_.margin = std::max(1.5 * moved, found_.spread > 0 ? least_smeared_margin : least_margin);
    levels_.energies = outlook_.frontier = {homo, lumo};
}

void Purification::adopt(const NearbyOrbitals& nearby, int spin) {
    found_ = {nearest_projector(cycles_.machine.ranks, factor_, nearby, spin, levels_.occupied).density, {}};
    fock_.reset();
}

DensityMatrix Purification::density(double occupancy) const {
    DensityMatrix density =
        cycles_.packing.send(factor_.density(found_.density, occupancy, is_rough_ ? outlook_.looseness : 1));
    if (!factor_.blocking().is_shared()) cycles_.machine.reduction.broadcast(density);
    return density;
}

// P commutes with the matrix F₀ that it was made from, so [F, P] is [F - F₀, P]. That vanishes as the SCF converges,
// whatever has been truncated. Its near blocks hold nearly all of it, and have the same places in every cycle.
// Rank 0 of the distribution has the whole of the error.
Commutator Purification::commutator(const OperatorMatrix& fock) const {
    const OperatorMatrix change = fock_ ? fock - *fock_ : fock.clone();
    const double size = fock_ ? size_of(change) : 1;
    const Buffer<double> own = product_within(factor_.near_blocks(), factor_.orthonormal(change, size), found_.density,
                                              Storage::general, factor_.truncation().times(size))
                                   .antisymmetric_part(factor_.near_blocks());
    const double norm = factor_.blocking().distribution().norm(own.data(), Index(own.size()));
    Buffer<double> whole = folding_.folded(own);
    return {norm, cycles_.machine.distribution.ranks.rank() == 0 ? std::move(whole) : Buffer<double>()};
}

double Purification::band_energy() const {
    constexpr double looseness = 3;  // it is only held against the gap
    return cycles_.problem.layout.total(expectation(factor_.density(found_.density, 1, looseness), fock_.value()));
}

void Purification::check_idempotent() const {
    const double error = std::pow(found_.density.norm(), 2) - levels_.occupied;
    if (!(std::abs(error) <= 1e-7 * levels_.occupied))
        throw MachineError(fmt::format("the density is not idempotent: its square's trace is off by {:.1e}", error));
}

SharedMatrix Purification::occupied() const {
    const Machine& machine = cycles_.machine;
    return natural_orbitals(machine, cycles_.problem.orthogonaliser,
                            factor_.over_basis(found_.density).to_dense(machine.distribution), levels_.occupied);
}

bool Purification::hints_at_instability() const {
    return hayate::hints_at_instability(cycles_, factor_, fock_.value(), found_);
}

void Purification::leave_in(ScfResult& result) && {
    result.fill = std::max(result.fill.value_or(0), found_.density.fill());
    result.densities_only.push_back({&factor_, std::move(found_.density), std::move(fock_).value()});
}

}  // namespace hayate
