// Which rank keeps and makes each block of the sparse matrices.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "backend/block_sum.hpp"
#include "core/communicator.hpp"
#include "core/vec3.hpp"

namespace hayate {

/// A block belongs to the region that holds the midpoint of its row's and its column's centres. For a term A_ik B_kj,
/// the midpoint of either factor lies half of the other's length from that of C_ij. A block and its mirror image have
/// one owner, so a sum or a transpose needs no other rank's.
class BlockOwners {
public:
    /// Blocks are cut into regions apart for so many ranges of their lengths.
    static constexpr int shell_count = 8;

    /// `centres` is by row of blocks, and must outlive it. Each rank's region has its portion of the cost. The planners
    /// share the work, and all get the same regions.
    BlockOwners(std::span<const Vec3> centres, std::span<const double> portions, const Communicator& planners);

    [[nodiscard]] int of(BlockPlace place) const;
    /// No more than the distance from a point to any midpoint of a rank's.
    [[nodiscard]] double distance(int rank, Vec3 point) const { return boxes_[rank].distance({point, point}); }
    /// The same between the midpoints of two ranks.
    [[nodiscard]] double distance(int rank, int other) const { return boxes_[rank].distance(boxes_[other]); }

private:
    struct Box {
        Vec3 low{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, high{HUGE_VAL, HUGE_VAL, HUGE_VAL};

        [[nodiscard]] double distance(const Box& other) const;
    };
    struct Cut {
        double Vec3::* axis = &Vec3::x;
        std::array<double, shell_count> offsets{};
    };
    struct Midpoint {
        Vec3 at;
        double cost;
    };
    using Shells = std::array<std::span<Midpoint>, shell_count>;

    [[nodiscard]] Vec3 midpoint_of(BlockPlace place) const;
    [[nodiscard]] std::array<std::vector<Midpoint>, shell_count> sample(const Communicator& planners) const;
    /// Among the ranks from `first` to before `end`.
    void divide(const Shells& shells, std::span<const double> portions, int first, int end, Box box);

    std::span<const Vec3> centres_;
    /// A range of ranks is halved by the cut of its middle one, which is the first above that cut.
    std::vector<Cut> cuts_;
    std::vector<Box> boxes_;  ///< by rank, around its regions of all shells
};

}  // namespace hayate
