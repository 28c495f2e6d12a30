// The terms' derivatives at fixed densities against differences of their matrices and gradients, and whole Hessians
// against differences of converged gradients.
#include "backends.hpp"
#include "core/components.hpp"
#include "derivatives/skeleton.hpp"
#include "molecules.hpp"
#include "properties/nuclear_hessian.hpp"
#include "properties/polarizability_slopes.hpp"

namespace hayate::support {
namespace {

KohnShamModel tight_model(const Molecule& molecule, const std::string& method, const std::string& basis = "6-31g",
                          Precision precision = Precision::double_only) {
    KohnShamModel model = model_of(molecule, method, basis, "30,86", precision);
    model.accuracy.convergence = precision == Precision::mixed ? 1e-10 : 1e-13;
    return model;
}

Molecule crooked_hydroperoxyl() {
    return {in_angstrom({{8, {0.02, 0.01, -0.03}}, {8, {0.2, 0.1, 1.3}}, {1, {0.9, -0.3, -0.3}}}).atoms, 0, 2};
}

/// A direction in which all atoms move.
std::vector<double> seeded_motion(const Molecule& molecule) {
    std::vector<double> motion(3 * molecule.atoms.size());
    std::mt19937 random(motion.size());
    for (double& x : motion) x = std::uniform_real_distribution(-1.0, 1.0)(random);
    return motion;
}

/// Of some numbers along that direction, to the fourth order in the step.
std::vector<double> slopes_along(const KohnShamModel& model, double step,
                                 const std::function<std::vector<double>(const KohnShamModel&)>& numbers) {
    const std::vector<double> motion = seeded_motion(model.molecule);
    std::vector<double> sums;
    for (const auto& [steps, weight] : {std::pair{1, 8}, {-1, -8}, {2, -1}, {-2, 1}}) {
        std::vector<Vec3> positions = model.molecule.positions();
        for (std::size_t i = 0; i < motion.size(); ++i) components(positions)[i] += steps * step * motion[i];
        const std::vector<double> found = numbers(model.at(positions));
        sums.resize(found.size());
        for (std::size_t i = 0; i < found.size(); ++i) sums[i] += weight * found[i] / (12 * step);
    }
    return sums;
}

void append(std::span<const double> more, std::vector<double>& numbers) {
    numbers.insert(numbers.end(), more.begin(), more.end());
}

void add_multiple(double factor, std::span<const double> numbers, std::vector<double>& sums) {
    sums.resize(numbers.size());
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * numbers[i];
}

std::vector<int> all_atoms(const Molecule& molecule) {
    std::vector<int> atoms(molecule.atoms.size());
    std::iota(atoms.begin(), atoms.end(), 0);
    return atoms;
}

class AnalyticHessian : public OnEachBackend {
protected:
    /// Of the overlap's, the Fock matrices' and the gradient's slopes together. The densities are seeded squares.
    double skeleton_error(const KohnShamModel& model, const KohnShamModel& exact, int spins) {
        const Machine on = machine();
        Timings timings;
        const auto seeded = [&](const Hamiltonian& hamiltonian, int count, int seed) {
            const int n = hamiltonian.basis().size();
            std::vector<DensityMatrix> densities;
            for (int spin = 0; spin < count; ++spin) {
                const Matrix root(Buffer(backend(), random_symmetric(n, 1.5 / n, seed + spin)), n, n);
                densities.push_back(pack_density(hamiltonian.pairs().layout(), backend().product(root, root)));
            }
            return densities;
        };
        const std::vector<double> differences = slopes_along(exact, 2e-4, [&](const KohnShamModel& moved) {
            Hamiltonian hamiltonian(on, moved, timings);
            const std::vector<DensityMatrix> densities = seeded(hamiltonian, spins, 1);
            std::vector<double> numbers = dense(hamiltonian.whole(OneElectronOperator::overlap));
            for (const OperatorMatrix& fock : hamiltonian.terms().build(densities, timings).matrices)
                append(dense(fock), numbers);
            const std::vector<Vec3> gradient =
                energy_gradient(hamiltonian, densities, std::move(seeded(hamiltonian, 1, 9).front()), timings);
            append(components(gradient), numbers);
            return numbers;
        });

        const Hamiltonian hamiltonian(on, model, timings);
        const std::vector<DensityMatrix> densities = seeded(hamiltonian, spins, 1),
                                         weighted = seeded(hamiltonian, 1, 9);
        Skeleton skeleton(hamiltonian, densities, weighted.front(), timings);
        const std::vector<double> motion = seeded_motion(model.molecule);
        const std::vector<int> atoms = all_atoms(model.molecule);
        std::vector<double> slopes;
        for (const std::span<const int> some : {std::span(atoms).first(1), std::span(atoms).subspan(1)}) {
            const Displacements moved = skeleton.displace(some);
            for (int i = 0; i < moved.size(); ++i) {
                std::vector<double> numbers = dense(moved.overlaps[i]);
                for (const OperatorMatrix& fock : moved.focks[i]) append(dense(fock), numbers);
                append(components(moved.rows[i]), numbers);
                add_multiple(motion[moved.coordinate(i)], numbers, slopes);
            }
        }
        return largest_difference(slopes, differences);
    }
    double skeleton_error(const KohnShamModel& model, int spins = 1) { return skeleton_error(model, model, spins); }

    /// The slopes of the gradient and of the dipole along the seeded direction, from the rows of some atoms.
    std::vector<double> analytic_slopes(const KohnShamModel& model, const std::vector<int>& missing) {
        const Machine on = machine();
        Timings timings;
        Hamiltonian hamiltonian(on, model, timings);
        const ScfResult state = run_scf(hamiltonian, {model.accuracy.convergence});
        const std::vector<double> motion = seeded_motion(model.molecule);
        std::vector<double> slopes;
        const auto add = [&](std::span<const HessianRow> rows) {
            for (auto [coordinate, numbers, dipole] : rows) {
                append(std::array{dipole.x, dipole.y, dipole.z}, numbers);
                add_multiple(motion[coordinate], numbers, slopes);
            }
        };
        EXPECT_EQ(nuclear_hessian(hamiltonian, state, {all_atoms(model.molecule), missing, {}, add}, {}, timings),
                  HessianEnd::done);
        return slopes;
    }

    std::vector<double> slopes_of_state(const KohnShamModel& model,
                                        const std::function<std::vector<double>(Hamiltonian&, const ScfResult&)>& of) {
        const Machine on = machine();
        return slopes_along(model, 2e-3, [&](const KohnShamModel& moved) {
            Timings timings;
            Hamiltonian hamiltonian(on, moved, timings);
            const ScfResult state = run_scf(hamiltonian, {.convergence = 1e-12, .gradient_limit = 1e-9});
            EXPECT_TRUE(state.converged);
            return of(hamiltonian, state);
        });
    }

    std::vector<double> slopes_by_differences(const KohnShamModel& model) {
        return slopes_of_state(model, [](Hamiltonian& hamiltonian, const ScfResult& state) {
            Timings timings;
            std::vector<Vec3> vectors = energy_gradient(hamiltonian, state, timings);
            vectors.push_back(dipole_moment(hamiltonian, state));
            return std::vector(components(vectors).begin(), components(vectors).end());
        });
    }

    double hessian_error(const KohnShamModel& model) {
        return largest_difference(analytic_slopes(model, all_atoms(model.molecule)), slopes_by_differences(model));
    }
};
HAYATE_ON_EACH_BACKEND(AnalyticHessian);

/// Four hydrogen atoms with an s shell each, and with one more shell that has its own exponents.
KohnShamModel four_atoms(const std::string& method, std::array<int, 4> l, std::mt19937& random) {
    std::uniform_real_distribution<double> place(-0.7, 0.7), exponent(0.5, 1.6);
    Molecule molecule;
    for (int i = 0; i < 4; ++i)
        molecule.atoms.push_back({i + 1, 1.6 * along_axis(i) + Vec3{place(random), place(random), place(random)}});
    KohnShamModel model = tight_model(molecule, method);
    const bool spherical = random() % 2 == 0;
    for (int i = 0; i < 4; ++i) {
        model.basis_set.shells[i + 1] = {{0, true, {4.0, 0.8}, {0.5, 0.6}},
                                         {0, true, {0.2}, {1}},
                                         {l[i], spherical, {2 + exponent(random), exponent(random)}, {0.4, 0.7}}};
    }
    return model;
}

TEST_P(AnalyticHessian, TheSkeletonOfHartreeFockForEveryClassOfShells) {
    std::mt19937 random(21);
    for (const std::array<int, 4> l : {std::array{0, 0, 1, 1}, {2, 2, 1, 1}, {3, 3, 2, 1}}) {
        const KohnShamModel exact = four_atoms("hf", l, random);
        EXPECT_LT(skeleton_error(exact), 2e-6) << l[0];
        KohnShamModel single = exact;
        single.accuracy = {Precision::mixed, 1e-10, {}, 1.0};
        EXPECT_LT(skeleton_error(single, exact, 2), 1e-5) << l[0];
    }
}

TEST_P(AnalyticHessian, TheSkeletonOfEachKindOfFunctionalWithTheGridsWeights) {
    std::mt19937 random(22);
    for (const std::string method : {"svwn5", "pbe", "cam-b3lyp", "tpss"}) {
        for (const int spins : {1, 2})
            EXPECT_LT(skeleton_error(four_atoms(method, {3, 2, 1, 1}, random), spins), 2e-6) << method << spins;
    }
}

// The molecules are so far apart that the weights' steps have their capped widths.
TEST_P(AnalyticHessian, TheSkeletonWithMultipolesAndDistantAtoms) {
    KohnShamModel model = tight_model(waters(3, 6.5), "pbe", "sto-3g");
    model.coulomb = CoulombChoice::fmm;
    model.molecule.atoms.push_back({2, {1, 2, 45}});
    model.basis_set = basis_for(model.molecule, "sto-3g");
    EXPECT_LT(skeleton_error(model), 5e-6);
}

TEST_P(AnalyticHessian, HasTheDerivativesOfAFittedCoulombTerm) {
    KohnShamModel model = fitted(tight_model(waters(2, 5), "pbe", "def2-svp"), FitChoice::j);
    EXPECT_LT(skeleton_error(model, 2), 5e-6);
    model = fitted(tight_model(waters(3, 14), "hf", "sto-3g"), FitChoice::j);
    model.coulomb = CoulombChoice::fmm;
    EXPECT_LT(skeleton_error(model), 5e-6);
    EXPECT_LT(hessian_error(fitted(tight_model(crooked_hydroperoxyl(), "b3lyp"), FitChoice::j)), 1e-5);
    const KohnShamModel exact = fitted(tight_model(water(), "pbe", "def2-tzvp"), FitChoice::jk);
    KohnShamModel mixed = exact;
    mixed.accuracy = {Precision::mixed, 1e-10, {}, {}};
    EXPECT_LT(largest_difference(analytic_slopes(mixed, all_atoms(water())), slopes_by_differences(exact)), 1e-5);
}

TEST_P(AnalyticHessian, IsTheSlopeOfTheGradientAndOfTheDipoleInBothSpins) {
    for (const std::string method : {"hf", "b3lyp", "r2scan"}) {
        EXPECT_LT(hessian_error(tight_model(water(), method, "6-31g*")), 1e-5) << method;
        EXPECT_LT(hessian_error(tight_model(crooked_hydroperoxyl(), method)), 1e-5) << method;
    }
    EXPECT_LT(hessian_error(tight_model({diatomic(1, 1, 1.1).atoms, 1, 2}, "pbe0")), 1e-5);
}

TEST_P(AnalyticHessian, HasCorePotentialsDispersionAndSurroundings) {
    EXPECT_LT(hessian_error(tight_model(diatomic(53, 1, 1.6), "hf", "def2-svp")), 1e-5);
    EXPECT_LT(hessian_error(tight_model(water(), "wb97x-v")), 1e-5);
    KohnShamModel solvated = tight_model(water_cation(), "pbe");
    solvated.dispersion = Dispersion(solvated.functional, DispersionChoice::d4);
    solvated.continuum = {SolventModel::iefpcm, 10};
    EXPECT_LT(hessian_error(solvated), 1e-5);
    KohnShamModel embedded = tight_model(water(), "hf");
    embedded.point_charges =
        std::make_shared<std::vector<PointCharge>>(std::vector<PointCharge>{{{3, 1, 0}, -0.6}, {{0, 4, 1}, 0.4}});
    EXPECT_LT(hessian_error(embedded), 1e-5);
}

TEST_P(AnalyticHessian, IsTheSameInMixedPrecisionInLittleMemoryAndFromTwoRuns) {
    const Molecule molecule = waters(2, 5);
    const std::vector<double> exact = slopes_by_differences(tight_model(molecule, "pbe0"));
    const KohnShamModel mixed = tight_model(molecule, "pbe0", "6-31g", Precision::mixed);
    std::vector<double> in_parts = analytic_slopes(mixed, {0, 1});
    add_multiple(1, analytic_slopes(mixed, {2, 3, 4, 5}), in_parts);
    EXPECT_LT(largest_difference(in_parts, exact), 3e-5);
    leave_room(24 << 20);
    EXPECT_LT(largest_difference(analytic_slopes(mixed, all_atoms(molecule)), exact), 3e-5);
}

// Long-range exchange and a small gap are the hardest on the stand-ins' grids.
TEST_P(AnalyticHessian, DoesNotShowItsRoughKernel) {
    for (KohnShamModel model : {tight_model(water(), "wb97x", "def2-svp"), tight_model(water(), "m06-2x", "def2-svp"),
                                tight_model(diatomic(3, 1, 3.2), "hf", "cc-pvtz")}) {
        model.accuracy.precision = Precision::mixed;
        model.rough_exchange_from = 0;
        ASSERT_TRUE(model.gains_by_rough_exchange());
        const std::vector<int> atoms = all_atoms(model.molecule);
        std::vector<double> fine = analytic_slopes(model, {0});  // as after a restart, which takes no rough kernel
        add_multiple(1, analytic_slopes(model, {atoms.begin() + 1, atoms.end()}), fine);
        EXPECT_LT(largest_difference(analytic_slopes(model, atoms), fine), 1e-5) << model.functional.name();
    }
}

TEST_P(AnalyticHessian, ThePolarizabilitysSlopesAreItsDifferences) {
    KohnShamModel solvated = tight_model(water(), "tpss");
    solvated.continuum = {SolventModel::cpcm, 10};
    KohnShamModel restricted = tight_model(water_cation(), "hf");
    restricted.restricted = true;
    for (KohnShamModel model : {tight_model(water(), "b3lyp", "def2-svpd"), tight_model(crooked_hydroperoxyl(), "hf"),
                                solvated, restricted}) {
        const std::vector<double> differences =
            slopes_of_state(model, [](Hamiltonian& hamiltonian, const ScfResult& state) {
                const Polarizability tensor = polarizability(hamiltonian, state);
                return std::vector(components(tensor).begin(), components(tensor).end());
            });
        model.accuracy = {Precision::mixed, 1e-10, {}, {}};
        const Machine on = machine();
        Timings timings;
        Hamiltonian hamiltonian(on, model, timings);
        const ScfResult state = run_scf(hamiltonian, {1e-10});
        const std::vector<Polarizability> tensors = polarizability_slopes(hamiltonian, state, {}, timings).value();
        std::vector<double> slopes;
        for (auto tensor = tensors.begin(); const double step : seeded_motion(model.molecule))
            add_multiple(step, components(*tensor++), slopes);
        EXPECT_LT(largest_difference(slopes, differences), 3e-3 * largest_difference(differences, std::vector(9, 0.0)))
            << model.functional.name();
    }
}

}  // namespace
}  // namespace hayate::support
