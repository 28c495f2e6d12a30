#pragma once

#include "parallel/mpi.hpp"

namespace hayate {

/// The ranks that run the tests. Every rank must make the same collective calls, so no ASSERT may precede one.
const MpiCommunicator& world();

}  // namespace hayate
