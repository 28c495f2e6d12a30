// Tests that run under mpirun, with any number of ranks. A failure on one rank fails the run.
#include <gtest/gtest.h>

#include "world.hpp"

namespace {

const hayate::MpiCommunicator* ranks_of_main = nullptr;

}  // namespace

const hayate::MpiCommunicator& hayate::world() { return *ranks_of_main; }

int main(int argc, char** argv) {
    const hayate::MpiCommunicator ranks;
    ranks_of_main = &ranks;
    if (ranks.rank() != 0) testing::GTEST_FLAG(brief) = true;
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
