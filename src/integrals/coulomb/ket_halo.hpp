// Fetches the kets that other regions have in the leaves near this rank's bras. Only kets heavy enough for a record
// travel, so the traffic dwindles as an SCF converges.
#pragma once

#include <optional>

#include "integrals/coulomb/kets.hpp"

namespace hayate {

/// A box that another rank wants, by this rank's number and by that rank's.
struct LentBox {
    int here, there;
};
using LentByRank = std::vector<std::vector<LentBox>>;

/// Its calls are collective.
class KetHalo {
public:
    /// What a rank sends or receives, by rank and then by class.
    struct Manifest {
        std::vector<KetRun> runs;
        std::vector<Index> first_of_rank{0};  ///< in the parcels
        Index size = 0;

        void append(int l, KetRange kets, ParcelShape shape, int leaf = 0);
        void end_rank() { first_of_rank.push_back(size); }
    };
    /// The way of some sorted kets. It holds for as long as only their densities change.
    struct Route {
        Manifest going, coming;
        Buffer<KetRun> to_pack;
        KetLayout layout{};  ///< of those that come
        std::optional<Kets> arrived;
    };

    /// The leaves whose kets this rank lends, and the number of those in its own halo.
    KetHalo(const MatrixDistribution& ranks, LentByRank lent, int halo_leaves);

    /// The other ranks' kets, given this one's. It plans a route that is empty, and the route keeps them. `meanwhile`
    /// runs while they travel.
    [[nodiscard]] const Kets& fetch(const Kets& own, std::optional<Route>& route,
                                    const Reduction::Work& meanwhile) const;

private:
    using ClassCounts = std::array<int, pair_classes>;

    /// It also counts the kets for each rank.
    [[nodiscard]] Manifest outgoing(const Kets& own, std::span<ClassCounts> counts) const;
    [[nodiscard]] Route route_of(const Kets& own) const;

    MatrixDistribution ranks_;
    LentByRank lent_;
    Buffer<int> lent_leaves_;  ///< to all ranks, end to end
    int halo_leaves_;
};

}  // namespace hayate
