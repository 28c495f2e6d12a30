#include "io/gaussian/gaussian_input.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "chem/basis.hpp"
#include "geometry/internal.hpp"
#include "io/basis/basis_library.hpp"
#include "random_files.hpp"

namespace hayate {
namespace {

using support::same_atoms, support::Typist;
using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

const std::string water_atoms = "O 0.0 0.0 0.12\nH 0.0 0.76 -0.47\nH 0.0 -0.76 -0.47\n";

InputJob gaussian_job(const std::string& route, const std::string& atoms = water_atoms,
                      const std::string& charge = "0 1") {
    return jobs_in("a.gjf", fmt::format("#{}\n\ntitle\n\n{}\n{}", route, charge, atoms)).front();
}

/// Sorted, and without the defaults.
std::string settings_in(const InputJob& job) {
    std::vector<std::string> words = options_in(job);
    for (const char* usual : {"method=hf", "basis=sto-3g", "task=energy"}) std::erase(words, usual);
    std::ranges::sort(words);
    return fmt::format("{}", fmt::join(words, " "));
}

TEST(GaussianRoute, BecomesOptions) {
    const std::pair<const char*, const char*> cases[] = {
        {"", ""},
        {"PBEPBE/Def2SVPP", "basis=Def2SVPP method=pbe"},
        {"p 6-31G (d, p), upbe1pbe", "basis=6-31G(d,p) method=pbe0 unrestricted"},
        {"N ROB3LYP / cc-pVDZ/Force", "basis=cc-pVDZ method=b3lyp restricted task=gradient"},
        {"t LSDA\n# em=gd3bj\n int = ultrafine", "dispersion=d3bj grid=ultrafine method=svwn"},
        {" wB97XD Int(Grid=99590) SCF(XQC, MaxCyc=200 Conver=10)",
         "convergence=1e-10 grid=99,590 max-cycles=200 method=wb97x-d"},
        {" Integral=Grid=SuperFine EmpiricalDisp=GD3", "dispersion=d3zero grid=175,974"},
        {" Opt=(TS,CalcFC,NoEigen,MaxStep=5) Freq=NoRaman Temp=310 Pressure=2",
         "compute-hessian=first pressure=2 task=ts+frequencies temperature=310 trust-radius=0.05"},
        {" OPT(calcall,tight,maxcycle=9)", "compute-hessian=1 max-steps=9 task=optimize+frequencies thresholds=tight"},
        {" IRC=(CalcFC,Reverse,MaxPoints=20,StepSize=10)",
         "irc-direction=backward irc-points=20 irc-step=0.1 task=irc"},
        {" BP86/Def2TZVP/W06", "aux-basis=def2-universal-jfit basis=Def2TZVP fit=j method=bp86"},
        {" SCRF=(CPCM,Solvent=n,n-DiMethylFormamide)", "cavity=uff solvent-model=cpcm solvent=N,N-dimethylformamide"},
        {" SCRF(Solvent=1,1,1-TriChloroEthane,PCM,SMD)", "solvent-model=smd solvent=1,1,1-trichloroethane"},
        {" SCRF=Solvent=1,4-Dioxane,SP", "cavity=uff solvent-model=iefpcm solvent=1,4-dioxane"},
        {" RHF Stable=Opt", "stability unrestricted"},
        {" UHF Guess=Mix Stable", "guess=mix stability unrestricted"}};
    for (const auto& [route, expected] : cases) EXPECT_EQ(settings_in(gaussian_job(route)), expected) << route;
}

TEST(GaussianRoute, TellsASolventsSectionFromVariables) {
    const std::string atoms = "H\nH 1 r\n\nr=0.7\n\n";
    const InputJob job = gaussian_job(" SCRF=Read", atoms + "eps=4\nEpsInf = 2\n\n");
    EXPECT_EQ(settings_in(job), "cavity=uff epsilon=4 solvent-model=iefpcm solvent=water");
    EXPECT_THAT(job.notes, ElementsAre("passed over: EpsInf=2"));
    EXPECT_TRUE(
        refuses([&] { return gaussian_job(" SCRF=(SMD,Read)", atoms + "EpsInf=2\n"); }, "hbondacidity is missing"));
    EXPECT_TRUE(
        refuses([&] { return gaussian_job(" SCRF=Read", atoms + "Radii=UAHF\n"); }, "'Radii=UAHF' is not supported"));
}

TEST(GaussianRoute, TellsPointChargesFromAtoms) {
    const std::string sections = "1 0 0 0\n1 0 0 1\n\n2 0 0 1\n3.5,1,0,-0.5\n\nH 0\nsto-3g\n****\n";
    for (const auto& [route, unit] : {std::pair(" Gen Charge NoSymm", angstrom_per_bohr),
                                      {" Gen Charge=Bohrs Symm=None", 1},
                                      {" Gen Charge Units=AU NoSymm", 1},
                                      {" Gen Charge=Ang Units=AU NoSymm", angstrom_per_bohr}}) {
        const InputJob job = gaussian_job(route, sections);
        EXPECT_EQ(job.molecule.atoms.size(), 2);
        ASSERT_EQ(job.point_charges.size(), 2);
        EXPECT_NEAR(job.point_charges[1].position.x * unit, 3.5, 1e-12) << route;
        EXPECT_EQ(job.point_charges[1].charge, -0.5);
    }
    EXPECT_TRUE(
        refuses([] { return gaussian_job(" Charge NoSymm", "1 0 0 0\n\n1 0 0 1\n\n2 0 0 1\n"); }, "may be atoms"));
}

TEST(GaussianRoute, NotesWhatOnlyPrints) {
    const InputJob job =
        gaussian_job("P NoSymm IOp(6/7=3,3/33=1) Pop=(Full,NBO) Temperature=300 GFInput", water_atoms + "\nB 1 2 F");
    EXPECT_EQ(settings_in(job), "");
    EXPECT_THAT(job.notes,
                ElementsAre("passed over: NoSymm, IOp=6/7=3, IOp=3/33=1, Pop=(Full,NBO), GFInput, Temperature=300"));
    EXPECT_THAT(job.warnings, ElementsAre(HasSubstr("'Pop=NBO' is passed over"), HasSubstr("from line 10 on")));
}

TEST(GaussianRoute, RefusesByName) {
    const std::pair<const char*, const char*> cases[] = {
        {" MP2/6-31G", "line 1: 'MP2' is unknown or not supported"},
        {" HF\n TD(NStates=3)", "line 2: 'TD(NStates=3)' is not supported"},
        {" IOp(6/7=3,3/76=1)", "'IOp=3/76=1' may change the result"},
        {" Opt=QST2", "'Opt=QST2'"},
        {" Frq", "did you mean"},
        {" Freq=VCD", "'Freq=VCD'"},
        {" NMR=SpinSpin", "SpinSpin"},
        {" SCRF=(Dipole)", "unknown or not supported"},
        {" SCRF=(SMD,CPCM)", "two models"},
        {" SCRF=(Solvent=Watter)", "did you mean 'water'"},
        {" SCRF=(Solvent=Generic)", "needs SCRF=Read"},
        {" SCRF=Read", "the last section is the solvent's"},
        {" Charge", "needs NoSymm"},
        {" Charge NoSymm", "Charge needs lines"},
        {" Charge=Check NoSymm", "unknown or not supported"},
        {" Int=DKH", "'Int=DKH'"},
        {" em=gd2", "'em=gd2'"},
        {" BLYP/6-31G/Auto", "write /W06"},
        {" BLYP/6-31G/Def2SVP", "fitting set"},
        {" HF/6-31G//HF/3-21G", "'//'"},
        {" HF B3LYP", "contradicts"},
        {" HF/Gen 6-31G", "two basis sets"},
        {" Opt=(TS", "not closed"},
        {" Opt)", "stray"},
        {" SCF=", "lacks its value"},
        {" Opt=Calc", "may be short for"},
        {" Opt=Tight=3", "takes no options"},
        {" RPBE", "'RPBE'"},
        {" Opt IRC", "a job each"},
        {" RHF Guess=Mix", "contradicts"},
        {" HF\nwater", "a blank line must precede"}};
    for (const auto& bad : cases)
        EXPECT_TRUE(refuses([&] { return gaussian_job(bad.first); }, bad.second)) << bad.first;
}

TEST(GaussianRoute, NamesBasesThatAreTheSame) {
    EXPECT_EQ(load_basis("Def2SVPP", {1}, AngularForm::by_family).name, "def2-SV(P)");
    EXPECT_TRUE(refuses([] { return load_basis("TZVP", {1}, AngularForm::by_family); }, "differ from the def2"));
}

std::string random_input(const Molecule& molecule, const std::string& atoms, Typist& typist) {
    return typist.saved(typist.pick({"", "\n", "! note\n%Mem=1GB\n\n"}) + typist.in_any_case("#p hf/sto-3g\n\n") +
                        typist.pick({"\u6c34 2\n\n", "title\n1 2\n\n\n", "", "Title\n", "#1 of H\n\n"}) +
                        std::to_string(molecule.charge) + typist.gap() + std::to_string(molecule.multiplicity) +
                        typist.pick({"\n", " ! spin\n\n"}) + atoms);
}

TEST(GaussianAtoms, RandomCartesianOnesSurviveARoundTrip) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        Typist typist(seed);
        Molecule molecule = typist.molecule(1 + typist.under(12));
        std::string atoms;
        for (Atom& atom : molecule.atoms) {
            atom.ghost = typist.under(6) == 0;
            atoms += seed % 4 == 0
                         ? std::to_string(atom.element)
                         : typist.pick({typist.symbol(atom), fmt::format("{}12", element_symbol(atom.element))});
            atoms += atom.ghost ? "-Bq" : typist.pick({"", "-CT--0.2"});
            atoms += typist.pick({"", "(PDBName=CA, ResNum=3)"}) + typist.gap() + typist.pick({"", "0 ", "-1\t"}) +
                     typist.position(atom);
            atoms += typist.pick({"\n", "\n", " ! remark\n", "\n\n"});
        }
        const std::string text = random_input(molecule, atoms, typist);
        const Molecule read = jobs_in("a.com", text).front().molecule;
        EXPECT_TRUE(same_atoms(read, molecule)) << text;
        EXPECT_TRUE(read.charge == molecule.charge && read.multiplicity == molecule.multiplicity) << text;
    }
}

// The distances and the handedness must come back, in whatever frame.
TEST(GaussianAtoms, RandomZMatricesSurviveARoundTrip) {
    using enum Internal::Kind;
    for (unsigned seed = 0; seed < 200; ++seed) {
        Typist typist(seed);
        const Molecule molecule = typist.molecule(4 + typist.under(5));
        const Positions at = molecule.positions();
        const auto label = [&](int atom) {
            return fmt::format("{}{}", element_symbol(molecule.atoms[atom].element), atom + 1);
        };
        std::string atoms, variables;
        for (int a = 0; a < std::ssize(at); ++a) {
            atoms += label(a);
            for (int k = 0; k < std::min(a, 3); ++k) {
                const double value =
                    Measured({std::array{stretch, bend, torsion}.at(k), {a, a - 1, a - 2, a - 3}}, at).value *
                    (k == 0 ? angstrom_per_bohr : 1 / radians_per_degree);
                const std::string name = fmt::format("v{}{}", a, k);
                const int form = typist.under(3);
                atoms += typist.gap() + typist.pick({std::to_string(a - k), label(a - k - 1)}) + typist.gap() +
                         (form == 0   ? typist.number(value)
                          : form == 1 ? name
                                      : '-' + name);
                if (form > 0)
                    variables += typist.in_any_case(name) + typist.pick({" ", "=", " = "}) +
                                 typist.number(form == 1 ? value : -value) + typist.pick({"\n", "\n\n"});
            }
            atoms += a > 2 ? typist.pick({"\n", " 0\n", "\n\n"}) : "\n";
        }
        atoms += typist.pick({"", "\n", "Variables:\n"});
        const std::string text = random_input(molecule, atoms + variables, typist);
        const Positions read = jobs_in("a.gjf", text).front().molecule.positions();
        ASSERT_EQ(read.size(), at.size()) << text;
        for (std::size_t a = 1; a < at.size(); ++a)
            EXPECT_NEAR(norm(read[a] - read[0]), norm(at[a] - at[0]), 1e-7) << text;
        const auto volume = [](const Positions& p) { return dot(p[1] - p[0], cross(p[2] - p[0], p[3] - p[0])); };
        EXPECT_NEAR(volume(read), volume(at), 1e-6);
    }
}

TEST(GaussianAtoms, TakeDummiesUnitsIsotopesAndFragments) {
    const Molecule line =
        gaussian_job(" Units(AU,Rad)", "C\nO 1 2.2\nX 1 1.0 2 1.5707963268\nO 1 2.2 3 1.5707963268 2 3.1415926536")
            .molecule;
    EXPECT_TRUE(same_atoms(line, {{{6, {}}, {8, {0, 0, 2.2}}, {8, {0, 0, -2.2}}}}));
    EXPECT_GT(gaussian_job("", "O\nH 1 1.0\nH 1 1.0 2 104.").molecule.atoms[2].position.x, 1);
    EXPECT_EQ(gaussian_job("", "O\nO 1,r\nH 1,r 2,a\nH 2,r 1,a 3,a\n\nr 1.2\na 100.").molecule.atoms.size(), 4);
    EXPECT_THAT(gaussian_job("", "O(Iso=18) 0 0 0\nD 0 0 1\nH(iso=1.5) 0 1 0").molecule.masses(),
                ElementsAre(17.999160, 2.014102, 1.5));
    for (const char* atoms : {"Li(Fragment=2) 0 0 0\nF(Fragment=1) 0 0 2", "Li 0.0 0.0 0.0 2\nF 0.0 0.0 2.0 1"}) {
        const std::vector<Fragment> fragments = gaussian_job(" Counterpoise=2", atoms, "0,1 -1,1 1,1").fragments;
        EXPECT_TRUE(fragments.at(0).atoms == std::vector{1} && fragments[0].charge == -1 &&
                    fragments.at(1).charge == 1);
    }
}

TEST(GaussianAtoms, AreRefusedWithLineAndCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"O\nH 1 r", "line 7: 'r' is neither a number nor a variable"},
        {"O\nH 2 1.0", "line 7: expected"},
        {"O\nH 1 r\n\nr 1.0\nr 1.1", "has a value already"},
        {"O\nH 1 r\n\nr 1.0 S 5 0.1", "Opt=ModRedundant"},
        {"H\nH 1 1.0\nO H 1.0 2 90.", "several atoms have the label"},
        {"O\nH 1 1.0\nH 1 1.0 1 90.", "an atom twice"},
        {"C\nC 1 1.2\nH 2 1.0 1 180.\nH 3 1.0 2 90. 1 0.", "lie on a line"},
        {"O\nH 1 -1.0", "positive"},
        {"O\nH 1 1.0\nH 1 1.0 2 90.\nH 1 1.0 2 90. 3 90. 1", "second angle"},
        {"Bq 0 0 0", "O-Bq"},
        {"X 0 0 0", "only dummy"},
        {"H 0 0 0\nTv 0 0 2", "periodic"},
        {"H(Znuc=2) 0 0 0", "'Znuc'"},
        {"H 0 0 1,5", "decimal"},
        {"C(Iso=20) 0 0 0", "C-20"},
        {"H 0 0 0\nH 0 0 0.01", "same spot"},
        {"H 0. 0. 0.\nQq 0. 0. 1.", "unknown element"},
        {"H 0. 0. 0.\n\nH 0. 0. 1.x", "1.x"},
        {"H 0. 0. 0.\n\nHx 0. 0. 1.", "unknown element"},
        {"H 0. 0. 0.\n\nH 0,0 0,0 1,5", "decimal"},
        {"H 0. 0. 0.\nH 0. 0. 1.\n\nB 1 2 1.5", "Opt=ModRedundant"},
        {"", "expected a title"}};
    for (const auto& bad : cases)
        EXPECT_TRUE(refuses([&] { return gaussian_job("", bad.first); }, bad.second)) << bad.first;
    EXPECT_TRUE(refuses([] { return gaussian_job(" CP=2"); }, "atom 1 needs (Fragment=n)"));
}

TEST(GaussianSections, FreezeScanAndConnectInAnySpacing) {
    for (const std::string gap : {"", "\n", "\n\n"}) {
        const InputJob job =
            gaussian_job(" Opt=ModRed Geom=Connect HF/Gen",
                         fmt::format("O -1 0. 0. 0.\nH 0 0. 0. 1.\nH 0 0. 1. 0.\n{0}1 2 1.0 3 1.0\n2\n3\n{0}B 1 2 0.9 "
                                     "F\n2 1 3 S 4 -5.\nB 2 3\n{0}O H 0\nSTO-3G\n****",
                                     gap));
        EXPECT_EQ(settings_in(job), "freeze=bond 1 2 0.9; atoms 1 scan=angle 2 1 3 by -5 5 task=optimize");
        EXPECT_EQ(Basis(job.molecule, load_gen_basis(job.gaussian->gen, job.molecule)).size(), 7);
        EXPECT_THAT(job.warnings, IsEmpty());
    }
    const auto job_with = [](const char* lines) {
        return [=] { return gaussian_job(" Opt=ModRedundant", water_atoms + '\n' + lines); };
    };
    EXPECT_TRUE(refuses(job_with("B * 1 F"), "wildcard"));
    EXPECT_TRUE(refuses(job_with("B 1 2 K"), "can be frozen"));
    EXPECT_TRUE(refuses(job_with("B 1 2 1.5"), "can be frozen"));
    EXPECT_TRUE(refuses(job_with("B 1 2 S 3 0.1\nB 1 3 S 3 0.1"), "second scan"));
    EXPECT_TRUE(refuses(job_with("L 1 2 3 4 F"), "is not an atom"));
    EXPECT_TRUE(refuses(job_with("A 1 2 F"), "line 10"));
}

TEST(GaussianSections, GenTakesElementsAtomsAndNames) {
    const auto functions = [](const std::string& basis) {
        const InputJob job = gaussian_job(" HF/Gen", water_atoms + '\n' + basis);
        return Basis(job.molecule, load_gen_basis(job.gaussian->gen, job.molecule)).size();
    };
    EXPECT_EQ(functions("-C O -H 0\n6-31G(d,p)\n****\n"), 24);
    EXPECT_EQ(functions("****\n1-2 0\nsto-3g\n****\n\n3 0\ncc-pvdz\nS 1 1.0\n0.1 1.0"), 12);
    EXPECT_TRUE(refuses([&] { return functions("O 2 0\nsto-3g\n****"); }, "no functions for H"));
    EXPECT_TRUE(refuses([&] { return functions("O H 0\nMidiX\n****"); }, "line 11: unknown basis 'MidiX'"));
    EXPECT_TRUE(refuses([&] { return functions("4 0\nsto-3g\n****"); }, "from 1 to 3"));
    EXPECT_TRUE(refuses([&] { return functions("O H 0\nsto-3g\n****\n\nO 0\nO-ECP 1 2"); }, "core potentials"));
}

TEST(GaussianSections, CorePotentialsComeByNameOrInFullAndByElementOrAtom) {
    const auto cores = [](const std::string& route, const std::string& sections) {
        InputJob job = gaussian_job(route, "I 0 0 0\nI 0 0 2.7\nH 0 3 0\nH 0 3 1\n\n" + sections);
        load_gen_basis(job.gaussian->gen, job.molecule, job.gaussian->cores).set_cores(job.molecule);
        return std::pair(job.molecule.atoms[0].core, job.molecule.atoms[1].core);
    };
    const std::string basis = "I H 0\nlanl2dz\n****\n", full = "I-ECP 1 28\nlocal\n1\n2 1.0 2.0\n\n1\n2 3.0 4.0\n";
    for (const char* rest : {"\nI 0\nLANL2DZ\n", "I H 0\nlanl2", "\n\n-Au -I 0\nSDD\n****\n\n"})
        EXPECT_EQ(cores(" HF/GenECP", basis + rest), std::pair(46, 46)) << rest;
    EXPECT_EQ(cores(" HF/Gen Pseudo=Read", basis + "\n1 0\n" + full + "\n2 0\nsdd\n"), std::pair(28, 46));
    EXPECT_TRUE(refuses([&] { return cores(" HF/GenECP", basis); }, "need core potentials"));
    EXPECT_TRUE(refuses([&] { return cores(" HF/GenECP", basis + "\n1 0\nsdd\n"); }, "made for a core potential"));
    EXPECT_TRUE(refuses([&] { return cores(" HF/GenECP", basis + "\nI 0\nsdd\nI 0\n" + full); }, "already"));
}

TEST(GaussianSections, LinkJobsAndIncludeFiles) {
    const std::map<std::string, std::string> files{{"atoms", water_atoms}, {"loop", "@loop"}};
    const auto parse = [&](const std::string& text) {
        return parse_gaussian_input(text, "a.gjf", [&](const std::string& name) { return files.at(name); });
    };
    const std::vector<InputJob> jobs = parse(
        "%chk=C:\\a b\\w.chk\n#\n\nHello, world!\n\n0 1\n@atoms /N\n--link1--\n%OldChk=w\n# Geom=Check "
        "Guess=Read\n\nt\n\n1 2\n\n--Link1--\n# Geom=AllCheck\n--Link1--\n");
    ASSERT_EQ(jobs.size(), 3);
    EXPECT_EQ(jobs[0].title + jobs[0].gaussian->checkpoint, "Hello, world!C:\\a b\\w.chk");
    EXPECT_EQ(jobs[0].molecule.atoms.size(), 3);
    EXPECT_TRUE(jobs[1].gaussian->taken.guess && jobs[1].molecule.multiplicity == 2 &&
                jobs[1].place == "a.gjf, line 9");
    EXPECT_EQ(jobs[2].gaussian->taken.geometry, Taken::Geometry::with_charge);
    EXPECT_TRUE(refuses([&] { return parse("@loop"); }, "more than 16 deep"));
    EXPECT_TRUE(refuses([&] { return parse("%KJob L301\n#"); }, "'%KJob L301'"));
    EXPECT_TRUE(refuses([&] { return parse("title"); }, "line 1: expected the route"));
}

}  // namespace
}  // namespace hayate
