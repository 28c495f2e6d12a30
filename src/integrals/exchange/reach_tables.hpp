// The tables of a TileReach in a back end's memory.
#pragma once

#include "integrals/exchange/exchange_plan.hpp"

namespace hayate {

class ReachTables {
public:
    ReachTables(Memory& memory, const ExchangePlan& plan);

    [[nodiscard]] const TileReach& view() const { return view_; }

private:
    /// `reached` has each home's clusters.
    void list_clusters(Memory& memory, const NumberLists& reached);
    void list_chunks(Memory& memory, const ExchangePlan& plan, const NumberLists& reached);
    void list_neighbours(Memory& memory, const NumberLists& neighbours);

    Colouring colouring_;
    Buffer<int> homes_, clusters_, chunks_, neighbour_at_, slots_;
    TileReach view_{};
};

}  // namespace hayate
