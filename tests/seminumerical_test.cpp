#include <deque>
#include <numbers>

#include "backends.hpp"
#include "integrals/exchange/exchange_engine.hpp"
#include "molecules.hpp"
#include "seminumerical/grid_exchange.hpp"
#include "slope.hpp"

namespace hayate::support {
namespace {

constexpr ExactExchange plain_exchange{1, 0, 0}, separated_exchange{0.2, 0.5, 0.4};

/// Two atoms with a contracted shell of each l.
Basis shells_up_to_g(const Molecule& molecule, bool spherical) {
    BasisSet set;
    for (const int element : molecule.elements()) {
        for (int l = 0; l <= max_shell_l; ++l)
            set.shells[element].push_back({l, spherical, {1.5 + 0.1 * l, 0.5 + 0.1 * element}, {0.6, 0.5}});
    }
    return {molecule, set};
}

const Molecule tilted_pair{{{1, {0.1, -0.2, 0.3}}, {2, {1.1, 0.7, -0.6}}}};

/// Of unit norm.
DensityMatrix seeded_density(const PairList& pairs, MatrixSymmetry symmetry, unsigned seed) {
    const std::size_t n = pairs.layout().functions();
    std::vector<double> matrix = random_symmetric(n, std::numbers::sqrt3 / double(n), seed);
    for (std::size_t i = 0; symmetry == MatrixSymmetry::antisymmetric && i < n; ++i) matrix[i * n + i] = 0;
    return pack_density(pairs, matrix, symmetry);
}

KohnShamModel seminumerical(KohnShamModel model, const std::string& grid = "coarse") {
    model.exchange_grid = GridChoice(grid);
    return model;
}

class Seminumerical : public OnEachBackend {
protected:
    /// A symmetric and an antisymmetric density, and what gives their matrices.
    struct System {
        System(Backend& backend, Basis functions, KeptBlocks kept = KeptBlocks::all)
            : basis(std::move(functions)),
              pairs(backend, basis, {}, CoulombChoice::direct, kept),
              tiles(pairs.layout(), basis, 1e-12) {
            densities.push_back(seeded_density(pairs, MatrixSymmetry::symmetric, 1));
            densities.push_back(seeded_density(pairs, MatrixSymmetry::antisymmetric, 2));
        }

        [[nodiscard]] GridExchange on(const std::string& grid) {
            return {tiles, pairs.layout(), grids.emplace_back(pairs.backend(), basis, GridChoice(grid), SingleRank())};
        }
        [[nodiscard]] std::vector<double> numbers(const GridExchange& exchange, const GridExchange::Request& request) {
            return joined(exchange.matrices(densities, request, flops = {}));
        }
        [[nodiscard]] std::vector<double> analytic(ExactExchange form) const {
            QuartetCount count;
            return joined(ExchangeEngine(pairs, basis).matrices(densities, form, {1e-12, 0}, count));
        }

        Basis basis;
        PairList pairs;
        PairTiles tiles;
        std::deque<Grid> grids;
        std::vector<DensityMatrix> densities;
        Operations flops;
    };

    static std::vector<double> joined(const std::vector<OperatorMatrix>& matrices) {
        std::vector<double> all;
        for (const OperatorMatrix& matrix : matrices) std::ranges::copy(matrix.download(), std::back_inserter(all));
        return all;
    }

    static Basis row_of_waters(int count, const std::string& name) {
        return {waters(count, 6), basis_for(water(), name)};
    }
};
HAYATE_ON_EACH_BACKEND(Seminumerical);

TEST_P(Seminumerical, ConvergesWithTheGridToTheAnalyticMatricesForShellsUpToG) {
    for (const auto& [spherical, form] : {std::pair{true, plain_exchange}, {false, separated_exchange}}) {
        System system(backend(), shells_up_to_g(tilted_pair, spherical));
        const std::vector<double> exact = system.analytic(form);
        const auto error = [&, operator_form = form](const std::string& grid, Precision precision) {
            return largest_difference(system.numbers(system.on(grid), {operator_form, 0, precision}), exact);
        };
        const double coarse = error("20,86", Precision::double_only);
        EXPECT_LT(coarse, 1e-3);
        EXPECT_LT(error("60,590", Precision::double_only), std::min(coarse / 100, 1e-7));
        EXPECT_LT(error("60,590", Precision::mixed), 1e-7);
        EXPECT_GT(std::ranges::max(exact), 1e-3);
    }
}

TEST_P(Seminumerical, ItsGradientIsTheSlopeOfItsEnergyOnAnyGrid) {
    for (const auto& [spherical, form] : {std::pair{true, separated_exchange}, {false, plain_exchange}}) {
        const auto in = [&, is_spherical = spherical, operator_form = form](Precision precision) {
            return [&, precision](const Molecule& molecule, std::span<Vec3> gradient) {
                System system(backend(), shells_up_to_g(molecule, is_spherical));
                system.densities.back() = seeded_density(system.pairs, MatrixSymmetry::symmetric, 3);
                const GridExchange exchange = system.on("15,50");
                if (!gradient.empty()) exchange.add_gradient(system.densities, {operator_form, 0, precision}, gradient);
                const std::vector<OperatorMatrix> matrices =
                    exchange.matrices(system.densities, {operator_form, 0, Precision::double_only}, system.flops);
                return (expectation(system.densities[0], matrices[0]) + expectation(system.densities[1], matrices[1])) /
                       2;
            };
        };
        expect_slope(tilted_pair, in(Precision::double_only), 1e-9);
        expect_slope(tilted_pair, in(Precision::mixed), 1e-6);
    }
}

TEST_P(Seminumerical, SharesAndBatchesAddUpToTheWhole) {
    System system(backend(), row_of_waters(3, "6-31g*"));
    const GridExchange exchange = system.on("20,50");
    GridExchange::Request request{plain_exchange, 1e-9, Precision::double_only};
    const std::vector<double> whole = system.numbers(exchange, request);
    leave_room(4 << 20);
    std::vector<double> sum(whole.size());
    int batches = 0;
    request.after = [&](GridExchange::Stage stage) { batches += int(stage == GridExchange::Stage::values); };
    for (const Share share : {Share{0, 0.3}, Share{0.3, 0.3}, Share{0.3, 1}}) {
        request.share = share;
        std::ranges::transform(sum, system.numbers(exchange, request), sum.begin(), std::plus{});
    }
    EXPECT_GT(batches, 4);
    EXPECT_LT(largest_difference(sum, whole), 1e-12);
}

TEST_P(Seminumerical, KeepsToTheBlocksOfALimitedRange) {
    System system(backend(), row_of_waters(10, "sto-3g"), {14});
    ASSERT_FALSE(system.pairs.layout().is_whole());
    const GridExchange exchange = system.on("coarse");
    const std::vector<double> exact = system.analytic(plain_exchange);
    leave_room(3 << 20);  // so that each batch reaches only a part of the row
    EXPECT_LT(largest_difference(system.numbers(exchange, {plain_exchange, 1e-10, Precision::mixed}), exact), 1e-5);
}

TEST_P(Seminumerical, ItsWorkGrowsLinearlyAlongAChain) {
    const auto flops = [&](int count) {
        System system(backend(), row_of_waters(count, "sto-3g"), {14});
        system.densities.pop_back();
        const GridExchange exchange = system.on("15,26");
        leave_room(4 << 20);
        std::ignore = system.numbers(exchange, {plain_exchange, 1e-7 / count, Precision::mixed});
        leave_room(1 << 30);
        return system.flops.in_single;
    };
    EXPECT_NEAR(std::log2(flops(80) / flops(40)), 1, 0.2);
}

TEST_P(Seminumerical, AnScfEndsAtTheFineGridsOwnEnergyAndNearTheAnalyticOne) {
    for (const auto& [molecule, method] : {std::pair{water(), "hf"}, {water_cation(), "cam-b3lyp"}}) {
        for (const auto& [convergence, precision] :
             {std::pair{1e-4, Precision::double_only}, {1e-10, Precision::double_only}, {1e-10, Precision::mixed}}) {
            KohnShamModel model = model_of(molecule, method, "def2-svp", "30,86", precision);
            model.accuracy.convergence = convergence;
            Timings timings;
            const Machine on = machine();
            Hamiltonian hamiltonian(on, seminumerical(model), timings), analytic(on, model, timings);
            const ScfResult state =
                run_scf(hamiltonian, {.convergence = convergence, .stability = StabilityCheck::never});
            ASSERT_TRUE(state.converged);
            hamiltonian.terms().forget();
            EXPECT_NEAR(state.energy, hamiltonian.terms().build(state.densities, timings).energy,
                        std::max(convergence, 1e-8));
            EXPECT_NEAR(state.energy, analytic.terms().build(state.densities, timings).energy,
                        std::max(convergence, 2e-5));
        }
    }
}

TEST_P(Seminumerical, TheCoresAreNotRoundedAtTheConvergenceOfASearch) {
    const Molecule bromide{{{35, {}}, {1, {0.3, 0.4, 2.6}}}};
    for (const Molecule& molecule : {water(), bromide}) {
        KohnShamModel model = seminumerical(model_of(molecule, "hf", "def2-svp", "fine", Precision::mixed));
        model.accuracy.convergence = 1e-9;
        Timings timings;
        const Machine on = machine();
        Hamiltonian hamiltonian(on, model, timings);
        std::vector<double> energies;
        for (int step = 0; step < 8; ++step) {
            const double scale = 1 + 1.3e-3 * step;
            const DensityMatrix density = scale * hamiltonian.promolecule().density();
            hamiltonian.terms().forget();
            const Fock fock = hamiltonian.terms().build(std::span(&density, 1), timings);
            energies.push_back(std::ranges::find(fock.energies, Part::exact_exchange, &PartValue::part)->value /
                               (scale * scale));
        }
        const auto [lowest, highest] = std::ranges::minmax(energies);
        EXPECT_LT(highest - lowest, 2e-8);
    }
}

TEST_P(Seminumerical, AnScfsGradientIsTheSlopeOfItsEnergy) {
    const KohnShamModel model = model_of(water_cation(), "hf", "6-31g*", "fine", Precision::double_only);
    expect_slope(model.molecule, scf_energy(machine(), seminumerical(model, "20,50")), 1e-7);
}

TEST_P(Seminumerical, GivesTheAnalyticGradientAndPolarizability) {
    const auto numbers = [&](const KohnShamModel& model) {
        Timings timings;
        const Machine on = machine();
        Hamiltonian hamiltonian(on, model, timings);
        ScfResult state = run_scf(hamiltonian, {1e-10});
        std::vector<Vec3> vectors = energy_gradient(hamiltonian, state, timings);
        const std::vector<Vec3> tensor = polarizability(hamiltonian, state);
        for (const Vec3 row : tensor) vectors.push_back(0.1 * row);
        return std::vector(components(vectors).begin(), components(vectors).end());
    };
    for (const Molecule& molecule : {water(), water_cation()}) {
        const KohnShamModel model = model_of(molecule, "hf", "def2-svp", "fine");
        EXPECT_LT(largest_difference(numbers(seminumerical(model)), numbers(model)), 1e-4);
    }
}

}  // namespace
}  // namespace hayate::support
