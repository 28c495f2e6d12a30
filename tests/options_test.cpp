#include "options/options.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "app/command_line.hpp"
#include "core/text.hpp"
#include "driver/resolve_options.hpp"
#include "input_support.hpp"
#include "options/table.hpp"

namespace hayate {
namespace {

std::optional<Options> parse(const std::string& line, std::ostream& out) {
    const std::string whole = "hayate " + line;
    const std::vector<std::string_view> words = split(whole);
    return parse_options({words.begin(), words.end()}, out);
}

Options parse(const std::string& line, const std::vector<Argument>& of_file = {}) {
    std::ostringstream out;
    InputJob job{""};
    for (const Argument& argument : of_file)
        std::ranges::find(option_table(), argument.option, &Option::name)->read(job.options, argument);
    return resolve_options(parse(line, out).value(), job);
}

TEST(Options, HaveTheDocumentedDefaults) {
    const Options options = parse("water.xyz");
    EXPECT_EQ(options.input, "water.xyz");
    EXPECT_EQ(options.method + " " + options.basis, "pbe def2-svp");
    EXPECT_FALSE(options.grid);
    EXPECT_EQ(options.angular_form(), AngularForm::by_family);
    EXPECT_EQ(options.precision, Precision::mixed);
    EXPECT_EQ(options.overlap_cut, 1e-6);
    EXPECT_EQ(options.convergence, 1e-8);
    EXPECT_EQ(options.max_cycles, 100);
    EXPECT_FALSE(options.charge || options.multiplicity || options.json || options.benchmark ||
                 options.model_potential);
}

TEST(Options, ReadEveryValueInAnyCase) {
    const Options options = parse(
        "--method PW91 --basis=My.gbs --grid 99,590 --cartesian --charge -2 Water.xyz --multiplicity 1 --device GPU "
        "--eigensolver ScaLAPACK --reduction nccl --overlap-cut 1e-7 --convergence 1D-10 --max-cycles 7 --json "
        "Out.json "
        "--benchmark --model-potential --coulomb-skip 1e-12 --coulomb-double 0.01");
    EXPECT_EQ(options.input, "Water.xyz");
    EXPECT_EQ(options.method + " " + options.basis + " " + options.grid.value(), "pw91 My.gbs 99,590");
    EXPECT_EQ(options.angular_form(), AngularForm::cartesian);
    EXPECT_EQ(options.charge, -2);
    EXPECT_EQ(options.multiplicity, 1);
    EXPECT_EQ(options.device, DeviceChoice::gpu);
    EXPECT_EQ(options.eigensolver, EigensolverChoice::scalapack);
    EXPECT_EQ(options.reduction, ReductionChoice::nccl);
    EXPECT_EQ(options.overlap_cut, 1e-7);
    EXPECT_EQ(options.convergence, 1e-10);
    EXPECT_EQ(options.max_cycles, 7);
    EXPECT_EQ(options.json, "Out.json");
    EXPECT_TRUE(options.benchmark && options.model_potential);
    EXPECT_EQ(options.coulomb_skip, 1e-12);
    EXPECT_EQ(options.coulomb_double, 0.01);
    EXPECT_EQ(parse("a.xyz --precision Double").precision, Precision::double_only);
    EXPECT_EQ(parse("--spherical a.xyz").angular_form(), AngularForm::spherical);
}

TEST(Options, OverrideTheFiles) {
    const std::vector<Argument> file{{"--method", "hf"},
                                     {"--unrestricted", ""},
                                     {"--task", "optimize+frequencies"},
                                     {"--pressure", "2"},
                                     {"--freeze", "atoms 1"}};
    const Options all = parse("a.gjf --max-steps 5", file);
    EXPECT_TRUE(all.method == "hf" && all.unrestricted && all.tasks.optimize && all.pressure == 2 && all.freeze);
    const Options some = parse("a.gjf --method pbe --restricted --standard-state 1M", file);
    EXPECT_TRUE(some.method == "pbe" && !some.unrestricted && !some.pressure && some.freeze);
    const Options energy = parse("a.gjf --task energy", file);
    EXPECT_FALSE(energy.tasks.need_gradient() || energy.pressure || energy.freeze);
    const std::vector<Argument> scan{{"--task", "ts"}, {"--scan", "bond 1 2 by 0.1 3"}};
    EXPECT_TRUE(refuses([&] { return parse("a.gjf", scan); }, "--scan needs --task optimize"));
}

TEST(Options, OfAFileAreCheckedUnlessTheyAreOverridden) {
    const std::string keywords = R"({"driver": "energy", "model": {"method": "hf"}, "keywords": {"max_cycles": 0},
                                     "molecule": {"symbols": ["He"], "geometry": [0, 0, 0]}})";
    const auto resolved = [](const std::string& name, const std::string& text, const std::string& flags) {
        std::ostringstream out;
        return resolve_options(parse(name + flags, out).value(), jobs_in(name, text).front());
    };
    EXPECT_TRUE(refuses([&] { return resolved("a.json", keywords, ""); }, "--max-cycles takes a whole number"));
    EXPECT_EQ(resolved("a.json", keywords, " --max-cycles 3").max_cycles, 3);
    const std::string route = "# Freq Temperature=-5\n\ntitle\n\n0 1\nHe 0 0 0\n";
    EXPECT_TRUE(refuses([&] { return resolved("a.gjf", route, ""); }, "--temperature takes a number from 0.01"));
    EXPECT_EQ(resolved("a.gjf", route, " --temperature 300").temperature, 300);
}

TEST(Options, EachHaveAMemberOfTheirOwn) {
    for (const Option& option : option_table()) EXPECT_EQ(option_of(option.id).name, option.name);
}

TEST(Options, ReadSizesInDecimalAndBinaryUnits) {
    EXPECT_EQ(parse("a.xyz --gpu-memory 8GB").gpu_memory, 8e9);
    EXPECT_EQ(parse("a.xyz --gpu-memory 1.5gib").gpu_memory, 3 << 29);
    EXPECT_EQ(parse("a.xyz --gpu-memory 512M").gpu_memory, 1 << 29);
}

TEST(Options, TakeASelfTestInPlaceOfAnInput) {
    const Options options = parse("--self-test --device gpu --reduction nccl --nccl-timeout 2.5");
    EXPECT_TRUE(options.self_test);
    EXPECT_EQ(options.nccl_timeout, 2.5);
    EXPECT_EQ(parse("a.xyz --coulomb FMM").coulomb, CoulombChoice::fmm);
}

TEST(Options, WriteHelpAndVersion) {
    std::ostringstream help, version;
    EXPECT_FALSE(parse("--help", help));
    EXPECT_NE(help.str().find("--overlap-cut X"), std::string::npos);
    EXPECT_FALSE(parse("--version", version));
    EXPECT_TRUE(version.str().starts_with("hayate "));
}

TEST(Options, AcceptValuesThatAskForWhatIsDoneAnyway) {
    EXPECT_EQ(parse("--task Energy --guess atoms --fit none --dispersion none a.xyz").input, "a.xyz");
}

TEST(Options, ReplaceAFilesSolvent) {
    const std::vector<Argument> file{
        {"--solvent-model", "iefpcm"}, {"--cavity", "uff"}, {"--solvent", "water"}, {"--epsilon", "60"}};
    for (const auto& [line, identity] : {std::pair("", "iefpcm 60 uff"),
                                         {"--solvent thf", "iefpcm 7.4257 uff"},
                                         {"--epsilon 4", "iefpcm 4 uff"},
                                         {"--solvent-model smd", "smd 60 water"}})
        EXPECT_EQ(parse(std::string("a.gjf ") + line, file).continuum().value().identity(), identity);
    EXPECT_FALSE(parse("a.gjf --solvent none", file).continuum());
}

TEST(Options, RefuseFaultsWithTheirCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"", "no input file"},
        {"a.xyz --solvent-model smd", "needs --solvent or --epsilon"},
        {"a.xyz --solvent-model smd --epsilon 4", "SMD needs more than --epsilon"},
        {"a.xyz --solvent-model smd --solvent water --cavity uff", "radii of its own"},
        {"a.xyz --epsilon 0.5", "from 1 to"},
        {"a.xyz --epsilon 4 --solvent none", "contradicts"},
        {"a.xyz --epsilon 4 --smd-descriptors 1.4,0,0,30,0,0", "needs --solvent-model smd"},
        {"a.xyz --smd-descriptors 1.4,0,0,30,0,2", "psi in --smd-descriptors"},
        {"a.xyz --solvent water --point-charges q", "not supported"},
        {"a.xyz --task irc --point-charges q", "free molecule"},
        {"a.xyz b.xyz", "one input file"},
        {"--metod pbe a.xyz", "unknown option '--metod' (did you mean '--method'?)"},
        {"a.xyz --max_cycles=3", "did you mean '--max-cycles'?"},
        {"a.xyz -basis sto-3g", "did you mean '--basis'?"},
        {"a.xyz --eigensolver scalapak", "did you mean 'scalapack'?"},
        {"a.xyz --device cuda", "--device takes auto, cpu or gpu, not 'cuda'"},
        {"a.xyz --method", "--method needs a value"},
        {"a.xyz --json --benchmark", "--json needs a value"},
        {"a.xyz --charge 0.5", "whole number"},
        {"a.xyz --multiplicity 0", "at least 1"},
        {"a.xyz --method rohf --unrestricted", "--unrestricted contradicts"},
        {"a.xyz --method ROHF --guess mix", "--guess mix contradicts"},
        {"a.xyz --max-cycles -1", "at least 1"},
        {"a.xyz --convergence nan", "from 1e-13 to 0.01"},
        {"a.xyz --overlap-cut 0.1", "from 1e-12 to 0.01"},
        {"a.xyz --coulomb-skip 0", "from 1e-20 to 1e-08"},
        {"a.xyz --coulomb-skip 1e10", "from 1e-20 to 1e-08"},
        {"a.xyz --charge 1 --charge 1", "more than once"},
        {"a.xyz --benchmark --benchmark", "more than once"},
        {"a.xyz --benchmark=false", "benchmark"},
        {"a.xyz --spherical --cartesian", "contradicts"},
        {"a.xyz --precision double --coulomb-double 1", "contradicts"},
        {"a.xyz --coulomb-skip 1e-8 --coulomb-double 1e-9", "must not be above"},
        {"a.xyz --cube homo,density,HOMO", "twice"},
        {"a.xyz --cube homo1", "not 'homo1'"},
        {"a.xyz --cube-spacing 0.1", "needs --cube"},
        {"a.xyz --restricted --unrestricted", "contradicts"},
        {"a.xyz --thresholds tight", "needs --task"},
        {"a.xyz --gpu-memory 8", "such as 8GB"},
        {"a.xyz --gpu-memory 8GB --device cpu", "needs a GPU"},
        {"a.xyz --nccl-timeout 0", "from 0.001 to 3600"},
        {"a.xyz --nccl-timeout 5 --reduction mpi", "contradicts"},
        {"a.xyz --self-test", "takes no input file"},
        {"--self-test --json out.json", "--json does not apply"},
        {"--self-test --benchmark", "--benchmark does not apply"},
        {"a.xyz --device cpu --reduction nccl", "needs a GPU"},
        {"a.xyz --device cpu --eigensolver cusolver", "needs a GPU"},
    };
    for (const auto& bad : cases) EXPECT_TRUE(refuses([&] { return parse(bad.first); }, bad.second)) << bad.first;
}

TEST(Options, ReadTimesAsPeopleAndSlurmWriteThem) {
    const std::pair<const char*, double> times[] = {
        {"90", 90},     {"1.5s", 1.5},     {"45min", 2700},  {"45M", 2700},     {"12h", 43200},        {"2d", 172800},
        {"10:30", 630}, {"1:00:05", 3605}, {"1-12", 129600}, {"1-0:30", 88200}, {"1-12:00:01", 129601}};
    for (const auto& [text, seconds] : times)
        EXPECT_EQ(parse(std::string("a.xyz --time-limit ") + text).time_limit, seconds) << text;
    for (const std::string bad :
         {"0", "-5", "h", "1:", ":5", "1::2", "1:2:3:4", "1:2-3", "1-2-3", "1h30", "nan", "1.5:00"})
        EXPECT_TRUE(refuses([&] { return parse("a.xyz --rank-timeout=" + bad); }, "takes a time")) << bad;
}

}  // namespace
}  // namespace hayate
