#include "program/program.hpp"

namespace hayate {
namespace {

using Fitted = Program;

TEST_F(Fitted, OptionsThatCannotBeHonouredAreRefused) {
    const TemporaryFile iodide("i.xyz", "1\n\nI 0 0 0\n"), oxygen_only("aux.nw", "O S\n1.0 1.0\n"),
        both("both.nw", "O S\n1.0 1.0\nH S\n1.0 1.0\n");
    const std::vector<std::pair<std::string, std::string>> cases{
        {water + " --aux-basis def2-universal-jfit", "needs --fit"},
        {water + " --fit jk --method hf --aux-basis def2-universal-jfit", "needs a JKFIT set"},
        {water + " --fit j --aux-basis def2-svp", "needs a JFIT or JKFIT set"},
        {water + " --fit j --aux-basis " + oxygen_only.path(), "no functions for H"},
        {water + " --fit j --aux-basis " + both.path() + " --json " + both.path(), "the basis file"},
        {water + " --basis cc-pvdz-rifit", "is an auxiliary set"},
        {water + " --all-electron", "needs --method ri-mp2"},
        {water + " --mp2-basis cc-pvdz-rifit", "needs --method ri-mp2"},
        {water + " --method ri-mp2 --dispersion d3bj", "holds the dispersion"},
        {water + " --method ri-mp2 --task gradient", "has no gradient"},
        {water + " --method ri-mp2 --task optimize", "has no gradient"},
        {water + " --method ri-mp2 --charge 1 --multiplicity 2 --restricted", "only unrestricted"},
        {water + " --method b2plyp-d3bj --task gradient", "b2plyp has no gradient"},
        {water + " --method revdsd-pbep86-d4 --dispersion d3bj", "has its own"},
        {iodide.path() + " --charge -1 --basis 3-21g --fit j", "all the electrons of I"}};
    for (const auto& [arguments, cause] : cases) {
        const Finished job = run(arguments);
        EXPECT_EQ(job.status, 2) << arguments;
        EXPECT_THAT(job.err, HasSubstr(cause));
    }
}

TEST_F(Fitted, Mp2ReportsItsPartsAndOnlyAfterAConvergedScf) {
    const Finished job = run(water + " --method RI-MP2");
    const Json properties = job.result().at("properties");
    const double reference = properties.at("scf_total_energy"),
                 same = properties.at("mp2_same_spin_correlation_energy"),
                 opposite = properties.at("mp2_opposite_spin_correlation_energy");
    EXPECT_NEAR(reference, run(water + " --method hf").energy(), 1e-7);
    EXPECT_NEAR(job.energy(), reference + same + opposite, 1e-10);
    EXPECT_NEAR(job.extra("mp2").at("scs_total_energy"), reference + same / 3 + 1.2 * opposite, 1e-10);
    EXPECT_THAT(job.out, HasSubstr("def2-SVP-RIFIT"));

    const Finished cut_short = run(water + " --method ri-mp2 --max-cycles 3");
    EXPECT_EQ(cut_short.status, 3);
    EXPECT_FALSE(cut_short.result().at("properties").contains("mp2_total_energy"));
}

TEST_F(Fitted, ADoubleHybridReportsItsShareOfMp2) {
    const Finished job = run(water + " --method revDSD-PBEP86-D4 --basis 6-31g --grid coarse");
    const Json properties = job.result().at("properties"), mp2 = job.extra("mp2"), terms = job.extra("energy_terms");
    const double share = 0.5922 * double(mp2.at("opposite_spin")) + 0.0636 * double(mp2.at("same_spin"));
    EXPECT_NEAR(job.energy(), double(properties.at("scf_total_energy")) + share, 1e-10);
    EXPECT_NEAR(terms.at("mp2_correlation"), share, 1e-10);
    EXPECT_LT(terms.at("dispersion"), 0);
    EXPECT_FALSE(properties.contains("mp2_total_energy"));
}

TEST_F(Fitted, ACounterpoiseCorrectionCorrelatesItsFragments) {
    const TemporaryFile dimer(
        "he2.gjf", "#HF/cc-pVDZ Counterpoise=2\n\nHe2\n\n0 1\nHe(Fragment=1) 0 0 0\nHe(Fragment=2) 0 0 3\n\n");
    const TemporaryFile atom("he.xyz", "1\n\nHe 0 0 0\n");
    EXPECT_NEAR(run(dimer.path() + " --method ri-mp2").extra("counterpoise").at(0).at("alone"),
                run(atom.path() + " --method ri-mp2 --basis cc-pvdz").energy(), 1e-8);
}

TEST_F(Fitted, ARerunWithAnotherFitSkipsNothing) {
    const TemporaryFile lines("fits.jsonl", "");
    for (const char* options :
         {"", " --all-electron", " --mp2-basis cc-pvdz-rifit", " --fit j", " --fit jk", " --fit j"})
        ASSERT_EQ(run(water + " --method ri-mp2 --basis sto-3g --jsonl " + lines.path() + options).status, 0);
    EXPECT_EQ(std::ranges::count(contents(lines.path()), '\n'), 5);
}

TEST_F(Fitted, ACheckpointOfAnotherFitIsAnotherJobs) {
    const TemporaryFile file("fit.h5", "");
    const std::string job = water + " --method hf --basis sto-3g ";
    ASSERT_EQ(run(job + "--fit j --checkpoint " + file.path()).status, 0);
    EXPECT_THAT(run(job + "--fit j --restart " + file.path()).out, HasSubstr("of the same job"));
    EXPECT_THAT(run(job + "--fit j --aux-basis cc-pvtz-jkfit --restart " + file.path()).out,
                HasSubstr("differs in --aux-basis"));
}

}  // namespace
}  // namespace hayate
