// A rerun of a chain or a batch, after a stop or an edit, must end as a fresh run does.
#include <random>

#include "core/text.hpp"
#include "program/running.hpp"

namespace hayate {
namespace {

using testing::DoubleNear, testing::IsEmpty, testing::Not, testing::Pointwise;

const std::string neutral = "\n\nt\n\n0 1\nO 0 0 0.12\nH 0 0.78 -0.47\nH 0 -0.75 -0.48\n\n", link = "--Link1--\n";

/// Of the jobs that have finished, in the order of the log.
std::vector<double> energies_in(const std::string& log) {
    std::vector<double> energies;
    for (const std::string_view line : split_lines(log)) {
        if (line.starts_with("Finished: E = ")) energies.push_back(parse_real(split(line).at(3)).value());
    }
    return energies;
}

class Reruns : public InAFolder {
protected:
    /// Each job's latest, by number.
    [[nodiscard]] std::vector<double> stored_energies() const {
        std::vector<double> energies;
        for (const Json& line : lines()) {
            if (line["success"] != true) continue;
            energies.resize(line["extras"]["job"]["number"]);
            energies.back() = line["properties"]["return_energy"];
        }
        return energies;
    }

    /// In a folder that holds only the input and start.h5.
    [[nodiscard]] std::vector<double> fresh(const std::string& input, const std::string& options = "") const {
        const Finished run = script(fmt::format(
            "rm -rf fresh; mkdir fresh; cp {0} fresh; cp start.h5 fresh/c.h5; cd fresh; $H {0} {1}", input, options));
        EXPECT_EQ(run.status, 0) << run.err << read(input);
        return energies_in(run.out);
    }

    [[nodiscard]] Finished stopped_in_a_hessian(const std::string& arguments, int ranks = 1) const {
        Running running = start(arguments, ranks);
        EXPECT_TRUE(running.until_logged("The Hessian, from"));
        running.send(SIGUSR1);
        return running.finish();
    }

    void clear() const {
        for (const char* part : {".h5", ".jsonl", "_final", "_trajectory"}) {
            for (const std::string& name : files_named(part)) remove(folder / name);
        }
    }
};

TEST_F(Reruns, AnEditedLinkReadsWhatItsOwnPredecessorWrites) {
    const auto chain = [](const char* basis) {
        return fmt::format(
            "%chk=c\n# Opt{1}{2}%chk=c\n# HF/{0} Geom=AllCheck\n\n{2}%chk=c\n# Opt Geom=Check\n\nt\n\n1 2\n", basis,
            neutral, link);
    };
    for (const char* basis : {"3-21G", "6-31G"}) {
        write("a.gjf", chain(basis));
        ASSERT_EQ(job("a.gjf --jsonl all.jsonl").status, 0);
    }
    EXPECT_NEAR(stored_energies().at(1), -75.97975, 1e-5);
    EXPECT_THAT(stored_energies(), Pointwise(DoubleNear(1e-7), fresh("a.gjf")));
    EXPECT_THAT(lines(), testing::SizeIs(5));  // the first job's has been replaced
    EXPECT_THAT(job("a.gjf --jsonl all.jsonl").out, HasSubstr("3 of 3 jobs"));
}

TEST_F(Reruns, AJobRunsAgainOnceAFileThatItReadsHasChanged) {
    write("b.gjf", "#\n\nt\n\n0 1\nHe 0 0 0\n\n" + link + "%oldchk=a\n# HF/3-21G Geom=AllCheck\n\n");
    for (const double bond : {0.7, 1.5}) {
        write("a.gjf", fmt::format("%chk=a\n#\n\nt\n\n0 1\nH 0 0 0\nH 0 0 {}\n\n", bond));
        ASSERT_EQ(job("a.gjf").status, 0);
        const Finished rerun = job("b.gjf --jsonl all.jsonl");
        EXPECT_NEAR(rerun.energy(), job("b.gjf").energy(), 1e-9);
    }
    for (const char* basis : {"sto-3g", "3-21g"}) {
        ASSERT_EQ(
            start(fmt::format("water.xyz --method hf --basis {} --task frequencies --checkpoint h.h5", basis), 1, "h")
                .finish()
                .status,
            0);
        for (const std::string reads : {"--task optimize --hessian h.json", "--restart h.h5"}) {
            const std::string task = "water.xyz --jsonl all.jsonl --method hf --basis 6-31g " + reads;
            EXPECT_THAT(job(task).out, Not(HasSubstr("1 of 1 jobs")));
            EXPECT_THAT(job(task).out, HasSubstr("1 of 1 jobs"));
        }
    }
}

TEST_F(Reruns, EachWayOfReadingACheckpointIsAnotherJob) {
    write("a.gjf", "%chk=a\n# Opt=ModRedundant\n\nt\n\n0 1\nBr 0 0 0\nH 0 0 1.6\n\nB 1 2 F\n");
    ASSERT_EQ(job("a.gjf").status, 0);
    const std::string usual = "Geom=AllCheck";
    for (const auto& [route, option] : std::vector<std::pair<std::string, std::string>>{
             {usual, ""}, {"Geom=(AllCheck,NewDefinition)", ""}, {usual, "--basis 6-31g"}, {usual, ""}}) {
        write("b.gjf", "%oldchk=a\n# HF/6-31G Opt " + route + "\n\n");
        ASSERT_EQ(job("b.gjf --jsonl all.jsonl " + option).status, 0);
        EXPECT_NEAR(stored_energies().at(0), job("b.gjf " + option).energy(), 1e-7) << route << option;
    }
}

TEST_F(Reruns, TheOptionCheckpointLeavesEachNameOfAChainItsMolecule) {
    write("a.gjf", "%chk=x\n#" + neutral + link + "%chk=y\n#\n\nt\n\n0 1\nHe 0 0 0\n\n" + link +
                       "%chk=x\n# HF/3-21G Geom=AllCheck\n\n" + link + "%oldchk=y\n# HF/3-21G Geom=AllCheck\n\n");
    for (int run = 0; run < 2; ++run)
        EXPECT_THAT(energies_in(job("a.gjf" + resumes).out), Pointwise(DoubleNear(1e-7), fresh("a.gjf")));
    EXPECT_EQ(checkpoint().molecule.atoms.size(), 1);
}

TEST_F(Reruns, AChainRefusesASourceThatAnotherInputHasOverwritten) {
    write("a.gjf", "%chk=c\n#" + neutral + link + "# HF/6-31G* Opt Freq=Numerical" + neutral + link +
                       "%chk=c\n# Geom=AllCheck\n\n");
    write("b.gjf", "%chk=c\n#\n\nt\n\n0 1\nHe 0 0 0\n\n");
    Running chain = start("a.gjf", 1, "chain");
    ASSERT_TRUE(chain.until_logged("Job 2 of 3"));
    chain.send(SIGSTOP);
    ASSERT_EQ(job("b.gjf").status, 0);
    chain.send(SIGCONT);
    EXPECT_THAT(chain.finish().err, HasSubstr("c.h5 has been overwritten since job 1 wrote it"));
    EXPECT_THAT(energies_in(job("a.gjf").out), Pointwise(DoubleNear(1e-7), fresh("a.gjf")));
}

TEST_F(Reruns, AnotherCommandSparesAStoppedBatchsResults) {
    write("a.xyz", "1\n\nHe 0 0 0\n" + read("ethanol.xyz"));
    const std::string task = "a.xyz --task frequencies --hessian-method differences" + minimal;
    Running running = start(task);
    ASSERT_TRUE(running.until_logged("Job 2 of 2"));
    running.send(SIGUSR1);
    ASSERT_EQ(running.finish().status, 3);
    ASSERT_EQ(job("a.xyz" + minimal).status, 0);
    EXPECT_THAT(job(task).out, HasSubstr("1 of 2 jobs"));
}

TEST_F(Reruns, ASkippedJobLeavesAllThatARunWould) {
    const std::string task =
        "water.xyz --task optimize --molden w.molden --cube homo --cube-spacing 1 --jsonl all.jsonl" + minimal;
    const Json first = job(task + " --checkpoint c.h5").result();
    EXPECT_EQ(job(task + " --checkpoint c.h5").result(), first);
    for (const std::string name : {"water_final.xyz", "water_trajectory.xyz", "water_homo.cube", "w.molden", "c.h5"}) {
        remove(folder / name);
        ASSERT_EQ(job(task + " --checkpoint c.h5").status, 0);
        EXPECT_TRUE(exists(folder / name)) << name;
    }
    ASSERT_EQ(job("peroxide.xyz --task optimize --prefix water" + minimal).status, 0);
    for (const std::string prefix : {"water", "other"}) {
        ASSERT_EQ(job(fmt::format("{} --prefix {}", task, prefix)).status, 0);
        EXPECT_THAT(read(prefix + "_final.xyz"), testing::StartsWith("3\n"));
    }
    EXPECT_EQ(lines().size(), 1);
}

TEST_F(Reruns, ALineOfTheFirstReleaseStillCounts) {
    const std::string task = "water.xyz --task optimize --jsonl all.jsonl" + minimal;
    ASSERT_EQ(job(task).status, 0);
    Json line = lines().at(0);
    for (const char* newer : {"prefix", "files"}) line["extras"]["job"].erase(newer);
    write("all.jsonl", line.dump() + '\n');
    EXPECT_THAT(job(task).out, HasSubstr("1 of 1 jobs"));
    EXPECT_THAT(job(task + " --prefix other").out, Not(HasSubstr("1 of 1 jobs")));
}

TEST_F(Reruns, EachCommandThatTheLogAdvisesGoesOn) {
    const std::string ethanol = read("ethanol.xyz"), atoms = ethanol.substr(ethanol.find('\n', 2) + 1);
    const std::string first = "%chk=c\n#\n\nt\n\n0 1\n" + atoms + "\n",
                      second = "%chk=c\n# Freq=Numerical Geom=AllCheck\n\n";
    write("chain.gjf", first + link + second);
    write("apart.gjf", "#" + neutral + link + "# Freq=Numerical\n\nt\n\n0 1\n" + atoms);
    write("first.gjf", first);
    write("second.gjf", "%chk=c\n# Opt Freq=Numerical Geom=AllCheck\n\n");
    write("it's two.xyz", ethanol + ethanol);
    const std::string frames = "\"it's two.xyz\" --task frequencies --hessian-method differences" + minimal;
    for (const auto& [command, ranks] :
         std::vector<std::pair<std::string, int>>{{"chain.gjf", 1},
                                                  {"chain.gjf --jsonl all.jsonl --checkpoint a.h5 --restart a.h5", 2},
                                                  {"apart.gjf", 1},
                                                  {"apart.gjf --checkpoint a.h5 --restart a.h5", 1},
                                                  {"second.gjf", 1},
                                                  {frames, 1},
                                                  {frames + " --checkpoint f.h5", 2}}) {
        clear();
        ASSERT_EQ(job("first.gjf").status, 0);
        const Finished stopped = stopped_in_a_hessian(command, ranks);
        ASSERT_EQ(stopped.status, 3) << command;
        const std::size_t advice = stopped.out.rfind("The same command goes on");
        ASSERT_NE(advice, std::string::npos) << command;
        const std::string line = stopped.out.substr(advice, stopped.out.find('\n', advice) - advice);
        const Finished rest = job(command + ' ' + line.substr(std::min(line.find("--restart"), line.size())));
        EXPECT_EQ(rest.status, 0) << command << rest.err;
        EXPECT_THAT(rest.out, HasSubstr("is of the same job")) << command;
    }
}

/// Random inputs, which are stopped and killed at random moments.
class RandomReruns : public Reruns {
protected:
    void try_seed(unsigned seed) {
        SCOPED_TRACE(seed);
        random_.seed(seed);
        clear();
        const bool is_chain = seed % 3 != 0, keeps_lines = choose({true, false});
        const std::string input = is_chain ? "a.gjf" : "a.xyz",
                          task = is_chain ? "" : "--task optimize+frequencies --method hf --basis 3-21g";
        write("start.gjf", "%chk=start\n#" + neutral);
        ASSERT_EQ(job("start.gjf").status, 0);
        copy_file(folder / "start.h5", folder / "c.h5");
        write(input, is_chain ? random_chain() : random_frames());
        const Stopwatch watch;
        const std::vector<double> expected = fresh(input, task);
        const double slice = watch.seconds() / 3;

        const std::string command =
            fmt::format("{} {} {} {}", input, task, keeps_lines ? "--jsonl all.jsonl" : "",
                        choose<std::string>({"", "--checkpoint-interval 0.01", " --checkpoint k.h5 --restart k.h5"}));
        SCOPED_TRACE(command + '\n' + read(input));
        const Finished last = run_to_the_end(command, slice, expected.size());
        ASSERT_EQ(last.status, 0) << last.err;
        std::vector<double> found = keeps_lines ? stored_energies() : energies_in(last.out), in_order = expected;
        if (!keeps_lines && !is_chain) {  // the log has the skipped frames first
            std::ranges::sort(found);
            std::ranges::sort(in_order);
        }
        EXPECT_THAT(found, Pointwise(DoubleNear(2e-6), in_order));
        if (keeps_lines) {
            EXPECT_EQ(lines().size(), expected.size());
        }
        EXPECT_THAT(files_named("_stopped"), IsEmpty());
    }

    int interruptions = 0;

private:
    template <class T>
    T choose(std::initializer_list<T> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    std::string random_chain() {
        std::string text;
        for (int job = 0, count = choose({3, 4, 5}); job < count; ++job) {
            const std::string route = fmt::format("# HF/{} {} ", choose({"3-21G", "6-31G", "6-31G*"}),
                                                  choose({"", "Opt", "Opt Freq", "Freq"}));
            text += (job > 0 ? link : "") + choose({"%chk=c\n", "%chk=c\n", "%oldchk=c\n", "%oldchk=c\n%chk=d\n"}) +
                    route +
                    choose<std::string>({neutral, "Geom=AllCheck\n\n", "Geom=AllCheck Guess=Read\n\n",
                                         "Geom=Check\n\nt\n\n1 2\n\n", "Geom=Check\n\nt\n\n0 1\n\n"});
        }
        return text;
    }

    std::string random_frames() {
        std::string text;
        for (int frame = 0, count = choose({2, 4, 5}); frame < count; ++frame)
            text += choose<std::string>({read("water.xyz"), read("peroxide.xyz"), "2\n\nF 0 0 0\nH 0 0 1\n"});
        return text;
    }

    [[nodiscard]] std::set<Json> successes() const {
        std::set<Json> all;
        for (const Json& line : lines()) {
            if (line["success"] == true)
                all.insert(line["extras"]["job"]["number"].dump() + line["extras"]["job"]["fingerprint"].dump());
        }
        return all;
    }

    Finished run_to_the_end(const std::string& command, double slice, std::size_t jobs) {
        for (int run = 0;; ++run) {
            const std::set<Json> before = successes();
            const int ranks = choose({1, 1, 2, 3}), signal = choose({SIGUSR1, SIGTERM, SIGHUP, SIGKILL, SIGKILL});
            const double delay = slice * double(random_() % 1000) / 500;
            Running running = start(command, ranks);
            running.until_logged("Hayate");
            if (run < 6 && running.finish(delay).status < 0) {
                ++interruptions;
                for (const pid_t rank : running.ranks()) kill(rank, signal);
                if (ranks == 1) running.send(signal);
            }
            Finished last = running.finish();
            EXPECT_TRUE(std::ranges::includes(successes(), before));
            // A run that is killed after its last result is a finished one.
            if (energies_in(last.out).size() == jobs && files_named(".jsonl").empty())
                return {0, last.out, last.err, last.json};
            if (last.status == 0 || last.status == 2 || run == 6) return last;
        }
    }

    std::mt19937 random_;  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(RandomReruns, EndAtTheFreshRunsResults) {
    for (unsigned seed = 1; seed <= 9; ++seed) try_seed(seed);
    EXPECT_GT(interruptions, 0);
}

using SlowRandomReruns = RandomReruns;

TEST_F(SlowRandomReruns, EndAtTheFreshRunsResults) {
    for (unsigned seed = 10; seed < 100; ++seed) try_seed(seed);
    EXPECT_GT(interruptions, 0);
}

}  // namespace
}  // namespace hayate
