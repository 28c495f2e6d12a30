// The repulsion of basis functions' charges, with no differential overlap, for the models of the orbital Hessian.
#pragma once

#include <cmath>
#include <numbers>

#include "core/exact_exchange.hpp"
#include "core/lanczos.hpp"
#include "kernels/cells.hpp"
#include "linalg/kernels/block_steps.hpp"

namespace hayate::step {

/// A unit charge, spread as exp(-r² / spread).
struct ChargeCloud {
    Vec3 position;
    double spread;

    /// γ = 1 / √(R² + π (spread + spread' + 1/ω²) / 4) is the integral of erf(ωr) / r at R = 0 and far away.
    [[nodiscard]] HAYATE_HD double repulsion(const ChargeCloud& other, double inverse_omega_squared = 0) const {
        return 1 / std::sqrt(squared_norm(position - other.position) +
                             std::numbers::pi / 4 * (spread + other.spread + inverse_omega_squared));
    }
    /// c γ. `local` is the share within an atom of what is not exact.
    [[nodiscard]] HAYATE_HD double exchange(const ChargeCloud& other, ExactExchange exact, double local) const {
        const double whole = repulsion(other);
        double sum = exact.full * whole;
        if (exact.attenuated != 0) sum += exact.attenuated * repulsion(other, 1 / (exact.omega * exact.omega));
        if (squared_norm(position - other.position) == 0) sum += local * (whole - sum);
        return sum;
    }
};

/// P_μν ← -c γ_μν P_μν, in a matrix's columns from `first_column` on.
struct ModelExchange {
    const ChargeCloud* clouds;
    int functions, first_column;
    ExactExchange exact;
    double local;
    double* matrix;

    HAYATE_HD void operator()(Index i) const {
        matrix[i] *= -clouds[i % functions].exchange(clouds[first_column + i / functions], exact, local);
    }
};

/// Adds 2 Σ_ν γ_μν q_ν to the diagonal element of each of those columns.
struct ModelCoulomb {
    const ChargeCloud* clouds;
    int functions, first_column;
    const double* charges;
    double* matrix;

    HAYATE_HD void operator()(Index column) const {
        const ChargeCloud mu = clouds[first_column + column];
        double potential = 0;
        for (int nu = 0; nu < functions; ++nu) potential += mu.repulsion(clouds[nu]) * charges[nu];
        matrix[first_column + column + column * functions] += 2 * potential;
    }
};

/// For each function, 2 Σ_ν γ_μν erfc(ω / γ_μν) q_ν. Both this short range and what it leaves out are positive
/// definite, so the model errs towards doubt. A sharp cut is not, and would make waves of charge in a protein unstable.
struct NearModelCoulomb {
    static constexpr double omega = 0.15, reach = 18;  ///< per bohr, and in bohr

    const ChargeCloud* clouds;
    CellsView cells;
    const double* charges;
    const int* functions;  ///< by item
    double* potentials;

    HAYATE_HD void operator()(Index i) const {
        const int mu = functions[i];
        double potential = 0;
        cells.for_each_within(clouds[mu].position, reach, [&](int nu, Vec3) {
            const double gamma = clouds[mu].repulsion(clouds[nu]);
            potential += gamma * std::erfc(omega / gamma) * charges[nu];
        });
        potentials[mu] = 2 * potential;
    }
};

/// The model's Fock matrix of a sparse density, with those potentials on its diagonal. An item is an element.
struct SparseModelFock {
    BlockElements elements;
    BlockView density;
    const ChargeCloud* clouds;
    ExactExchange exact;
    double local;
    const double* potentials;
    double* blocks;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        blocks[i] = at.is_padding() ? 0
                                    : (at.mu == at.nu ? potentials[at.mu] : 0) -
                                          clouds[at.mu].exchange(clouds[at.nu], exact, local) * at.of(density);
    }
};

/// (A + Aᵀ)_μν / 2 √(d_μ + d_ν).
struct ScaleByDistances {
    BlockElements elements;
    BlockView matrix;
    const double* distances;
    double* blocks;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        blocks[i] = at.is_padding()
                        ? 0
                        : (at.of(matrix) + at.mirror_of(matrix)) / (2 * std::sqrt(distances[at.mu] + distances[at.nu]));
    }
};

struct ScatterSymmetric {
    BlockElements elements;
    double* blocks;

    HAYATE_HD void operator()(Index i) const {
        const BlockElements::Element at = elements[i];
        blocks[i] = at.is_padding() ? 0 : scattered(Index(at.mu + at.nu) * (at.mu + at.nu) + std::abs(at.mu - at.nu));
    }
};

}  // namespace hayate::step
