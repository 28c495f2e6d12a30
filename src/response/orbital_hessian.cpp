#include "response/orbital_hessian.hpp"

#include "backend/steps.hpp"
#include "linalg/products.hpp"

namespace hayate {
namespace {

/// M N, where N projects on the first `count` orbitals.
SharedMatrix first_columns(const MatrixDistribution& distribution, SharedMatrix matrix, int count) {
    std::vector<double> kept(matrix.columns);
    std::fill_n(kept.begin(), count, 1);
    distribution.scale_columns(matrix, kept);
    return matrix;
}

}  // namespace

OrbitalHessian::OrbitalHessian(const RotationSpace& of, ReferenceOrbitals orbitals, FockResponse respond,
                               Confine confine, MatrixSymmetry symmetry)
    : space(of), orbitals_(orbitals), respond_(std::move(respond)), confine_(std::move(confine)), symmetry_(symmetry) {
    if (space.spins.kind != Spins::Kind::restricted_open) return;
    const SharedMatrix& shared = orbitals.sets.front();
    for (const OperatorMatrix& fock : orbitals.focks)
        focks_in_orbitals_.push_back(inner_product(space.distribution, shared, space.packing.times(fock, shared)));
}

std::vector<Angles> OrbitalHessian::times(std::span<const Angles> directions) const {
    DensityBatch trials{space.spins.count()};
    for (const Angles& direction : directions) {
        for (int spin = 0; spin < trials.spins; ++spin)
            trials.matrices.push_back(space.density_change(orbitals_.sets, spin, direction, symmetry_));
    }
    OperatorBatch responses = respond_(trials);
    trials.matrices.clear();
    for (OperatorMatrix& response : responses.matrices) response = space.packing.bring(std::move(response));

    std::vector<Angles> images;
    for (int i = 0; i < responses.size(); ++i) {
        Angles& image = images.emplace_back(space.slopes(orbitals_.sets, responses[i]));
        add_at_fixed_fock(directions[i], image);
        confine_(image);
    }
    return images;
}

void OrbitalHessian::add_at_fixed_fock(const Angles& direction, Angles& image) const {
    if (!focks_in_orbitals_.empty()) return add_for_shared_orbitals(direction, image);
    Angles scaled = direction.clone();
    space.distribution.backend.for_each(Index(scaled.size()),
                                        step::ScaleColumns{scaled.data(), 1, orbitals_.gaps.data()});
    space.distribution.backend.add(1, scaled, image);
}

// Neither spin's Fock matrix F is diagonal in the orbitals that they share. With X = K - Kᵀ and the projector N on a
// spin's occupied orbitals, its energy to second order is tr N (X X F - X F X). That has the derivatives R - Rᵀ, where
// R = 2 N X F - X (F N + N F).
void OrbitalHessian::add_for_shared_orbitals(const Angles& direction, Angles& image) const {
    const MatrixDistribution& distribution = space.distribution;
    const Spins spins = space.spins;
    const auto add = [&](double factor, const SharedMatrix& term, SharedMatrix& sum) {
        distribution.backend.add(factor, term.slab.values(), sum.slab.values());
    };
    const SharedMatrix x = space.generator(0, direction);
    SharedMatrix r = distribution.zeros(space.orbitals, space.orbitals);
    for (int spin = 0; spin < 2; ++spin) {
        const SharedMatrix& f = focks_in_orbitals_[spin];
        const SharedMatrix xn = first_columns(distribution, x.clone(), spins.occupied(spin));
        add(-2, inner_product(distribution, xn, f), r);  // N X = -(X N)ᵀ
        add(-1, product(distribution, xn, f), r);
        add(-1, first_columns(distribution, product(distribution, x, f), spins.occupied(spin)), r);
    }
    add(-1, distribution.transposed(r, space.orbitals), r);
    SharedMatrix rows = distribution.transposed(r, spins.alpha);  // which changes the sign
    space.add_block(0, -1, rows, image);
    space.add_block(1, -1, first_columns(distribution, std::move(rows), spins.alpha), image);
}

void OrbitalHessian::precondition(double shift, Angles& angles) const {
    space.distribution.backend.for_each(
        Index(angles.size()), step::Precondition{orbitals_.gaps.data(), least_gap_term, shift, angles.data()});
    confine_(angles);
}

}  // namespace hayate
