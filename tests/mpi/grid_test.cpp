#include "backends.hpp"
#include "molecules.hpp"
#include "mpi/world.hpp"

namespace hayate::support {
namespace {

// Water has fewer atoms than there may be ranks.
TEST(GridOverRanks, GivesEachRankThePlanThatOneWouldMakeAlone) {
    const std::unique_ptr<Backend> backend = make_cpu_backend(SimdWidth::widest);
    for (const Molecule& molecule : {water(), waters(3, 5.5)}) {
        const Basis basis(molecule, basis_for(molecule, "6-31g"));
        const GridChoice choice("20,50");
        const Division whole = Division::of_work(*backend, {});
        const GridPlan alone(whole, SingleRank(), basis, choice), joint(whole, world(), basis, choice);
        EXPECT_EQ(joint.blocks.size(), alone.blocks.size());
        EXPECT_GT(alone.blocks.size(), molecule.atoms.size());
        for (int b = 0; b < int(std::min(joint.blocks.size(), alone.blocks.size())); ++b) {
            EXPECT_EQ(joint.blocks[b].atom, alone.blocks[b].atom);
            EXPECT_EQ(joint.blocks[b].functions, alone.blocks[b].functions);
            EXPECT_TRUE(std::ranges::equal(joint.offsets_of(b), alone.offsets_of(b)));
            EXPECT_TRUE(std::ranges::equal(joint.weights_of(b), alone.weights_of(b)));
            EXPECT_TRUE(std::ranges::equal(joint.shells_of(b), alone.shells_of(b)));
        }
    }
}

}  // namespace
}  // namespace hayate::support
