// Where a rank stands on its node.
#pragma once

#include <string>

#include "core/communicator.hpp"

namespace hayate {

struct Placement {
    /// Collective.
    explicit Placement(const Communicator& ranks);

    std::string host;
    int rank_on_node = 0;
    /// The cores that this rank may use, divided among the ranks that may use the same ones.
    int cores = 1;
};

}  // namespace hayate
