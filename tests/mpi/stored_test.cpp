// What ranks keep of a purified SCF for another geometry or a checkpoint, and that none of them holds all of it.
#include "distributions.hpp"
#include "linalg/packed_halo.hpp"
#include "molecules.hpp"
#include "scf/rounded_vector.hpp"
#include "spools.hpp"

namespace hayate::support {
namespace {

/// All ranks, with a note of the most bytes that this one has sent or received at once.
class Metered final : public Communicator {
public:
    [[nodiscard]] int rank() const override { return world().rank(); }
    [[nodiscard]] int size() const override { return world().size(); }
    void sum(std::span<double> values) const override { world().sum(noted(values)); }
    void broadcast(std::span<std::byte> bytes, int root) const override { world().broadcast(noted(bytes), root); }
    void exchange(const Messages& to, const Messages& from) const override {
        for (const Messages* messages : {&to, &from}) {
            std::size_t bytes = 0;
            for (const std::span<std::byte> message : *messages) bytes += message.size();
            most = std::max(most, bytes);
        }
        world().exchange(to, from);
    }
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override {
        return world().gather(text);
    }

    mutable std::size_t most = 0;

private:
    template <class T>
    std::span<T> noted(std::span<T> values) const {
        most = std::max(most, values.size_bytes());
        return values;
    }
};

class StoredSparseState : public OnEachDistribution {
protected:
    /// Functions at random places in a box.
    static std::vector<Vec3> cloud(int n, unsigned seed) {
        std::mt19937 random(seed);
        std::uniform_real_distribution place(0.0, 20.0);
        std::vector<Vec3> centres(n);
        for (Vec3& centre : centres) centre = {place(random), place(random), place(random)};
        return centres;
    }

    /// Random blocks in random hands, as a rank's part of a layout.
    PackedLayout divided(const Basis& basis) {
        std::mt19937 random(5);
        AtomPartners partners(basis.atom_count());
        for (int atom = 0; atom < basis.atom_count(); ++atom) {
            for (int partner = 0; partner <= atom; ++partner) {
                if (int(random() % (world().size() + 1)) == world().rank()) partners[atom].push_back(partner);
            }
        }
        return {distribution(), basis, partners};
    }
};
HAYATE_ON_EACH_DISTRIBUTION(StoredSparseState);

// The smaller leaves some ranks without a block.
TEST_P(StoredSparseState, AMatrixComesBackInOtherBlocksFromWhicheverRanksHaveIt) {
    Backend& backend = distribution().backend;
    const MatrixDistribution alone = MatrixDistribution::alone(backend);
    for (const int n : {70, 400}) {
        std::vector<double> values = random_symmetric(n, 1, 1);
        for (double& value : values) value = float(value);
        const Matrix dense(Buffer(backend, values), n, n);
        const Blocking first(distribution(), cloud(n, 1)), second(distribution(), cloud(n, 2)), own(alone, cloud(n, 1));
        const StoredBlocks parts = to_stored(SparseMatrix::from_symmetric(first, dense, {}));
        for (const StoredBlocks& stored : {parts, on_first_rank(world(), parts, {}), on_every_rank(world(), parts),
                                           to_stored(SparseMatrix::from_symmetric(own, dense, {}))}) {
            for (const Blocking* blocking : {&first, &second, &own}) {
                const SharedMatrix back = from_stored(world(), *blocking, stored, {}).to_dense(alone);
                EXPECT_LT(largest_difference(back.slab.values().download(), values), 1e-12) << n;
            }
        }
    }
}

TEST_P(StoredSparseState, NoRankHoldsAWholeMatrixOnItsWayToTheDiskOrBack) {
    if (world().size() == 1) GTEST_SKIP() << "one rank holds everything";
    constexpr int blocks = 50, count = blocks * (blocks + 1) / 2;
    constexpr double whole = sizeof(float) * count * block_elements, megabyte = 1 << 20;
    const Blocking blocking(distribution(), cloud(blocks * block_order, 1));
    const StoredBlocks parts = [&] {
        StoredBlocks made{blocking.function_at(), blocking.whole_pattern().lower.download()};
        made.values.append(std::vector<float>(made.places.size() * block_elements, 1));
        return made;
    }();
    const Metered ranks;
    const StoredBlocks spooled = on_first_rank(ranks, parts, testing::TempDir());
    EXPECT_EQ(spooled.places.size(), ranks.rank() == 0 ? count : 0);
    EXPECT_NEAR(double(spooled_bytes()), ranks.rank() == 0 ? whole : 0, megabyte);

    const SparseMatrix matrix = from_stored(ranks, blocking, spooled, {});
    EXPECT_DOUBLE_EQ(matrix.norm(), blocks * block_order);
    EXPECT_LT(ranks.most, whole / 4);

    const std::size_t peak = blocking.backend().peak();
    const StoredBlocks again = to_stored(matrix);
    EXPECT_EQ(ranks.total(double(again.places.size())), count);
    EXPECT_LT(again.values.size(), 1.5 * count * block_elements / ranks.size());
    EXPECT_LT(blocking.backend().peak() - peak, whole / 2);
}

TEST_P(StoredSparseState, BandsOfADividedMatrixAreInOneRanksOrder) {
    Backend& backend = distribution().backend;
    const Molecule molecule = waters(7, 5);
    const PackedLayout layout = divided(Basis(molecule, basis_for(molecule, "6-31g*")));
    std::vector<double> own = random_symmetric(layout.functions(), 1, world().rank());
    own.resize(layout.size());
    for (std::size_t i = 0; i < own.size(); i += 3) own[i] = 0;
    const OperatorMatrix matrix(layout, Buffer(backend, own));
    const PackedHalo halo = PackedHalo::whole(layout);
    const OperatorMatrix whole = halo.spread(matrix);

    for (const Index band_size : {10, 1500}) {
        const Metered ranks;
        const PackedBands bands(ranks, layout, band_size), of_whole(ranks, halo.layout(), band_size + 1);
        std::vector<double> gathered;
        for (const PackedBands::Band& band : bands) {
            const std::vector<double> piece = bands.gather(band, band.download(backend, matrix));
            gathered.insert(gathered.end(), piece.begin(), piece.end());
            EXPECT_EQ(bands.scatter(band, piece), band.download(backend, matrix));
        }
        EXPECT_EQ(gathered, ranks.rank() == 0 ? whole.download() : std::vector<double>());

        // Either kind of layout takes up what the other has left.
        const auto expect_near = [&](const Buffer<double>& found, const Buffer<double>& expected) {
            EXPECT_LT(largest_difference(found.download(), expected.download()), 4e-3);
        };
        expect_near(RoundedVector::of(backend, bands, matrix, {}).in(backend, of_whole), whole);
        expect_near(RoundedVector::of(backend, of_whole, whole, {}).in(backend, bands), matrix);
        EXPECT_LT(ranks.most, sizeof(double) * layout.total_size() / 2);
    }
}

}  // namespace
}  // namespace hayate::support
