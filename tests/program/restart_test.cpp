// Checkpoints, and what --restart makes of them.
#include <random>

#include "program/running.hpp"

namespace hayate {
namespace {

using Restart = InAFolder;
using ::testing::DoubleNear, ::testing::Not, ::testing::Pointwise;

std::vector<double> geometry(const Finished& job) { return job.result().at("molecule").at("geometry"); }
int cycles(const Finished& job) { return job.result().at("properties").at("scf_iterations"); }

using SlowRestart = Restart;

TEST_F(SlowRestart, EndsAtTheSameMinimumAfterEachOfAHundredKills) {
    const std::string task = "peroxide.xyz --task optimize --method hf --basis 3-21g" + resumes;
    const Stopwatch watch;
    const Finished whole = job(task);
    ASSERT_EQ(whole.status, 0) << whole.err;
    std::uniform_real_distribution<double> moment(0, watch.seconds());
    std::mt19937 random(7);
    int with_steps = 0;
    for (int kills = 0; kills < 100;) {
        remove(folder / "c.h5");
        Running victim = start(task);
        std::this_thread::sleep_for(std::chrono::duration<double>(moment(random)));
        victim.send(SIGKILL);
        if (victim.finish().status != 128 + SIGKILL) continue;
        ++kills;
        with_steps += holds_gradients(1) ? 1 : 0;
        const Finished rest = job(task);
        ASSERT_EQ(rest.status, 0) << rest.err;
        EXPECT_NEAR(rest.energy(), whole.energy(), 1e-8);
        EXPECT_THAT(geometry(rest), Pointwise(DoubleNear(1e-4), geometry(whole)));
        EXPECT_EQ(rest.extra("optimization_steps"), whole.extra("optimization_steps"));
    }
    EXPECT_GT(with_steps, 0);
}

// Each run is stopped as soon as its log has come a little further than the last one's.
TEST_F(Restart, TakesEveryTaskThroughManyStopsOnChangingRanks) {
    write("hcn.xyz", "3\n\nC 0 0 0\nN 0 0 1.19\nH 1.15 0 0.45\n");
    for (const auto& [task, keys] : std::vector<std::pair<std::string, std::vector<const char*>>>{
             {"hcn.xyz --task ts+frequencies+irc --hessian-method analytic",
              {"/frequencies/0", "/irc/forward/minimum/energy", "/irc/backward/points/3/energy"}},
             {"hcn.xyz --task frequencies --hessian-method differences", {"/frequencies/2"}},
             {"peroxide.xyz --task optimize --scan 'dihedral 3 1 2 4 60 180 5'",
              {"/scan/1/energy", "/scan/4/energy"}}}) {
        const std::string arguments = task + " --method hf --basis 6-31g*";
        const Finished whole = job(arguments + " --checkpoint whole.h5");
        ASSERT_EQ(whole.status, 0) << whole.err;
        remove(folder / "c.h5");
        const double slice = whole.extra("timings").at("wall_s").get<double>() / 8;
        Finished last;
        int runs = 0;
        for (std::size_t done = 0; runs == 0 || last.status != 0; ++runs) {
            Running running = start(arguments + resumes, 1 + runs % 2);
            ASSERT_TRUE(running.until_logged("memory of the host"));
            if (running.finish(slice * (1 + runs / 8.0)).status < 0) running.send(SIGUSR1);
            last = running.finish();
            ASSERT_THAT(last.status, testing::AnyOf(0, 3)) << last.err;
            ASSERT_TRUE(last.status == 0 || last.extra("stop_reason") == "signal") << last.out;
            EXPECT_GE(checkpoint().gradients(), std::exchange(done, checkpoint().gradients()));
        }
        EXPECT_GT(runs, 1);
        EXPECT_EQ(checkpoint().gradients(), checkpoint("whole.h5").gradients());
        for (const char* key : keys) {
            const Json::json_pointer pointer(std::string("/extras") + key);
            const double expected = whole.result().at(pointer);
            EXPECT_NEAR(last.result().at(pointer), expected, std::abs(expected) > 500 ? 0.1 : 1e-6) << key;
        }
    }
}

TEST_F(Restart, GoesOnWithAnSCFAndKeepsItsState) {
    write("h2.xyz", "2\n\nH 0 0 0\nH 0 0 2.5\n");
    for (const std::string task : {"water.xyz --grid coarse", "water.xyz --method rohf --charge 1 --multiplicity 2",
                                   "h2.xyz --method hf --guess mix"}) {
        const Finished whole = job(task);
        ASSERT_EQ(job(task + " --max-cycles 3 --checkpoint c.h5").status, 3);
        EXPECT_EQ(checkpoint().ended, "not_converged");
        const Finished rest = job(task + resumes + " --eigensolver scalapack", 3), again = job(task + resumes);
        ASSERT_EQ(rest.status, 0) << rest.err;
        EXPECT_NEAR(rest.energy(), whole.energy(), 1e-7) << task;
        EXPECT_NEAR(again.energy(), whole.energy(), 1e-7) << task;
        EXPECT_LE(cycles(again), 3) << task;
    }
}

TEST_F(Restart, ProjectsOrbitalsIntoAnotherBasisGeometryOrCharge) {
    ASSERT_EQ(job("water.xyz --method hf --basis def2-tzvp --checkpoint c.h5").status, 0);
    write("moved.xyz", "3\n\nO 5.01 -0.02 0.12\nH 5.05 0.77 -0.47\nH 4.97 -0.75 -0.49\n");
    write("turned.xyz", "3\n\nO 0.12 -0.02 0.01\nH -0.47 0.76 0.05\nH -0.48 -0.75 -0.03\n");
    const auto first_error = [](const Finished& job) {
        return std::abs(std::stod(job.out.substr(job.out.find("\n      2 ") + 9)) - job.energy());
    };
    for (const auto& [task, closer] : {std::pair{"water.xyz --basis def2-svp", true},
                                       {"water.xyz --basis 6-31g*", true},
                                       {"moved.xyz --basis cc-pvtz", true},
                                       {"turned.xyz --basis def2-tzvp", false},
                                       {"water.xyz --charge 1 --multiplicity 2", false}}) {
        const std::string arguments = std::string(task) + " --method hf";
        const Finished fresh = job(arguments), projected = job(arguments + " --restart c.h5", 2);
        ASSERT_EQ(projected.status, 0) << projected.err;
        EXPECT_THAT(projected.out, HasSubstr("only its orbitals are used"));
        EXPECT_NEAR(projected.energy(), fresh.energy(), 1e-7) << task;
        EXPECT_TRUE(!closer || first_error(projected) < first_error(fresh) / 10) << task;
    }
}

TEST_F(Restart, NeverTakesAnotherJobsEnergiesNorLosesThem) {
    const std::string task = "peroxide.xyz --task optimize" + minimal;
    ASSERT_EQ(job(task + " --max-steps 3 --checkpoint c.h5").status, 3);
    const std::string before = read("c.h5"), other = "peroxide.xyz --task optimize --method hf --basis 3-21g";
    const Finished refused = job(other + resumes);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("differs in the basis, and its 3 gradients would be lost"));
    EXPECT_EQ(read("c.h5"), before);
    for (const std::string& changed : {other, task + " --freeze 'bond 1 2'", task + " --charge 2"}) {
        const Finished finished = job(changed + " --max-steps 2 --restart c.h5");
        ASSERT_THAT(finished.status, testing::AnyOf(0, 3)) << finished.err;
        EXPECT_THAT(finished.out, Not(HasSubstr("stored  "))) << changed;
    }
    EXPECT_THAT(job(task + resumes).out, HasSubstr("stored  "));
}

TEST_F(Restart, RefusesABadFileByNameAndLeavesIt) {
    ASSERT_EQ(job("peroxide.xyz --checkpoint c.h5" + minimal).status, 0);
    const std::string whole = read("c.h5");
    for (const auto& [bytes, cause] : {std::pair{whole.substr(0, whole.size() - 1), "truncated or damaged"},
                                       {whole.substr(0, 100), "truncated or damaged"},
                                       {"some notes", "not a Hayate checkpoint"}}) {
        write("bad.h5", bytes);
        for (const char* options :
             {" --restart bad.h5", " --checkpoint bad.h5", " --restart bad.h5 --checkpoint bad.h5"}) {
            const Finished finished = job("peroxide.xyz" + minimal + options, options[3] == 'c' ? 2 : 1);
            EXPECT_EQ(finished.status, 2);
            EXPECT_EQ(finished.messages(), 1);
            EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("bad.h5: "), HasSubstr(cause)));
            EXPECT_EQ(read("bad.h5"), bytes);
        }
    }
    EXPECT_THAT(job("water.xyz --restart c.h5").err, HasSubstr("c.h5: it is a checkpoint of another molecule"));
    EXPECT_THAT(job("water.xyz --restart none.h5").err, HasSubstr("none.h5: cannot be read"));
}

TEST_F(Restart, NoOutputOverwritesAnInputOrAnotherOutput) {
    ASSERT_EQ(start("water.xyz --task frequencies --checkpoint job.h5" + minimal, 1, "hessian").finish().status, 0);
    create_symlink(folder / "water.xyz", folder / "link.h5");
    for (const auto& [name, options] : {std::pair{"job", "--checkpoint link.h5"},
                                        {"job", "--checkpoint ./job.json"},
                                        {"job", "--task optimize --checkpoint water_final.xyz"}}) {
        const Finished finished = start(std::string("water.xyz ") + options, 1, name).finish();
        EXPECT_EQ(finished.status, 2);
        EXPECT_THAT(finished.err, HasSubstr("would overwrite"));
    }
    const std::string hessian = (folder / "hessian.json").string(), stored = (folder / "job.h5").string();
    for (const std::string& options :
         {"--json " + water, fmt::format("--task optimize --hessian {0} --json {0}", hessian),
          fmt::format("--restart {0} --json {0}", stored)})
        EXPECT_THAT(run(water + " " + options).err, HasSubstr("the JSON result would overwrite"));
}

TEST_F(Restart, OpensTheFileOfVersion1) {
    const Finished rest =
        job("water.xyz --task optimize+frequencies --restart " HAYATE_SOURCE "/tests/data/checkpoint_1.h5" + minimal);
    ASSERT_EQ(rest.status, 0) << rest.err;
    EXPECT_THAT(rest.out,
                testing::AllOf(HasSubstr("is of the same job"), HasSubstr("The Hessian is the checkpoint's")));
    EXPECT_LE(cycles(rest), 3);
    EXPECT_NEAR(rest.energy(), -74.96590, 1e-5);  // the sources are in tasks_test.cpp
    EXPECT_THAT(rest.extra("frequencies").get<std::vector<double>>(),
                Pointwise(DoubleNear(3), {2170.0, 4140.0, 4391.1}));
}

TEST_F(Restart, TwoJobsOnOnePathKeepItWhole) {
    Running first = start(long_job + " --prefix a --checkpoint c.h5", 1, "a");
    Running second = start("peroxide.xyz --task optimize+frequencies --grid coarse --checkpoint c.h5", 1, "b");
    std::set<std::size_t> molecules;
    first.until([&] {
        if (exists(folder / "c.h5")) molecules.insert(checkpoint().molecule.atoms.size());  // throws unless it is whole
        return false;
    });
    EXPECT_EQ(first.finish().status, 0);
    EXPECT_EQ(second.finish().status, 0);
    EXPECT_EQ(molecules.size(), 2);
    EXPECT_EQ(checkpoint().ended, "converged");
}

}  // namespace
}  // namespace hayate
