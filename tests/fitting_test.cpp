#include "backends.hpp"
#include "core/components.hpp"
#include "core/lapack.hpp"
#include "fit_system.hpp"
#include "integrals/fitting/density_factor.hpp"
#include "reference_integrals.hpp"

namespace hayate::support {
namespace {

class Fits : public OnEachBackend {};
HAYATE_ON_EACH_BACKEND(Fits);

/// (ab|c) with c's functions fastest, by the slow reference.
std::vector<double> slow_three_centre(const PlacedShell& a, const PlacedShell& b, const PlacedShell& c, double omega) {
    static const NormalisedShell one{0, false, 0, {{0, std::sqrt(4 * pi)}}};
    const PlacedShell unit{{}, &one, 0};
    return repulsion(a, b.shell != nullptr ? b : unit, c, unit, omega);
}

TEST_P(Fits, IntegralsOfEveryClassMatchTheSlowReference) {
    std::mt19937 random(21);
    for (int l = 0; l <= max_auxiliary_l; ++l) {
        for (int total = 0; total <= max_pair_l; ++total) {
            SCOPED_TRACE(::testing::PrintToString(std::pair(total, l)));
            const int first = total / 2 + (total < 6 && l % 2 == 0 && total > 1 ? 1 : 0);
            const Basis basis = four_shells({first, total - first, 0, 0}, (l + total) % 3 > 0, 0, random);
            const Basis fitting({{{1, {0.3, -0.4, l % 2 == 0 ? 0.5 : 7.0}}}}, {"", {{1, {{l, true, {1.3}, {1}}}}}});
            const ExactExchange form = total % 2 == 0 ? coulomb_form : ExactExchange{0, 1, 0.7};
            const PairList pairs(backend(), basis, {});
            const AuxiliaryBasis auxiliary(backend(), fitting, {});
            const ThreeCentre integrals(auxiliary, pairs, 0);
            const int rows = auxiliary.size();
            const std::vector<double> found =
                integrals.integrals(form, {0, rows}, integrals.whole(), rows).values().download();

            const std::vector<PlacedShell> shells = shells_of(basis);
            const PlacedShell own = shells_of(fitting).front();
            const double length = std::sqrt(slow_three_centre(own, {}, own, INFINITY).front());
            std::vector<double> expected =
                slow_three_centre(shells[1], shells[0], own, form.full > 0 ? INFINITY : form.omega);
            for (double& integral : expected) integral /= length;
            std::vector<double> ours;
            for (auto column = found.begin(); const auto [mu, nu] : integrals.columns()) {
                if (mu >= basis.first_function(1) && mu < basis.first_function(2) && nu < basis.first_function(1))
                    ours.insert(ours.end(), column, column + rows);
                column += rows;
            }
            EXPECT_LT(largest_difference(ours, expected), 1e-12);
        }
    }
}

// Two s Gaussians multiply to one between them.
TEST_P(Fits, AreExactWhereTheAuxiliaryFunctionsSpanTheProducts) {
    const Molecule molecule{{{1, {0, 0, 0}}, {2, {0.3, 0.6, 1.5}}, {3, {0.2, 0.4, 1.0}}}};
    const auto s = [](double exponent) { return Shell{0, true, {exponent}, {1}}; };
    const BasisSet orbital{"", {{1, {s(0.5)}}, {2, {s(1)}}, {3, {s(400)}}}};
    const BasisSet auxiliary{"", {{1, {s(1)}}, {2, {s(2)}}, {3, {s(1.5)}}}};
    const std::vector<double> values{0.7, 0.3, 0, 0.3, 0.4, 0, 0, 0, 0};  // the third atom only holds the product
    const Machine here = machine();
    for (const ExactExchange form :
         {ExactExchange(), coulomb_form, {0.2, 0.6, 0.4}, {0.25, -0.25, 0.11}, {0, 1, 0.4}}) {
        FitSystem system(here, molecule, orbital, auxiliary, form);
        const DensityMatrix density = pack_density(system.pairs, values);
        QuartetCount coulombs;
        QuartetCount exchanges;
        const OperatorMatrix exact = form.any() ? std::move(ExchangeEngine(system.pairs, Basis(molecule, orbital))
                                                                .matrices({&density, 1}, form, {0, 0}, exchanges)
                                                                .front())
                                                : system.engine.coulomb_matrix(density, {0, 0}, coulombs);
        EXPECT_NEAR(system.build(density).energy, (form.any() ? -0.25 : 0.5) * backend().dot(density, exact), 1e-10);
    }
}

/// Σ (P|μν) V⁻¹ (Q|λσ) over all four functions, by plain loops on the host.
class DenseFit {
public:
    DenseFit(const PairList& pairs, const Basis& fitting)
        : n_(pairs.layout().functions()), size_(fitting.size()), tensor_(size_ * n_ * n_) {
        const AuxiliaryBasis auxiliary(pairs.backend(), fitting, {});
        const auto all = [&](const ThreeCentre& of) {
            return of.integrals(coulomb_form, {0, int(size_)}, of.whole(), int(size_)).values().download();
        };
        const ThreeCentre integrals(auxiliary, pairs, 0);
        std::vector<double> metric = all(ThreeCentre(auxiliary)), columns = all(integrals);
        EXPECT_TRUE(factorise(metric, int(size_)));
        solve_triangular('N', metric, int(size_), columns);
        for (auto column = columns.begin(); const auto [mu, nu] : integrals.columns()) {
            for (const std::size_t pair : {mu * n_ + nu, nu * n_ + mu})
                std::copy_n(column, size_, &tensor_[pair * size_]);
            column += std::ptrdiff_t(size_);
        }
    }

    [[nodiscard]] std::vector<double> matrix(const std::vector<double>& density, bool exchange) const {
        std::vector<double> sums(n_ * n_);
        for (std::size_t to = 0; to < sums.size(); ++to) {
            for (std::size_t from = 0; from < sums.size(); ++from) {
                const double* bra = &tensor_[size_ * (exchange ? to / n_ * n_ + from / n_ : to)];
                const double* ket = &tensor_[size_ * (exchange ? to % n_ * n_ + from % n_ : from)];
                sums[to] += (exchange ? -0.5 : 1) * density[from] * std::inner_product(bra, bra + size_, ket, 0.0);
            }
        }
        return sums;
    }

private:
    std::size_t n_, size_;
    std::vector<double> tensor_;
};

// The basis has general contractions, and the auxiliary one contracted shells. The J engine has integrals of its own.
TEST_P(Fits, MatricesMatchDenseAlgebraInBothPrecisions) {
    const BasisSet orbital = basis_for(water(), "cc-pvdz"),
                   auxiliary = load_auxiliary_basis("def2-universal-jfit", {1, 8});
    const std::vector<double> values = random_density(24, 5, 22);
    const Machine here = machine();
    for (const ExactExchange form : {ExactExchange(), coulomb_form}) {
        for (const auto& [precision, tolerance] : {std::pair(Precision::double_only, 1e-8), {Precision::mixed, 2e-7}}) {
            const FitSystem system(here, water(), orbital, auxiliary, form, precision);
            const DenseFit slow(system.pairs, Basis(water(), auxiliary));
            EXPECT_LT(largest_difference(system.build(pack_density(system.pairs, values)).matrix,
                                         slow.matrix(values, form.any())),
                      tolerance);
        }
    }
}

TEST_P(Fits, ADensitysFactorHasItsRankAndANegativeDensityIsRefused) {
    const PairList pairs(backend(), Basis(water(), basis_for(water(), "cc-pvdz")), {}, CoulombChoice::direct,
                         KeptBlocks::all);
    for (const int rank : {0, 1, 7, 24}) {
        const std::vector<double> values = random_density(24, rank, rank);
        const Matrix factor = density_factor(pack_density(pairs, values));
        ASSERT_EQ(factor.columns(), rank);
        if (rank == 0) continue;
        EXPECT_LT(largest_difference(backend().product(factor, factor.t()).values().download(), values), 1e-12);
    }
    EXPECT_THROW(std::ignore = density_factor(pack_density(pairs, random_symmetric(24, 1, 1))), MachineError);
}

TEST_P(Fits, ATensorThatDoesNotFitGivesTheSameMatrixAndGradient) {
    const Molecule molecule = waters(3, 5.5);
    const BasisSet orbital = basis_for(molecule, "def2-svp"),
                   auxiliary = load_auxiliary_basis("def2-universal-jkfit", {1, 8});
    const Machine here = machine();
    const auto run = [&](std::size_t room, bool kept) {
        const FitSystem system(here, molecule, orbital, auxiliary, coulomb_form, Precision::mixed);
        const DensityMatrix density = pack_density(system.pairs, random_density(72, 15, 23));
        if (room > 0) leave_room(room);
        std::vector<double> found = system.build(density).matrix;
        EXPECT_EQ(static_cast<const FittedExchangeTerm&>(*system.term).kept_share() == 1, kept);
        std::vector<Vec3> gradient(molecule.atoms.size());
        system.term->release();
        system.term->add_gradient({&density, 1}, gradient);
        std::ranges::copy(components(gradient), std::back_inserter(found));
        return found;
    };
    const std::vector<double> ample = run(0, true);
    EXPECT_LT(largest_difference(run(1'400'000, false), ample), 1e-8);
}

TEST_P(Fits, ASingularMetricGivesTheEnergyOfItsIndependentFunctions) {
    KohnShamModel model = fitted(model_of(water(), "hf", "def2-svp", "fine"), FitChoice::jk);
    const double expected = solve(machine(), model).energy;
    std::vector<Shell>& oxygen = model.fit->auxiliary.shells.at(8);
    const std::vector<Shell> once = oxygen;
    // Twins add nothing. Near twins add their derivatives, but too faintly to count.
    for (const double stretch : {1.0, 1 + 1e-9}) {
        oxygen = once;
        for (const Shell& shell : once) oxygen.emplace_back(shell).exponents.back() *= stretch;
        const Solution found = solve(machine(), model);
        EXPECT_TRUE(found.converged);
        EXPECT_NEAR(found.energy, expected, 1e-7);
    }
}

TEST_P(Fits, MultipolesGiveTheDirectSumsEnergyAndGradient) {
    for (const auto& [method, choice] : {std::pair("pbe", FitChoice::j), {"hf", FitChoice::jk}}) {
        KohnShamModel model = fitted(model_of(waters(5, 9), method, "6-31g", "20,50"), choice);
        const auto numbers = [&](CoulombChoice sums) {
            model.coulomb = sums;
            Timings timings;
            const Machine here = machine();
            Hamiltonian hamiltonian(here, model, timings);
            EXPECT_EQ(hamiltonian.far_field().levels > 0, sums == CoulombChoice::fmm);
            const ScfResult state = run_scf(hamiltonian, {1e-10});
            std::vector<Vec3> gradient = energy_gradient(hamiltonian, state, timings);
            gradient.push_back({state.energy, 0, 0});
            return std::vector(components(gradient).begin(), components(gradient).end());
        };
        EXPECT_LT(largest_difference(numbers(CoulombChoice::fmm), numbers(CoulombChoice::direct)), 3e-7);
    }
}

TEST_P(Fits, WholeEnergiesAreNearTheExactOnesInMixedPrecisionAsInDouble) {
    const Molecule molecule = diatomic(17, 1, 1.3);
    for (const auto& [method, choice] : {std::pair("pbe", FitChoice::j),
                                         {"hf", FitChoice::jk},
                                         {"cam-b3lyp", FitChoice::jk},
                                         {"hyb_gga_xc_lc_wpbe", FitChoice::jk}}) {
        SCOPED_TRACE(method);
        const KohnShamModel model = model_of(molecule, method, "def2-svp", "40,110");
        KohnShamModel in_double = fitted(model, choice);
        in_double.accuracy.precision = Precision::double_only;
        const double found = solve(machine(), fitted(model, choice)).energy, exact = solve(machine(), model).energy;
        EXPECT_NEAR(found, solve(machine(), in_double).energy, 5e-8);
        EXPECT_NEAR(found, exact, 5e-4);
        EXPECT_GT(std::abs(found - exact), 1e-6);
        if (choice == FitChoice::j) {
            EXPECT_LT(found, exact);  // the fit is variational
        }
    }
}

}  // namespace
}  // namespace hayate::support
