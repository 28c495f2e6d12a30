#include "program/program.hpp"

namespace hayate {
namespace {

using Fast = Program;

TEST_F(Fast, ChoosesByTheMethodAndTheBasisAndLeavesWhatIsNamed) {
    const TemporaryFile hydrogen("h2.xyz", "2\n\nH 0 0 0\nH 0 0 0.74\n"), own("own.nw", "H S\n1.0 1.0\n");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"--method hf --basis def2-svp", "no fit, and analytic exchange\n"},
        {"--method hf --basis def2-svpd", "density fitting, and seminumerical exchange\n"},
        {"--method hf --basis " + own.path(), "density fitting, and seminumerical exchange\n"},
        {"--method pbe --basis def2-tzvp", "density fitting\n"},
        {"--method hf --basis def2-tzvp --fit none", "no fit, and seminumerical exchange\n"},
        {"--method hf --basis def2-tzvp --fit jk", "density fitting\n"},
        {"--method hf --basis def2-tzvp --exchange analytic", "density fitting, and analytic exchange\n"}};
    for (const auto& [options, choice] : cases)
        EXPECT_THAT(run(hydrogen.path() + " --fast --dry-run " + options).out, HasSubstr(choice)) << options;
}

TEST_F(Fast, RefusesWhatItCannotHonour) {
    const TemporaryFile iodide("i.xyz", "1\n\nI 0 0 0\n");
    const std::vector<std::pair<std::string, std::string>> cases{
        {water + " --aux-basis def2-universal-jfit", "--fast has not chosen"},
        {water + " --basis def2-tzvp --exchange-grid fine", "--fast has not chosen"},
        {iodide.path() + " --charge -1 --basis 3-21g --fit j", "all the electrons of I"}};
    for (const auto& [arguments, cause] : cases) {
        const Finished job = run(arguments + " --fast");
        EXPECT_EQ(job.status, 2) << arguments;
        EXPECT_THAT(job.err, HasSubstr(cause));
    }
}

TEST_F(Fast, IsNearTheExactResultAndIsAJobOfItsOwn) {
    const TemporaryFile file("fast.h5", "");
    const std::string job = water + " --method b3lyp --basis def2-svpd --grid coarse --precision double ";
    const Finished fast = run(job + "--fast --checkpoint " + file.path());
    const Json keywords = fast.result().at("keywords");
    EXPECT_EQ(keywords.at("fast"), true);
    EXPECT_EQ(keywords.at("fit"), "j");
    EXPECT_EQ(keywords.at("aux_basis"), "def2-universal-JKFIT");
    EXPECT_EQ(keywords.at("exchange"), "seminumerical");

    const Finished again = run(job + "--fast --restart " + file.path());
    EXPECT_THAT(again.out, HasSubstr("of the same job"));
    EXPECT_NEAR(again.energy(), fast.energy(), 1e-8);

    const Finished exact = run(job + "--restart " + file.path());
    EXPECT_THAT(exact.out, HasSubstr("--fast"));
    EXPECT_NEAR(fast.energy(), exact.energy(), 8e-5);
    EXPECT_GT(std::abs(fast.energy() - exact.energy()), 1e-6);
}

}  // namespace
}  // namespace hayate
