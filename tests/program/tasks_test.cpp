// The tasks that move atoms, and dispersion.
#include "core/units.hpp"
#include "geometry/internal.hpp"
#include "program/program.hpp"

namespace hayate {
namespace {

class ProgramTasks : public Program {
protected:
    ~ProgramTasks() override {
        for (const char* name : {"trajectory", "final", "scan", "irc", "backward", "forward"})
            std::remove(file(name).c_str());
    }

    [[nodiscard]] std::string file(const std::string& name) const { return water + "_" + name + ".xyz"; }
    [[nodiscard]] std::string minimal(const std::string& input, const std::string& task) const {
        return fmt::format("{} --method hf --basis sto-3g --prefix {} --task {}", input, water, task);
    }
    [[nodiscard]] std::size_t frames_in(const std::string& name, int atoms) const {
        return std::ranges::count(contents(file(name)), '\n') / (atoms + 2);
    }
    static Positions positions_of(const Json& geometry) {
        const auto numbers = geometry.get<std::vector<double>>();
        return as_vectors({numbers.data(), numbers.size()});
    }
};

// Baker, J. Comput. Chem. 14, 1085 (1993), gives the energy, and PySCF 2.15's analytic Hessian the frequencies.
TEST_F(ProgramTasks, OptimisesWaterAndAnalysesItOnAnyNumberOfRanks) {
    for (const std::string& command : {std::string(HAYATE_PROGRAM), on_ranks(2)}) {
        const Finished job = run(minimal(water, "optimize+frequencies --temperature 300 --standard-state 1M"), command);
        ASSERT_EQ(job.status, 0) << job.err;
        EXPECT_NEAR(job.energy(), -74.96590, 1e-5);
        EXPECT_THAT(job.extra("frequencies").get<std::vector<double>>(),
                    testing::Pointwise(testing::DoubleNear(3), {2170.0, 4140.0, 4391.1}));
        EXPECT_EQ(job.extra("thermochemistry").at("symmetry_number"), 2);
        EXPECT_NEAR(job.extra("thermochemistry").at("pressure"), 24.617, 1e-3);
        EXPECT_EQ(frames_in("trajectory", 3), job.extra("optimization_steps"));
        const Positions final = positions_of(job.result().at("molecule").at("geometry"));
        EXPECT_LT(norm(as_numbers(read_input(file("final")).front().molecule.positions()) - as_numbers(final)), 1e-9);
    }
}

TEST_F(ProgramTasks, AGradientIsTheSameOnThreeRanksWithMultipolesAndSharedMatrices) {
    std::string atoms;
    for (int i = 0; i < 6; ++i) atoms += fmt::format("Li {0} 0 0\nH {0} 1.1 1.2\n", 5 * i);
    const TemporaryFile chain("chain.xyz", "12\n\n" + atoms);
    const std::string arguments =
        chain.path() + " --method pbe0 --basis sto-3g --grid 30,50 --task gradient --convergence 1e-11";
    const Finished alone = run(arguments + " --coulomb direct"),
                   shared = run(arguments + " --coulomb fmm --eigensolver scalapack", on_ranks(3));
    ASSERT_EQ(shared.status, 0) << shared.err;
    EXPECT_EQ(shared.result().at("driver"), "gradient");
    EXPECT_GT(shared.extra("timings").at("gradient_s"), 0);
    const auto gradient = [](const Finished& job) {
        return as_numbers(positions_of(job.result().at("properties").at("return_gradient")));
    };
    EXPECT_LT(std::abs(gradient(alone) - gradient(shared)).max(), 1e-6);
}

// Baker and Chan, J. Comput. Chem. 17, 888 (1996), give the transition state's energy.
TEST_F(ProgramTasks, FindsHowHydrogenCyanideIsomerises) {
    const TemporaryFile guess("hcn.xyz", "3\n\nC 0 0 0\nN 0 0 1.148\nH 1.585 0 1.148\n");
    const std::string method = " --method hf --basis 3-21g --prefix " + water;
    const Finished job = run(guess.path() + method + " --task ts+frequencies+irc");
    ASSERT_EQ(job.status, 0) << job.out << job.err;
    EXPECT_NEAR(job.energy(), -92.24604, 1e-5);
    EXPECT_LT(job.extra("frequencies").at(0).get<double>(), -1000);
    EXPECT_GT(job.extra("frequencies").at(1), 0);

    std::vector<double> angles_at_carbon;
    std::size_t points = 1;
    for (const char* side : {"backward", "forward"}) {
        const Json branch = job.extra("irc").at(side);
        double energy = job.energy();
        for (const Json& point : branch.at("points")) {
            EXPECT_LT(point.at("energy"), energy);
            energy = point.at("energy");
        }
        points += branch.at("points").size();
        EXPECT_NEAR(branch.at("minimum").at("energy"), energy, 2e-3);
        angles_at_carbon.push_back(angle_between(positions_of(branch.at("minimum").at("geometry")), 2, 0, 1));
    }
    EXPECT_EQ(frames_in("irc", 3), points);
    EXPECT_NEAR(std::ranges::min(angles_at_carbon), 0, 0.01);
    EXPECT_NEAR(std::ranges::max(angles_at_carbon), pi, 0.01);

    // The stored Hessian serves a guess in another orientation.
    const TemporaryFile hessian("stored.json", job.json),
        turned("turned.xyz", "3\n\nC 0 0 0\nN 1.15 0 0\nH 0.2 1.3 0\n");
    const Finished again = run(turned.path() + method + " --task ts --hessian " + hessian.path());
    EXPECT_NEAR(again.energy(), job.energy(), 1e-6);
    EXPECT_THAT(again.out, testing::Not(HasSubstr("The analytic Hessian")));
    EXPECT_THAT(run(minimal(water, "ts --hessian " + hessian.path())).err, HasSubstr("not the input's"));
}

TEST_F(ProgramTasks, ScansAnAngleWithABondFrozen) {
    const Finished job = run(minimal(water, "optimize --scan 'angle 2 1 3 90 120 3' --freeze 'bond 1 2 1.1'"));
    ASSERT_EQ(job.status, 0) << job.err;
    EXPECT_EQ(frames_in("scan", 3), 3);
    double angle = 75;
    for (const Json& point : job.extra("scan")) {
        const Positions at = positions_of(point.at("geometry"));
        EXPECT_NEAR(angle_between(at, 1, 0, 2) / radians_per_degree, angle += 15, 1e-3);
        EXPECT_NEAR(norm(at[0] - at[1]) * angstrom_per_bohr, 1.1, 1e-5);
    }
    EXPECT_EQ(angle, 120);
}

TEST_F(ProgramTasks, AnUnfinishedSearchHasStatusThreeAndNoFrequencies) {
    const Finished job = run(minimal(water, "optimize+frequencies --max-steps 2"), on_ranks(2));
    EXPECT_EQ(job.status, 3);
    EXPECT_EQ(job.extra("stop_reason"), "not_converged");
    EXPECT_FALSE(job.result().at("extras").contains("frequencies"));
    EXPECT_EQ(frames_in("trajectory", 3), 2);
}

TEST_F(ProgramTasks, AnAtomHasOnlyItsTranslation) {
    const TemporaryFile atom("h.xyz", "1\nmultiplicity=2\nH 0 0 1\n");
    const Finished job = run(minimal(atom.path(), "optimize+frequencies"));
    ASSERT_EQ(job.status, 0) << job.err;
    EXPECT_TRUE(job.extra("frequencies").empty());
    EXPECT_NEAR(job.extra("thermochemistry").at("enthalpy").get<double>() - job.energy(),
                2.5 * 298.15 * hartree_per_kelvin, 1e-12);
}

TEST_F(ProgramTasks, RefuseWhatTheyCannotHonour) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"optimise", "optimize"},
        {"optimize+ts", "contradicts"},
        {"optimize+", "--task"},
        {"optimize --temperature 300", "needs --task frequencies"},
        {"optimize --model-potential", "no gradient"},
        {"optimize --freeze 'bond 1 4'", "from 1 to 3"},
        {"optimize --scan 'bond 1 2 1 2'", "number of points"},
        {"ts --hessian " + water, "not a JSON result"},
        {"optimize --json " + file("final"), "would overwrite"},
        {"irc", "starts at a saddle point"}};
    for (const auto& [task, cause] : cases) {
        const Finished job = run(minimal(water, task));
        EXPECT_EQ(job.status, 2) << task;
        EXPECT_THAT(job.err, HasSubstr(cause));
    }
    const Finished on_two = run(minimal(water, "irc"), on_ranks(2));
    EXPECT_EQ(on_two.status, 2);
    EXPECT_EQ(on_two.messages(), 1) << on_two.err;
}

TEST_F(ProgramTasks, DispersionIsATermOfItsOwnOrRefused) {
    const TemporaryFile dimer("ar2.xyz", "2\n\nAr 0 0 0\nAr 0 0 3.8\n");
    const auto job = [&](const std::string& options) {
        return run(dimer.path() + " --basis sto-3g --grid coarse " + options);
    };
    // C₆ = 4.61 J nm⁶ / mol and R = 2 × 1.595 Å in the paper's formula.
    const double expected = -4.61 / std::pow(0.38, 6) / (1 + 6 * std::pow(3.19 / 3.8, 12)) / joule_per_mole_per_hartree;
    EXPECT_NEAR(job("--method wb97x-d").extra("energy_terms").at("dispersion"), expected, 1e-12);
    // From the programs s-dftd3 1.6 and dftd4 4.2.
    for (const auto& [options, energy] : {std::pair{"--method pbe --dispersion d3bj", -3.94894773e-04},
                                          {"--method bp86 --dispersion d3zero", -7.52295435e-04},
                                          {"--method hf --dispersion d4", -7.71909812e-04}})
        EXPECT_NEAR(job(options).extra("energy_terms").at("dispersion"), energy, 1e-10) << options;
    for (const char* options :
         {"--method svwn --dispersion d4", "--method wb97x --dispersion d3bj", "--method m06-2x --dispersion d3bj"})
        EXPECT_THAT(job(options).err, HasSubstr("was not fitted")) << options;
}

}  // namespace
}  // namespace hayate
