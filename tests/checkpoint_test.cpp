#include <gmock/gmock.h>

#include <random>

#include "input_support.hpp"
#include "io/basis/basis_library.hpp"
#include "io/output_file.hpp"
#include "restart/format.hpp"
#include "restart/hdf5.hpp"
#include "restart/replayed_surface.hpp"
#include "scf/history.hpp"
#include "spools.hpp"

namespace hayate {
namespace {

ScfHistory random_history(const std::function<double()>& number, int spins, int cycles) {
    const auto words = [](std::vector<std::uint16_t> some) { return Spool(std::move(some)); };
    ScfHistory history{{}, {}, {},           {number(), 2, 3}, number(),    number(),
                       4,  5,  number() > 0, number() > 0,     number() > 0};
    for (int spin = 0; spin < spins; ++spin) {
        history.outlooks.push_back({2 + std::abs(number()), std::vector(cycles > 0 ? 2 : 0, number()), number()});
        StoredSubspace& subspace = history.subspaces.emplace_back();
        for (int i = 0; i < 20; ++i) subspace.next_fock.append({number()});
        for (int i = 0; i < cycles; ++i)
            subspace.entries.push_back({{number(), words({0x8001, 2}), words({7, 8, 0x9000})}, {number(), number()}});
    }
    for (int i = 1; i < cycles; ++i)
        history.energies.push_back({number(), number(), number(), std::vector(i, number())});
    return history;
}

std::vector<double> numbers_of(const ScfHistory& history) {
    std::vector<double> all{history.energy, history.gradient, history.tally.best};
    const auto add = [&](const auto& some) { all.insert(all.end(), some.begin(), some.end()); };
    add(std::array{history.tally.waited, history.tally.smeared, history.error_blocks, history.tightenings});
    add(std::array{history.climbing, history.sorted, history.doubtful});
    for (const auto& [looseness, frontier, margin] : history.outlooks) {
        add(std::array{looseness, margin});
        add(frontier);
    }
    for (const auto& [energy, free_energy, own_product, bends] : history.energies) {
        add(std::array{energy, free_energy, own_product});
        add(bends);
    }
    for (const auto& [next_fock, entries] : history.subspaces) {
        add(all_of(next_fock));
        for (const auto& [offset, error] : entries) {
            all.push_back(offset.unit);
            add(all_of(offset.marks));
            add(all_of(offset.halves));
            add(error);
        }
    }
    return all;
}

Checkpoint random_checkpoint(unsigned seed) {
    std::mt19937 random(seed);
    const auto number = [&] { return std::normal_distribution<double>()(random); };
    const int atoms = 1 + int(random() % 4);
    const auto vectors = [&] {
        Positions all(atoms);
        for (Vec3& vector : all) vector = {number(), number(), number()};
        return all;
    };
    Checkpoint checkpoint;
    checkpoint.command_line = "hayate \"caf\xc3\xa9\n\xff.xyz\"";
    checkpoint.settings = {{"method", "pbe"}, {"freeze", ""}};
    for (const Vec3 position : vectors()) checkpoint.molecule.atoms.push_back({1 + int(random() % 8), position});
    Molecule& molecule = checkpoint.molecule;
    if (seed % 5 == 1) molecule.isotopes[0] = 2.5;
    if (seed % 5 == 2 && atoms > 1) molecule.atoms.back().ghost = true;
    molecule.multiplicity = 1 + molecule.electrons() % 2;
    checkpoint.basis = load_basis(seed % 2 == 0 ? "6-31g*" : "cc-pvtz", molecule.elements(), AngularForm::by_family);
    if (seed % 5 == 3) checkpoint.basis.of_atom[atoms - 1] = {{2, false, {0.5}, {1}}};
    if (seed % 7 == 6) {
        molecule.atoms.front().element += 44;
        checkpoint.basis = load_basis("def2-svp", molecule.elements(), AngularForm::by_family);
        checkpoint.basis.set_cores(molecule);
        checkpoint.ended = "converged";
    }
    NearbyOrbitals orbitals{{}, seed % 2 == 0, seed % 3 == 0};
    for (int spin = 0; spin < molecule.multiplicity; ++spin) {
        const int count = Basis(molecule, checkpoint.basis).size() * ((molecule.electrons() + 1 - spin) / 2);
        std::ranges::generate(orbitals.coefficients.emplace_back(count), number);
    }
    if (seed % 4 == 3 && molecule.electrons() > 1) {
        const int functions = Basis(molecule, checkpoint.basis).size(), blocks = pieces(functions, block_order);
        StoredBlocks stored{std::vector(blocks * block_order, -1), {{blocks - 1, 0}}};
        std::iota(stored.function_at.rend() - functions, stored.function_at.rend(), 0);
        for (int i = 0; i < block_elements; ++i) stored.values.append({float(number())});
        for (int spin = 0; spin < molecule.multiplicity; ++spin)
            orbitals.projectors.push_back({(molecule.electrons() + 1 - spin) / 2, stored});
        orbitals.coefficients.clear();
        if (seed > 3)
            orbitals.history = std::make_shared<ScfHistory>(random_history(number, orbitals.spins(), int(seed % 13)));
    }
    checkpoint.orbitals.push_back({vectors(), std::make_shared<NearbyOrbitals>(orbitals)});
    for (unsigned i = 0; i < seed % 4; ++i) checkpoint.trails["scan 1"].push_back({vectors(), number(), vectors()});
    const Positions gradient = vectors();
    checkpoint.hessians.emplace("end", vectors()).first->second.record(3, components(gradient), gradient[0]);
    checkpoint.hessians.at("end").fruitless_runs = 2;
    if (seed % 5 == 4) {
        checkpoint.curvature = {{vectors(), number(), vectors()}, Square(3 * atoms)};
        std::ranges::generate(checkpoint.curvature->hessian.values, number);
    }
    return checkpoint;
}

/// Every number of a checkpoint.
std::vector<double> numbers_of(const Checkpoint& checkpoint) {
    std::vector<double> all{double(checkpoint.molecule.multiplicity)};
    const auto add = [&](const auto& some) { all.insert(all.end(), some.begin(), some.end()); };
    for (const auto& [element, at, ghost, core] : checkpoint.molecule.atoms)
        add(std::array{double(element), at.x, at.y, at.z, double(ghost), double(core)});
    add(checkpoint.molecule.masses());
    if (checkpoint.curvature) {
        add(checkpoint.curvature->hessian.values);
        add(components(checkpoint.curvature->at.gradient));
    }
    for (const auto& [positions, orbitals] : checkpoint.orbitals) {
        add(components(positions));
        add(std::array{orbitals->solved, orbitals->delicate});
        for (const std::vector<double>& set : orbitals->coefficients) add(set);
        if (orbitals->history) add(numbers_of(*orbitals->history));
        for (const auto& [occupied, stored] : orbitals->projectors) {
            add(stored.function_at);
            add(all_of(stored.values));
            for (const auto [row, column] : stored.places) add(std::array{occupied, row, column});
        }
    }
    for (const auto& [name, trail] : checkpoint.trails) {
        for (const Sample& sample : trail) {
            add(components(sample.positions));
            add(components(sample.gradient));
            all.push_back(sample.energy);
        }
    }
    for (const auto& [name, sums] : checkpoint.hessians) {
        add(components(sums.centre));
        add(sums.slopes.values);
        add(components(sums.dipole_slopes));
        add(sums.done);
        add(std::vector{sums.fruitless_runs});
    }
    return all;
}

bool same(const Checkpoint& a, const Checkpoint& b) {
    return numbers_of(a) == numbers_of(b) && a.basis.same_shells(b.basis) && a.basis.same_cores(b.basis) &&
           a.settings == b.settings && a.command_line == b.command_line && a.ended == b.ended;
}

TEST(Checkpoint, ComesBackToTheLastBit) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        const Checkpoint written = random_checkpoint(seed);
        EXPECT_TRUE(same(from_bytes(to_bytes(written), "c.h5"), written)) << seed;
    }
}

/// With a density matrix of 5 MB, which is several of the file's chunks.
Checkpoint long_checkpoint() {
    Checkpoint checkpoint = random_checkpoint(7);
    NearbyOrbitals orbitals = *checkpoint.orbitals[0].orbitals;
    StoredBlocks& stored = orbitals.projectors.at(0).blocks;
    for (std::vector<float> block(block_elements); stored.places.size() < 301; stored.places.push_back({0, 0})) {
        std::iota(block.begin(), block.end(), float(stored.values.size()));
        stored.values.append(block);
    }
    checkpoint.orbitals[0].orbitals = std::make_shared<NearbyOrbitals>(orbitals);
    return checkpoint;
}

TEST(Checkpoint, PassesInPiecesToItsFileAndFromThereToASpool) {
    const TemporaryFile file("c.h5", "");
    const Checkpoint written = long_checkpoint();
    write_checkpoint(file.path(), written);
    const Checkpoint read = read_checkpoint(file.path(), testing::TempDir());
    EXPECT_GT(spooled_bytes(), 4'000'000);
    EXPECT_TRUE(same(read, written));
}

TEST(Checkpoint, IsLeftAsItWasWhereverTheDiskFills) {
    const TemporaryFile file("c.h5", "");
    const Checkpoint before = random_checkpoint(2), after = long_checkpoint();
    write_checkpoint(file.path(), before);
    const std::size_t size = to_bytes(after).size();
    for (const std::size_t room : {std::size_t{0}, std::size_t{3000}, size / 2, size - 3000, size - 1}) {
        const auto save = [&] {
            const LimitedFiles limit(room);
            write_checkpoint(file.path(), after);
        };
        EXPECT_THAT(save, testing::ThrowsMessage<MachineError>(testing::EndsWith("cannot be written: File too large")));
        EXPECT_TRUE(same(read_checkpoint(file.path()), before));
    }
}

TEST(Checkpoint, IsRefusedOrUnharmedAfterAnyCutOrChangedByte) {
    const Checkpoint written = random_checkpoint(2);
    const std::string whole = to_bytes(written);
    std::mt19937 random(1);
    for (int trial = 0; trial < 400; ++trial) {
        EXPECT_TRUE(
            refuses([&] { return from_bytes(whole.substr(0, random() % whole.size()), "c.h5"); }, "c.h5: it is"));
        std::string bytes = whole;
        char& byte = bytes[random() % bytes.size()];
        byte = char(byte ^ (1 + random() % 255));
        try {
            EXPECT_TRUE(same(from_bytes(bytes, "c.h5"), written));
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), testing::StartsWith("c.h5: it is"));
        }
    }
}

TEST(Checkpoint, WhoseHistoryDoesNotHangTogetherIsRefused) {
    for (const auto& spoil : std::vector<std::function<void(ScfHistory&)>>{
             [](ScfHistory& history) {
                 RoundedVector& offset = history.subspaces[0].entries[1].offset;
                 offset.halves = shortened(offset.halves);
             },
             [](ScfHistory& history) { history.subspaces[0].entries[1].error.pop_back(); },
             [](ScfHistory& history) { history.subspaces[0].next_fock.append(std::vector<double>(20)); },
             [](ScfHistory& history) { history.subspaces[0].entries.resize(1); },
             [](ScfHistory& history) { history.outlooks[0].frontier.pop_back(); }}) {
        Checkpoint written = random_checkpoint(7);
        NearbyOrbitals orbitals = *written.orbitals[0].orbitals;
        ASSERT_NE(orbitals.history, nullptr);
        ScfHistory history = *orbitals.history;
        spoil(history);
        orbitals.history = std::make_shared<ScfHistory>(history);
        written.orbitals[0].orbitals = std::make_shared<NearbyOrbitals>(orbitals);
        EXPECT_TRUE(refuses([&] { return from_bytes(to_bytes(written), "c.h5"); }, "damaged"));
    }
}

TEST(Checkpoint, HasAHeadThatIsReadWithoutItsArrays) {
    Checkpoint written = random_checkpoint(2);
    written.job = {"abc-2", "file def"};
    std::string bytes = to_bytes(written);
    const std::vector<double>& coefficients = written.orbitals[0].orbitals->coefficients[0];
    bytes.at(bytes.find(std::string_view(reinterpret_cast<const char*>(coefficients.data()), 16))) ^= 1;
    EXPECT_TRUE(refuses([&] { return from_bytes(bytes, "c.h5"); }, "damaged"));
    const auto head_of = [](const std::string& text) { return checkpoint_head(TemporaryFile("c.h5", text).path()); };
    const CheckpointHead head = head_of(bytes).value();
    EXPECT_EQ(head.job.identity + head.job.replaces, "abc-2file def");
    EXPECT_TRUE(head.is_interrupted() && head.has_gradients);
    for (const std::string& other : {bytes.substr(0, bytes.size() - 1), std::string("notes"), std::string()})
        EXPECT_FALSE(head_of(other));

    written.trails.clear();
    EXPECT_TRUE(head_of(to_bytes(written)).value().has_gradients);
    written.orbitals.clear();
    written.hessians.at("end") = SecondDerivatives(written.molecule.positions());
    const CheckpointHead bare = head_of(to_bytes(written)).value();
    EXPECT_FALSE(bare.is_interrupted() || bare.has_gradients);
}

TEST(Checkpoint, OfAnotherProgramOrALaterVersionIsRefused) {
    for (const auto& [format, cause] :
         {std::pair{"Hayate checkpoint", "from a newer Hayate"}, {"other", "not a Hayate"}}) {
        hdf5::Medium medium;
        hdf5::Writer file(medium);
        file.text("format", format);
        file.integer("version", checkpoint_version + 1);
        file.close();
        EXPECT_TRUE(refuses([&] { return from_bytes(medium.bytes, "c.h5"); }, cause));
    }
}

TEST(ReplayedSurface, RepeatsNothingThatTheJournalHolds) {
    Journal journal({});
    int computed = 0;
    const Surface surface = [&](const Positions& at) { return Sample{at, double(++computed), at}; };
    const auto walk = [&](ReplayedSurface::Takes takes, const std::vector<double>& places) {
        ReplayedSurface trail(journal, "name", surface, takes);
        std::vector<double> energies;
        for (const double x : places) energies.push_back(trail({{x, 0, 0}}).value().energy);
        return energies;
    };
    using testing::ElementsAre;
    EXPECT_THAT(walk(ReplayedSurface::Takes::any_point, {0, 1, 2}), ElementsAre(1, 2, 3));
    EXPECT_THAT(walk(ReplayedSurface::Takes::any_point, {0, 1.1, 2, 3}), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(walk(ReplayedSurface::Takes::same_points, {0, 1, 2.1, 3}), ElementsAre(1, 2, 5, 6));
    EXPECT_THAT(walk(ReplayedSurface::Takes::any_point, {0.1, 1}), ElementsAre(7, 8));
}

TEST(OutputFile, IsReplacedBehindALinkAndOnlyItsDraftsAreRemoved) {
    namespace fs = std::filesystem;
    const TemporaryFile file("c.h5", "old"), draft("c.h5.0123456789abcdef.part", ""),
        other("c.h5.my_own_two_files.part", ""), link("link", "");
    fs::remove(link.path());
    fs::create_symlink(fs::path(file.path()).filename(), link.path());
    std::ifstream opened_before(file.path());
    write_whole(link.path(), "newer");
    EXPECT_TRUE(fs::is_symlink(link.path()));
    EXPECT_EQ(fs::file_size(file.path()), 5);
    EXPECT_EQ(opened_before.get(), 'o');

    remove_drafts(link.path());
    EXPECT_FALSE(fs::exists(draft.path()));
    EXPECT_TRUE(fs::exists(other.path()));
}

}  // namespace
}  // namespace hayate
