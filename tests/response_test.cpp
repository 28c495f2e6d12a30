// The terms' response kernels, and the solvers on them, against differences of what the SCF computes.
#include "backends.hpp"
#include "molecules.hpp"
#include "scf/orbital_rotations.hpp"

namespace hayate::support {
namespace {

KohnShamModel exact_model(const Molecule& molecule, const std::string& method, const std::string& basis = "6-31g") {
    KohnShamModel model = model_of(molecule, method, basis, "30,86", Precision::double_only);
    model.accuracy.convergence = 1e-12;
    return model;
}

KohnShamModel restricted(KohnShamModel model) {
    model.restricted = true;
    return model;
}

KohnShamModel in_solvent(KohnShamModel model, SolventModel kind) {
    model.continuum = {kind, 10};
    return model;
}

Molecule methylene() { return {in_angstrom({{6, {}}, {1, {0.1, 0.99, 0.42}}, {1, {0, -0.98, 0.43}}}).atoms, 0, 3}; }

/// A converged SCF, with the means to turn its orbitals.
struct Converged {
    Converged(const Machine& machine, const KohnShamModel& model)
        : hamiltonian(machine, model, timings),
          state(run_scf(hamiltonian, {model.accuracy.convergence}, report)),
          problem(scf_problem(hamiltonian)),
          cycles(machine, problem, {}, timings, report),
          rotations(cycles, model.spins()) {
        EXPECT_TRUE(state.converged);
    }

    [[nodiscard]] Point point() const {
        std::vector<SharedMatrix> occupied;
        for (int spin = 0; spin < problem.spins.count() && problem.spins.occupied(spin) > 0; ++spin)
            occupied.push_back(
                cycles.machine.distribution.transposed(state.orbitals[spin], problem.spins.occupied(spin)));
        return rotations.spanned_by(std::move(occupied));
    }

    Timings timings;
    CycleReport report;
    Hamiltonian hamiltonian;
    ScfResult state;
    ScfProblem problem;
    Cycles cycles;
    OrbitalRotations rotations;
};

class Response : public OnEachBackend {
protected:
    /// Of the Hessian's product with a direction, as a share of it, against central differences of the gradient.
    double hessian_error(const KohnShamModel& model, std::optional<std::size_t> room = std::nullopt) {
        const Machine on = machine();
        const Converged scf(on, model);
        const RotationSpace& space = scf.rotations.space;
        Point point = scf.point();
        if (room) leave_room(*room);
        const OrbitalHessian hessian = scf.rotations.hessian_at(point, {1e-8});
        Angles direction = scf.rotations.scattered(point);
        hessian.precondition(0, direction);
        direction = space.combination(std::span(&direction, 1), std::vector{1 / space.length(direction)});
        std::vector<Angles> terms = hessian.times(std::span(&direction, 1));

        constexpr double step = 1e-4;
        for (const double angle : {step, -step}) terms.push_back(scf.rotations.moved(point, direction, angle).gradient);
        return space.length(space.combination(terms, std::vector{1.0, -0.5 / step, 0.5 / step})) /
               space.length(terms.front());
    }

    std::vector<Vec3> polarizability(const KohnShamModel& model) {
        const Machine on = machine();
        Converged scf(on, model);
        return support::polarizability(scf.hamiltonian, scf.state);
    }

    /// In a field along an axis, which two far charges make.
    Vec3 dipole_in_field(KohnShamModel model, Vec3 axis, double strength) {
        constexpr double distance = 2000;
        const double charge = strength * distance * distance / 2;
        model.point_charges = std::make_shared<std::vector<PointCharge>>(
            std::vector<PointCharge>{{-distance * axis, charge}, {distance * axis, -charge}});
        const Machine on = machine();
        const Converged scf(on, model);
        return dipole_moment(scf.hamiltonian, scf.state);
    }
};
HAYATE_ON_EACH_BACKEND(Response);

TEST_P(Response, TheHessianIsTheGradientsSlopeForEachKindOfFunctionalAndOfSpins) {
    for (const std::string method : {"hf", "lda_x+lda_c_vwn", "pbe", "cam-b3lyp", "tpss", "m06-2x"}) {
        EXPECT_LT(hessian_error(exact_model(water(), method)), 1e-5) << method;
        EXPECT_LT(hessian_error(exact_model(methylene(), method)), 1e-5) << method;
    }
    for (const std::string method : {"hf", "b3lyp"}) {
        EXPECT_LT(hessian_error(restricted(exact_model(methylene(), method))), 1e-5) << method;
        EXPECT_LT(hessian_error(exact_model({diatomic(1, 1, 1).atoms, 0, 3}, method)), 1e-5) << method;
    }
}

TEST_P(Response, TheHessianIsTheGradientsSlopeWithFitsAndSolvents) {
    for (const Molecule& molecule : {water(), methylene()}) {
        EXPECT_LT(hessian_error(fitted(exact_model(molecule, "b3lyp"), FitChoice::jk)), 1e-5);
        EXPECT_LT(hessian_error(in_solvent(exact_model(molecule, "hf"), SolventModel::iefpcm)), 1e-5);
    }
    EXPECT_LT(hessian_error(restricted(fitted(exact_model(methylene(), "hf"), FitChoice::jk))), 1e-5);
    EXPECT_LT(hessian_error(in_solvent(fitted(exact_model(water(), "pbe"), FitChoice::j), SolventModel::cpcm)), 1e-5);
}

// The rotation (x, -x) of two spins has the image (H x, -H x) / 2, where H is the closed shell's Hessian for triplets.
TEST_P(Response, AClosedShellsTripletsAreOppositeRotationsOfTwoSpins) {
    const Machine on = machine();
    for (const KohnShamModel& model : {exact_model(water(), "svwn5"), exact_model(water(), "tpssh"),
                                       fitted(exact_model(water(), "wb97x", "def2-svp"), FitChoice::jk),
                                       in_solvent(exact_model(water(), "pbe"), SolventModel::cpcm)}) {
        Converged scf(on, model);
        Point point = scf.point();
        const OrbitalHessian triplets = scf.rotations.hessian_at(point, {1e-8, true});
        Angles x = scf.rotations.scattered(point);
        triplets.precondition(0, x);
        const double length = scf.rotations.space.length(x);
        const double curvature = scf.rotations.space.dot(x, triplets.times(std::span(&x, 1)).front()) / length / length;

        const OrbitalRotations two_spins(scf.cycles, model.spins().unrestricted());
        scf.problem.terms.forget();
        std::vector<SharedMatrix> sets;
        for (int spin = 0; spin < 2; ++spin) sets.push_back(point.orbitals.front().clone());
        const Point open = two_spins.at(std::move(sets));
        std::vector<double> angles = x.download();
        for (const double angle : x.download()) angles.push_back(-angle);
        const Angles opposite(backend(), angles);
        constexpr double step = 1e-4;
        const double slope = two_spins.space.dot(opposite, two_spins.moved(open, opposite, step / length).gradient);
        EXPECT_NEAR(slope / length / step / curvature, 1, 1e-5) << model.functional.name();
    }
}

TEST_P(Response, AKernelThatDoesNotFitTheMemoryWaitsOnTheHost) {
    EXPECT_LT(hessian_error(exact_model(methylene(), "tpss"), 6 << 20), 1e-5);
}

// Only exact exchange answers an antisymmetric density, and the fit's error is under a percent of that.
TEST_P(Response, ToAnAntisymmetricDensityIsTheSameFittedAndDirect) {
    const Machine on = machine();
    const KohnShamModel model = in_solvent(exact_model(water(), "b3lyp"), SolventModel::cpcm);
    Converged direct(on, model), fit(on, fitted(model, FitChoice::jk));
    // A block between the occupied orbitals and all others.
    const int n = direct.hamiltonian.basis().size();
    const Matrix& c = fit.state.orbitals.front().slab;
    const Matrix mixing(Buffer(backend(), random_symmetric(n, 0.3, 4)), n, n);
    const Matrix half = backend().product(backend().product(c, mixing.column_range(0, 5)), c.column_range(0, 5).t());
    const std::vector<double> square = half.values().download();
    std::vector<double> trial(square.size());
    for (int i = 0; i < n * n; ++i) trial[i] = square[i] - square[i % n * n + i / n];

    std::vector<std::vector<double>> responses;
    for (Converged* scf : {&direct, &fit}) {
        DensityBatch trials{1};
        trials.matrices.push_back(pack_density(scf->hamiltonian.pairs(), trial, MatrixSymmetry::antisymmetric));
        const Point point = scf->point();
        responses.push_back(dense(scf->cycles.linearise(point.densities, {1e-8})(trials).matrices.front()));
    }
    EXPECT_GT(std::ranges::max(responses.front()), 0.01);
    EXPECT_LT(largest_difference(responses.front(), responses.back()), 1e-4);
}

TEST_P(Response, ThePolarizabilityIsTheDipolesSlopeInAField) {
    const Vec3 axis{0.36, 0.48, 0.8};
    constexpr double field = 5e-4;
    for (const KohnShamModel& model :
         {exact_model(water(), "pbe0"), exact_model(methylene(), "r2scan"), restricted(exact_model(methylene(), "hf")),
          exact_model(diatomic(53, 1, 1.6), "hf", "def2-svp")}) {
        const std::vector<Vec3> tensor = polarizability(model);
        const Vec3 slope = (0.5 / field) * (dipole_in_field(model, axis, field) - dipole_in_field(model, axis, -field));
        for (int row = 0; row < 3; ++row)
            EXPECT_NEAR(dot(tensor[row], axis), slope[row], 2e-3) << model.functional.name();
    }
}

// From PySCF 2.14's whole matrices A and B. The second frequency lies above the first excitation.
TEST_P(Response, ThePolarizabilityFollowsTheFrequencyOfLightInBothSpins) {
    const std::tuple<std::string, double, std::vector<double>> cases[] = {{"hf", 0.1, {1.4403, 6.9124, 4.6639}},
                                                                          {"b3lyp", 0.1, {1.5545, 7.2523, 5.1429}},
                                                                          {"pbe", 0.42, {0.9109, 24.0975, -1.7306}}};
    for (const auto& [method, frequency, diagonal] : cases) {
        for (const bool unrestricted : {false, true}) {
            KohnShamModel model = exact_model(water(), method);
            model.grid = GridChoice("75,302");
            model.unrestricted = unrestricted;
            const Machine on = machine();
            Converged scf(on, model);
            const Polarizability tensor = support::polarizability(scf.hamiltonian, scf.state, frequency);
            EXPECT_LT(largest_difference({tensor[0].x, tensor[1].y, tensor[2].z}, diagonal), 1e-3) << method;
        }
    }
}

// The hole of a linear radical turns freely, and a minimal basis leaves helium no rotation at all.
TEST_P(Response, ThePolarizabilityCopesWithFlatAndWithAbsentRotations) {
    const KohnShamModel hydroxyl = exact_model({diatomic(8, 1, 0.97).atoms, 0, 2}, "hf");
    const Vec3 axis{0, 0, 1};
    EXPECT_NEAR(polarizability(hydroxyl)[2].z,
                (dipole_in_field(hydroxyl, axis, 5e-4).z - dipole_in_field(hydroxyl, axis, -5e-4).z) / 1e-3, 2e-3);
    for (const Vec3 row : polarizability(exact_model({{{2, {}}}}, "pbe", "sto-3g"))) EXPECT_EQ(norm(row), 0);
}

TEST_P(Response, ThePolarizabilityInMixedPrecisionIsThatInDouble) {
    const KohnShamModel exact = exact_model(methylene(), "b3lyp", "def2-svpd");
    KohnShamModel mixed = exact;
    mixed.accuracy = {Precision::mixed, 1e-10, {}, {}};
    const std::vector<Vec3> a = polarizability(exact), b = polarizability(mixed);
    for (int row = 0; row < 3; ++row) EXPECT_LT(norm(a[row] - b[row]), 5e-4);
}

}  // namespace
}  // namespace hayate::support
