#include "driver/identity.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <sstream>

#include "app/command_line.hpp"
#include "core/text.hpp"
#include "driver/model.hpp"
#include "driver/resolve_options.hpp"
#include "input_support.hpp"

namespace hayate {
namespace {

const std::string water_frame = "3\nwater\nO 0 0 0.12\nH 0 0.76 -0.47\nH 0 -0.76 -0.47\n",
                  water_section = "\n\nwater\n\n0 1\nO 0 0 0.12\nH 0 0.76 -0.47\nH 0 -0.76 -0.47\n\n";

struct JobIdentity {
    std::string fingerprint;
    Checkpoint checkpoint;
};

JobIdentity identity_with(const std::string& flags, const std::string& name = "a.xyz",
                          const std::string& text = water_frame) {
    const std::string line = fmt::format("hayate {} {}", name, flags);
    const std::vector<std::string_view> words = split(line);
    std::ostringstream unheard;
    InputJob input = jobs_in(name, text).front();
    const Options options = resolve_options(parse_options({words.begin(), words.end()}, unheard).value(), input);
    const KohnShamModel model = make_model(options, input);
    return {fingerprint({input, options}),
            {"", "", model.molecule, checkpoint_settings(options, model, {}), model.basis_set, {}, {}, {}}};
}

/// These were read from files that version 0.1.0 wrote.
TEST(Identity, IsWhatEarlierReleasesHaveStored) {
    const TemporaryFile charges("charges", "3 0 0 0.5\n");
    const struct {
        std::string name, text, flags, fingerprint, settings;
    } jobs[] = {
        {"a.xyz", water_frame, "", "28a62c489a928062", "grid=fine; method=pbe"},
        {"a.xyz", water_frame,
         "--method b3lyp --unrestricted --dispersion d3bj --basis sto-3g --grid 50,194 --cartesian --charge 1 "
         "--multiplicity 2 --stability --precision double --convergence 1e-11 --overlap-cut 1e-7",
         "347461a20f9e3c89",
         "convergence=1e-11; dispersion=d3bj; grid=50,194; method=b3lyp; overlap-cut=1e-07; precision=double; "
         "stability=true; unrestricted=true"},
        {"a.xyz", water_frame,
         "--basis sto-3g --spherical --restricted --multiplicity 3 --model-potential --coulomb-skip 1e-12 "
         "--coulomb-double 0.01 --populations none --benchmark --molden m.molden --fchk f.fchk --cube homo,density "
         "--cube-spacing 0.5 --cube-margin 1",
         "75f31da2a8addaa1",
         "coulomb-double=0.01; coulomb-skip=1e-12; grid=fine; method=pbe; model-potential=true; restricted=true"},
        {"a.xyz", water_frame,
         "--method ri-mp2 --all-electron --mp2-basis cc-pvdz-rifit --fit jk --aux-basis def2-universal-jkfit --guess "
         "mix",
         "c73366d3c3c2a7a2", "aux-basis=def2-universal-JKFIT; fit=jk; guess=mix; method=ri-mp2; unrestricted=true"},
        {"a.xyz", water_frame, "--basis sto-3g --epsilon 30 --solvent-model smd --smd-descriptors 1.4,0,0,30,0,0",
         "915cac339f1e16e2", "grid=fine; method=pbe; solvent=smd 30 1.4,0,0,30,0,0"},
        {"a.xyz", water_frame, "--method hf --basis sto-3g --task gradient --point-charges " + charges.path(),
         "75be6c971f788312", "method=hf; point-charges=f5b978c58ec65ecf"},
        {"a.xyz", water_frame,
         "--method hf --basis sto-3g --task optimize+frequencies --thresholds loose --temperature 310 --standard-state "
         "1M --quasi-harmonic --symmetry-number 2",
         "e8b8b475396f0bef", "method=hf"},
        {"a.gjf",
         "# HF/STO-3G Opt=(Tight,MaxStep=5,ModRedundant) Freq Pressure=2 SCF=Conver=12" + water_section + "B 1 2 F\n",
         "", "99a19d319fcb1f9e", "convergence=1e-12; freeze=bond 1 2; method=hf"},
        {"a.gjf", "# UPBEPBE/3-21G EM=GD3 Int=FineGrid SCRF=(CPCM,Solvent=THF) Force" + water_section, "",
         "0d041e70f6eedfc7", "dispersion=d3zero; grid=fine; method=pbe; solvent=cpcm 7.4257 uff; unrestricted=true"},
        {"a.json", R"({"driver": "gradient", "model": {"method": "B3LYP", "basis": "STO-3G"},
             "keywords": {"cartesian": false, "solvent": "water", "convergence": 1e-11, "fit": "J"},
             "molecule": {"symbols": ["H", "H"], "geometry": [0, 0, 0, 0, 0, 1.4]}})",
         "", "5be57881aba6c7ae",
         "aux-basis=def2-universal-JFIT; convergence=1e-11; fit=j; grid=fine; method=b3lyp; solvent=cpcm 78.3553 "
         "bondi"},
    };
    for (const auto& job : jobs) {
        const JobIdentity found = identity_with(job.flags, job.name, job.text);
        std::vector<std::string> settings;
        for (const auto& [name, value] : found.checkpoint.settings)
            settings.push_back(fmt::format("{}={}", name, value));
        EXPECT_EQ(found.fingerprint, job.fingerprint) << job.flags << job.text;
        EXPECT_EQ(fmt::format("{}", fmt::join(settings, "; ")), job.settings);
    }
}

/// Whether some value of the option makes a job differ from one that lacks it. The values and jobs are tried in turn,
/// so that most new options need none of their own.
template <class Differ>
bool can_change(const Option& option, const Differ& differ) {
    const TemporaryFile charges("charges", "3 0 0 0.5\n");
    const std::string values =
        "2 3 589 0.5 1e-3 1e-11 hf 6-31g gradient d3bj j def2-universal-jkfit cc-pvdz-rifit water iefpcm uff O=2 "
        "1.4,0,0,30,0,0 tight forward 1M mix double homo none coarse fine sparse seminumerical " +
        charges.path();
    for (const std::string job :
         {"", "--multiplicity 3", "--basis 6-31g*", "--fit j", "--method ri-mp2", "--solvent thf",
          "--solvent thf --solvent-model smd", "--task optimize", "--task irc", "--task frequencies", "--cube lumo",
          "--method b97m-v", "--method hf", "--method hf --exchange seminumerical", "--task polarizability",
          "--task raman+nmr --spectra"}) {
        const JobIdentity without = identity_with(job);
        for (const std::string_view value : split(values)) {
            try {
                if (differ(without,
                           identity_with(fmt::format("{} {} {}", job, option.name, option.is_flag() ? "" : value))))
                    return true;
            } catch (const InputError&) {
                continue;  // this value or this job does not suit the option
            }
        }
    }
    return false;
}

TEST(Identity, ChangesWithEachOptionThatAffectsAJob) {
    const auto in_lines = [](const JobIdentity& a, const JobIdentity& b) { return a.fingerprint != b.fingerprint; };
    const auto in_checkpoints = [](const JobIdentity& a, const JobIdentity& b) {
        return !differences_between(a.checkpoint, b.checkpoint).empty();
    };
    for (const Option& option : option_table()) {
        if (option.affects == Affects::nothing) continue;
        EXPECT_TRUE(can_change(option, in_lines)) << option.name;
        EXPECT_TRUE(option.affects != Affects::energies || can_change(option, in_checkpoints)) << option.name;
    }
}

/// A job that differs only in one of these reuses the other's result, so a new one must be added here on purpose.
TEST(Identity, LeavesOutOnlyWhereAndHowAJobRuns) {
    std::vector<std::string_view> left_out;
    for (const Option& option : option_table()) {
        if (option.affects == Affects::nothing) left_out.push_back(option.name);
    }
    EXPECT_THAT(
        left_out,
        testing::UnorderedElementsAreArray(split(
            "--allow-missing-hydrogens --max-steps --hessian --compute-hessian --hessian-method --trust-radius "
            "--prefix --max-cycles "
            "--device "
            "--coulomb --memory --gpu-memory --eigensolver --reduction --nccl-timeout --dry-run --serve --self-test "
            "--checkpoint --checkpoint-interval --restart --time-limit --rank-timeout --json --jsonl")));
    EXPECT_EQ(identity_with("--max-cycles 7 --device cpu --coulomb fmm --json a.json").fingerprint,
              identity_with("").fingerprint);
}

}  // namespace
}  // namespace hayate
