#include "environment/reaction_field.hpp"

namespace hayate {
namespace {

/// Errors of the potential are smooth, and act on a whole patch of points alike.
constexpr double patch_charge = 0.1;

bool has_multipoles(const Cavity& cavity, CoulombChoice choice) {
    return choice == CoulombChoice::fmm ||
           (choice == CoulombChoice::automatic && SiteTree::multipoles_pay(cavity.total_points()));
}

}  // namespace

ReactionField::ReactionField(const Electrons& electrons, const Communicator& ranks, const Cavity& cavity,
                             const Continuum& continuum, Precision precision, double far_error)
    : backend_(electrons.pairs.backend()),
      share_(electrons.pairs.share()),
      cavity_(cavity),
      engine_(electrons, sites_of(cavity, patch_charge), far_error),
      equations_(electrons.pairs.division(), ranks, electrons.contraction, cavity, continuum, precision,
                 has_multipoles(cavity, electrons.choice) ? far_error : 0),
      density_(DensityMatrix::zeros(electrons.pairs.layout())),
      matrix_(OperatorMatrix::zeros(electrons.pairs.layout())),
      potentials_(Buffer<double>::zeros(backend_, cavity.points().size())),
      charges_(potentials_.clone()) {
    backend_.add(-1, engine_.nuclear_potentials(0), potentials_);
}

void ReactionField::move_to(DensityMatrix density, CoulombThresholds thresholds) {
    backend_.add(-1, engine_.potentials(density - density_, 0, thresholds), potentials_);
    density_ = std::move(density);
}

double ReactionField::respond(CoulombThresholds thresholds, double tolerance, double share_of_change) {
    SurfaceEquations::Response response = equations_.solve(potentials_, tolerance, share_of_change);
    matrix_.add(-1, engine_.matrix(backend_.difference(response.charges, charges_), thresholds));
    charges_ = std::move(response.charges);
    return response.energy;
}

// The electrons' potential and their energy among the charges each have a minus sign.
OperatorMatrix ReactionField::response_to(const DensityMatrix& change, CoulombThresholds thresholds, double tolerance) {
    return engine_.matrix(equations_.charges_for(engine_.potentials(change, 0, thresholds), tolerance), thresholds);
}

Buffer<double> ReactionField::felt_charges() const {
    Buffer<double> felt = Buffer<double>::zeros(backend_, charges_.size());
    backend_.add(-1, charges_, felt);
    return felt;
}

void ReactionField::add_gradient(CoulombThresholds thresholds, std::span<Vec3> gradient) {
    equations_.add_gradient(gradient);

    engine_.add_gradient(felt_charges(), density_, thresholds, gradient);
    engine_.add_nuclear_gradient(charges_, gradient);

    // Each point moves with its atom.
    Buffer<double> slopes = engine_.potentials(density_, 1, thresholds);
    backend_.add(1, engine_.nuclear_potentials(1), slopes);
    const SitePotentials of_molecule(slopes, 1);
    const std::vector<double> charges = charges_.download();
    for (int i = 0; i < std::ssize(charges); ++i) {
        if (share_.holds(i)) gradient[cavity_.points()[i].atom] -= charges[i] * of_molecule.slope(i);
    }
}

}  // namespace hayate
