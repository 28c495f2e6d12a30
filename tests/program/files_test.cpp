// Inputs with several jobs, Gaussian's keywords at work, and the files for other programs.
#include "core/text.hpp"
#include "program/running.hpp"

namespace hayate {
namespace {

using testing::DoubleNear, testing::Not, testing::Pointwise;

class Files : public InAFolder {
protected:
    Finished gaussian(const std::string& text, const std::string& options = "", int ranks = 1) const {
        write("a.gjf", text);
        return job("a.gjf " + options, ranks);
    }

    static std::string frame(double bond, const char* element = "H") {
        return fmt::format("2\nbond {}\nF 0 0 0\n{} 0 0 {}\n", bond, element, bond);
    }
    static std::vector<double> numbers(const Json& json) { return json; }

    const std::string bent = "\n\nwater\n\n0 1\nO\nH 1 1.0\nH 1 0.95 2 100.\n\n";
};

TEST_F(Files, FramesAreSharedAndAFailureSparesTheRestAndARerunSkipsTheFinished) {
    const std::string command = "all.xyz --jsonl all.jsonl --task optimize --molden m.molden" + minimal;
    write("all.xyz", frame(0.9) + frame(1.0, "Qq") + frame(1.1) + frame(1.2, "He") + frame(1.3));
    const Finished first = job(command, 2);
    EXPECT_EQ(first.status, 2);
    EXPECT_THAT(first.err, HasSubstr("job 2: all.xyz, line 8: unknown element 'Qq'"));
    EXPECT_THAT(first.err, HasSubstr("job 4: all.xyz, line 13: charge 0 and multiplicity 1 are impossible"));
    ASSERT_EQ(lines().size(), 5);
    EXPECT_EQ(lines()[1]["error"]["error_type"], "input_error");
    EXPECT_EQ(lines()[4]["extras"]["ranks"], 1);

    write("all.xyz", frame(0.9) + frame(1.0) + frame(1.1) + frame(1.2) + frame(1.3));
    write("all.jsonl", read("all.jsonl") + R"({"schema_name":"qcsch)");
    const Finished second = job(command, 2);
    ASSERT_EQ(second.status, 0) << second.err;
    EXPECT_THAT(second.out,
                testing::AllOf(HasSubstr("3 of 5 jobs"), HasSubstr("Job 4 of 5"), Not(HasSubstr("Job 3 of 5"))));
    EXPECT_EQ(second.result()["molecule"]["name"], "bond 1.3");
    ASSERT_EQ(lines().size(), 5);
    for (const Json& line : lines()) EXPECT_NEAR(line["properties"]["return_energy"], -98.572847, 1e-6);
    EXPECT_TRUE(exists(folder / "m_4.molden") && exists(folder / "all_2_final.xyz"));

    EXPECT_THAT(job("all.xyz --jsonl all.jsonl --method hf --basis 3-21g").out, Not(HasSubstr("finished")));
    EXPECT_EQ(lines().size(), 10);
    EXPECT_THAT(job("all.xyz --jsonl water.xyz").err, HasSubstr("it is no JSON result"));
}

TEST_F(Files, AStoppedOrUnconvergedSetIsNoSuccess) {
    write("all.xyz", frame(0.9) + frame(1.0) + frame(1.1));
    for (const int ranks : {1, 2}) {
        const Finished stopped = job("all.xyz --time-limit 0.001 --jsonl all.jsonl" + minimal, ranks);
        EXPECT_EQ(stopped.status, 3);
        EXPECT_EQ(stopped.extra("stop_reason"), "time_limit");
    }
    EXPECT_EQ(job("all.xyz --max-cycles 2 --jsonl all.jsonl" + minimal).extra("stop_reason"), "not_converged");
    EXPECT_EQ(job("all.xyz --jsonl all.jsonl --eigensolver scalapack" + minimal, 2).extra("ranks"), 2);
    EXPECT_EQ(lines().size(), 3);
}

TEST_F(Files, LinkedJobsHandOnTheGeometryTheOrbitalsAndTheHessian) {
    write("ts.chk", "Gaussian's own");
    const std::string chk = "%chk=D:\\no such\\ts.chk\n", link = "\n--Link1--\n" + chk;
    const Finished all =
        gaussian(chk + "# HF/STO-3G Freq\n\nt\n\n0 1\nC 0 0 0\nN 0 0 1.19\nH 1.15 0 0.45\n" + link +
                     "# HF/3-21G Opt=(TS,ReadFC,NoEigenTest) Freq Geom=AllCheck Guess=Read\n" + link +
                     "# HF/ChkBasis IRC=(RCFC,Forward,MaxPoints=2) Geom=Check Guess=Read\n\nt\n\n0 1\n",
                 "--jsonl all.jsonl", 2);
    ASSERT_EQ(all.status, 0) << all.err;
    EXPECT_NEAR(lines().at(1)["properties"]["return_energy"], -92.24604, 1e-5);  // the published HF/3-21G saddle point
    EXPECT_EQ(all.extra("irc").size(), 1);
    EXPECT_EQ(all.extra("irc")["forward"]["points"].size(), 2);
    EXPECT_EQ(split(all.out, "\n").size() - 2, std::ranges::count_if(split(all.out, "\n"), [](std::string_view line) {
                  return !line.starts_with("The analytic Hessian");
              }));
    EXPECT_EQ(read("ts.chk"), "Gaussian's own");
    EXPECT_EQ(checkpoint("ts.h5").ended, "converged");
}

TEST_F(Files, AChainEndsAtItsFirstFailureAndIsCheckedBeforeItStarts) {
    const std::string second = "--Link1--\n%chk=w\n# HF/3-21G Geom=AllCheck\n";
    const Finished unfinished = gaussian("%chk=w\n# Opt=MaxCycles=2" + bent + second);
    EXPECT_EQ(unfinished.status, 3);
    EXPECT_EQ(unfinished.result()["model"]["basis"], "STO-3G");
    EXPECT_THAT(gaussian("%chk=w\n# Opt=Restart\n").out,
                testing::AllOf(HasSubstr("is of the same job"), HasSubstr("has converged")));
    for (const auto& [route, option] : {std::pair{"# HF/TZVP", ""}, {"# HF/3-21G", "--molden absent/m"}}) {
        const Finished refused = gaussian("#" + bent + "--Link1--\n" + route + bent, option);
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.out, Not(HasSubstr("cycle")));
    }
    EXPECT_THAT(gaussian("%chk=none\n# Geom=AllCheck").err, HasSubstr("neither none.h5 nor none.fchk"));
}

TEST_F(Files, AFormattedCheckpointGivesTheGeometryAndTheGuess) {
    const Finished first =
        gaussian("# UHF/cc-pVTZ 6D 10F\n\nt\n\n1 2\nO\nH 1 1.0\nH 1 0.95 2 100.\n", "--fchk old.fchk");
    EXPECT_EQ(first.result()["properties"]["calcinfo_nbasis"], 65);
    const Finished second = gaussian("%chk=old.chk\n# UHF/cc-pVTZ 6D 10F Geom=AllCheck Guess=Read");
    EXPECT_NEAR(second.energy(), first.energy(), 1e-7);
    EXPECT_LE(second.result().at("properties").at("scf_iterations").get<int>(), 4);
}

TEST_F(Files, SearchesFollowTheirKeywords) {
    const auto largest_force = [](const Finished& job) {
        return std::abs(
            std::ranges::max(numbers(job.result()["return_result"]), {}, [](double x) { return std::abs(x); }));
    };
    const Finished usual = gaussian("# Opt" + bent);
    EXPECT_LT(largest_force(gaussian("# Opt=VeryTight" + bent)), 1.5e-6);
    EXPECT_GT(gaussian("# Opt=MaxStep=1" + bent).extra("optimization_steps"), usual.extra("optimization_steps"));
    const Finished newton = gaussian("# Opt=(CalcAll,Tight) Temperature=400" + bent, "", 2);
    EXPECT_LT(largest_force(newton), 1.5e-5);
    EXPECT_LE(newton.extra("optimization_steps"), 5);
    EXPECT_EQ(newton.extra("thermochemistry")["temperature"], 400);
    const Json scan =
        gaussian("%chk=s\n# Opt=(ModRedundant,CalcFC)" + bent + "A 2 1 3 S 2 5.0\nB 1 2 F\n").extra("scan");
    EXPECT_NEAR(scan.at(2)["value"], 110, 1e-9);
    EXPECT_THAT(gaussian("%chk=s\n# Opt Geom=AllCheck").out, HasSubstr("held at 1.0000 angstrom"));
}

TEST_F(Files, CounterpoiseOptimisesOnTheCorrectedSurface) {
    const std::string atoms = "Li(Fragment=1) 0 0 0\nHe(Fragment=2) 0 0 2.0\n";
    const std::string dimer = "\n\nt\n\n0 1 1 1 0 1\n" + atoms, ions = "\n\nt\n\n1 1 1 1 0 1\n" + atoms;
    EXPECT_THAT(gaussian("# HF/3-21G Counterpoise=2" + dimer, "--multiplicity 2").err, HasSubstr("add up to 1"));
    const Finished corrected = gaussian("# HF/3-21G Counterpoise=2 Opt=Tight Freq" + ions, "", 2),
                   plain = gaussian("# HF/3-21G Opt=Tight" + ions);
    ASSERT_EQ(corrected.status, 0) << corrected.err;
    EXPECT_GT(corrected.extra("energy_terms")["counterpoise"], 0);
    EXPECT_GT(corrected.energy(), plain.energy());
    EXPECT_GT(corrected.extra("frequencies")[0], 0);
    EXPECT_THAT(gaussian("# Opt\n\nt\n\n0 1\nHe 0 0 0\nHe-Bq 0 0 2\n").err, HasSubstr("ghost atoms"));
}

TEST_F(Files, RanksAgreeOnPopulationsAndCubes) {
    const std::string command =
        "water.xyz --charge 1 --multiplicity 2 --cube density,spin,esp,homo --cube-spacing 0.7 --grid coarse "
        "--convergence 1e-11 --prefix ";
    const Finished alone = job(command + "a"), shared = job(command + "b --eigensolver scalapack", 3);
    ASSERT_EQ(shared.status, 0) << shared.err;
    for (const char* kind : {"mulliken", "lowdin", "hirshfeld"})
        EXPECT_THAT(numbers(shared.extra("charges")[kind]),
                    Pointwise(DoubleNear(1e-5), numbers(alone.extra("charges")[kind])));
    EXPECT_NEAR(shared.extra("mayer_bond_orders")[1][2], alone.extra("mayer_bond_orders")[1][2], 1e-5);
    const auto values = [&](const std::string& name) {
        std::vector<double> all;
        const std::string text = read(name);
        for (const std::string_view word : split(text)) all.push_back(parse_real(word).value_or(0));
        return all;
    };
    for (const std::string name : {"_density.cube", "_spin.cube", "_esp.cube", "_homo_beta.cube"}) {
        EXPECT_GT(values("a" + name).size(), 1000);
        EXPECT_THAT(values("b" + name), Pointwise(DoubleNear(2e-4), values("a" + name))) << name;
    }
    for (const char* bad : {"--cube spin", "--cube lumo+99", "--cube homo --prefix absent/a", "--fchk water.xyz"}) {
        const Finished refused = job("water.xyz " + std::string(bad));
        EXPECT_EQ(refused.status, 2) << bad;
        EXPECT_THAT(refused.out, Not(HasSubstr("cycle")));
    }
}

}  // namespace
}  // namespace hayate
