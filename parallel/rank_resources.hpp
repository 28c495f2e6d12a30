// What the launcher has given each rank: a host, cores and cards.
#pragma once

#include <string>
#include <vector>

#include "core/communicator.hpp"

namespace hayate {

struct RankResources {
    std::string host;
    std::vector<int> cores;              ///< the processors that the rank may run on, ascending
    std::vector<std::string> cards;      ///< UUIDs, in the order of the numbers that this rank knows them by
    int threads_asked = 0;               ///< by OMP_NUM_THREADS, or 0
    int host_cores = 0, host_cards = 0;  ///< what the whole job could use on this host, or 0 if that is unknown
};

/// Every rank's resources, given this rank's cards. Collective.
[[nodiscard]] std::vector<RankResources> gather_resources(const Communicator& ranks,
                                                          const std::vector<std::string>& cards);

}  // namespace hayate
