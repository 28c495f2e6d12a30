#include "hamiltonian/accuracy.hpp"

#include <algorithm>
#include <cmath>

namespace hayate {
namespace {

/// Each of the four thresholds alone costs about 1e-7 hartree or less at 400 atoms.
constexpr CoulombThresholds usual_for_atoms{1e-11, 1e-5}, usual_for_change{1e-10, 1e-3};
/// The same for nuclei, atoms and changes, so that their errors largely cancel.
constexpr double usual_far_error = 1e-8;
/// This share of the threshold of double precision keeps runs of a hundred atoms within 1e-8 hartree of one another.
constexpr double repeatable = 0.1;
/// It costs 5e-8 hartree in a hundred atoms. What it leaves out is the same in every build, so it is no noise.
constexpr double usual_product_cut = 1e-8;
constexpr double usual_grid_exchange_skip = 1e-9;
/// It is noise in the orbital gradient, of which the SCF at a displaced geometry leaves as little.
constexpr double usual_surface_residual = 1e-7;
constexpr double usual_convergence = 1e-8;

/// What a direct sum skips grows with the square of the number of atoms. Over this many, its thresholds make up for it.
constexpr double few_atoms = 500;

/// Errors in the Fock matrix grow by 1 / eigenvalue in the orthonormal basis. Under this one, all thresholds follow.
constexpr double well_conditioned = 1e-4;

/// The tightenings under which the grid, and then everything, is done in double precision.
constexpr double grid_in_double = 0.1, all_in_double = 0.01;

}  // namespace

// The energy's error is of the second order in what is dropped, and under 1e-9 hartree an atom in water and in
// proteins. Rounding a block to 11 bits costs a fifth as much as dropping one that is a thousand times smaller.
Truncation block_truncation(const AccuracyRequest& request) {
    constexpr double usual_truncation = 3e-6, tight_convergence = 1e-10;
    const double cut = usual_truncation * std::min(1.0, std::sqrt(request.convergence / tight_convergence));
    return {cut, request.precision == Precision::mixed ? rounding_per_cut * cut : 0};
}

Accuracy::Accuracy(const AccuracyRequest& request, double least_overlap, int direct_atoms)
    : request_(request),
      tightening_(std::min(1.0, least_overlap / well_conditioned)),
      crowding_(std::pow(std::max(1.0, direct_atoms / few_atoms), 2)) {
    derive();
}

bool Accuracy::tighten() {
    if (tightening_ < all_in_double) return false;
    tightening_ /= 30;
    derive();
    return true;
}

bool Accuracy::use_double() {
    if (change.double_above == 0 && grid == Precision::double_only) return false;
    request_.precision = Precision::double_only;
    request_.coulomb_double.reset();
    derive();
    given_up_ = true;
    return true;
}

GridChoice Accuracy::applied_to(GridChoice choice) const {
    choice.shell_cut *= tightening_;
    return choice;
}

// A skipped term's errors largely cancel, so they leave a curvature within about ten times the threshold.
CoulombThresholds Accuracy::response(double error) const {
    constexpr double error_of_change = 1e-8, loosest_skip = 1e-6;
    const double looseness = std::max(1.0, error / error_of_change);
    return {std::min(looseness * change.skip, std::max(change.skip, loosest_skip)), looseness * change.double_above,
            change.far_error};
}

Precision Accuracy::whole_grid_exchange() const {
    return request_.convergence < usual_convergence ? Precision::double_only : tensor();
}

void Accuracy::derive() {
    const bool mixed = request_.precision == Precision::mixed;
    // What is skipped is noise in the orbital gradient, which must fall under the square root of the convergence.
    const double strictness = std::min(1.0, std::sqrt(request_.convergence / usual_convergence));
    const double skip = tightening_ * strictness;
    const double double_above = mixed && tightening_ >= all_in_double ? tightening_ : 0;
    change = {request_.coulomb_skip.value_or(skip / crowding_ * usual_for_change.skip),
              request_.coulomb_double.value_or(double_above * usual_for_change.double_above), skip * usual_far_error};
    atoms = {std::min(change.skip, skip / crowding_ * usual_for_atoms.skip),
             std::min(change.double_above, double_above * usual_for_atoms.double_above), change.far_error};
    const double for_gradient = 10 / tightening_;  // an atom's force has far fewer terms than the energy
    exchange_gradient = {std::min(for_gradient * atoms.skip, request_.coulomb_skip.value_or(1)),
                         std::min(for_gradient * atoms.double_above, request_.coulomb_double.value_or(1)), 0};
    later_change = change;
    if (!request_.coulomb_double) later_change.double_above *= repeatable;
    product_cut = usual_product_cut * strictness * std::min(1.0, tightening_ / all_in_double);
    // What it skips is still multiplied by the functions' values, in which a nearly dependent combination is small.
    grid_exchange_skip = usual_grid_exchange_skip * strictness * std::sqrt(tightening_);
    surface_residual = usual_surface_residual * std::max(skip, 1e-4);
    grid = mixed && tightening_ >= (request_.fast ? all_in_double : grid_in_double) ? Precision::mixed
                                                                                    : Precision::double_only;
}

}  // namespace hayate
