// Space cut into a region for each rank, by recursive coordinate bisection (Berger and Bokhari, IEEE Trans. Comput.
// C-36, 570, 1987). All ranks make the same cuts from the same points.
#pragma once

#include <span>
#include <vector>

#include "core/communicator.hpp"
#include "core/vec3.hpp"

namespace hayate {

class Regions {
public:
    /// One region, which is all of space.
    Regions() = default;
    /// The sums of the points' costs in the regions are about as the ranks' portions, or equal without those. With few
    /// points, some regions have none.
    Regions(const Communicator& ranks, std::span<const Vec3> points, std::span<const double> costs,
            std::span<const double> portions = {});
    /// Collective. The costs are summed over the ranks, and each gives its own portion, which is 1 for an even one.
    [[nodiscard]] static Regions cut(const Communicator& ranks, std::span<const Vec3> points, std::vector<double> costs,
                                     double portion);

    [[nodiscard]] int owner_of(Vec3 point) const;
    [[nodiscard]] bool is_own(Vec3 point) const { return owner_of(point) == own_; }
    /// The numbers of those in this rank's region.
    [[nodiscard]] std::vector<int> own_among(std::span<const Vec3> points) const;
    /// True if a rank's region comes within a distance of the point, and for some points beyond its corners too.
    [[nodiscard]] bool is_near(int rank, Vec3 point, double distance) const;
    [[nodiscard]] bool is_near(Vec3 point, double distance) const { return is_near(own_, point, distance); }

private:
    struct Plane {
        Vec3 normal{1, 0, 0};
        double offset = 0;

        [[nodiscard]] double height_of(Vec3 point) const { return dot(normal, point) - offset; }
    };
    struct Load {
        Vec3 point;
        double cost;
    };

    /// Among the ranks from `first` to before `end`. `edges` has the sum of the portions before each rank.
    void divide(std::span<Load> loads, std::span<const double> edges, int first, int end);
    [[nodiscard]] int count() const { return int(planes_.size()); }

    int own_ = 0;
    /// A range of ranks is halved by the plane of its middle one, which is the first above that plane.
    std::vector<Plane> planes_{1};
};

}  // namespace hayate
