// Some of a job's ranks, such as those of one host.
#pragma once

#include <memory>

#include "parallel/mpi.hpp"

namespace hayate {

/// The ranks that give the same number, from 0 on, make a group and keep their order. All of them make their groups
/// together. An array may have up to 2 GB.
[[nodiscard]] std::unique_ptr<Communicator> make_rank_group(const MpiCommunicator& ranks, int number);

}  // namespace hayate
