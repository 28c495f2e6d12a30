// What may be skipped and what may be done in single precision. docs/precision.md has the measurements behind it.
#pragma once

#include <optional>

#include "core/precision.hpp"
#include "core/thresholds.hpp"
#include "grid/atomic_grid.hpp"
#include "linalg/truncation.hpp"

namespace hayate {

struct AccuracyRequest {
    Precision precision = Precision::mixed;
    double convergence = 1e-8;
    /// The user's own values for `Accuracy::change`, which nothing then tightens.
    std::optional<double> coulomb_skip, coulomb_double;
    /// The grid has a stand-in, and stays in single precision as long as anything does.
    bool fast = false;
};

inline constexpr double rounding_per_cut = 1000;  ///< of the truncation below, in mixed precision
/// What the sparse matrices of purification drop, and what they round to half precision.
[[nodiscard]] Truncation block_truncation(const AccuracyRequest& request);

class Accuracy {
public:
    /// `least_overlap` is the smallest eigenvalue of the overlap matrix that is kept. `direct_atoms` is the number of
    /// atoms if no multipoles are used.
    Accuracy(const AccuracyRequest& request, double least_overlap, int direct_atoms = 0);

    /// For an SCF that has stalled. False if there is nothing left to tighten.
    bool tighten();
    /// Gives up single precision, whatever was asked for. False if there was none.
    bool use_double();
    [[nodiscard]] bool has_given_up_single() const { return given_up_; }
    [[nodiscard]] double convergence() const { return request_.convergence; }
    [[nodiscard]] GridChoice applied_to(GridChoice choice) const;
    /// For trial densities of order 1, whose responses may be off by about `error` hartree.
    [[nodiscard]] CoulombThresholds response(double error) const;
    /// In which a fitted tensor is stored, and a solvent's matrices are applied.
    [[nodiscard]] Precision tensor() const {
        return change.double_above > 0 ? Precision::mixed : Precision::double_only;
    }
    /// For seminumerical exchange's first build, which has the atoms' cores. Single precision rounds their energy by
    /// about 4e-7 of itself, which would mislead a geometry search.
    [[nodiscard]] Precision whole_grid_exchange() const;

    CoulombThresholds atoms{};   ///< for the free atoms' density, whose errors enter the energy in first order
    CoulombThresholds change{};  ///< for changes of the density, whose errors enter in second order
    /// For the Coulomb term's changes after its first. Their rounding differs from run to run, with the order of sums.
    CoulombThresholds later_change{};
    /// Its terms are screened with both densities, so an ill-conditioned basis does not enlarge their errors.
    CoulombThresholds exchange_gradient{};
    Precision grid = Precision::mixed;
    double product_cut = 0;         ///< a fit leaves out the products of primitives whose Schwarz bound is under this
    double grid_exchange_skip = 0;  ///< as in GridExchange::Request
    double surface_residual = 0;    ///< to which a solvent's equations are solved

private:
    void derive();

    AccuracyRequest request_;
    double tightening_;  ///< 1 for a well-conditioned basis, and less for others
    double crowding_;    ///< 1, or more for a large direct sum
    bool given_up_ = false;
};

}  // namespace hayate
