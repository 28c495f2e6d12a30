// Whether a search has ended on the kind of point that it was after, and the way on if not. A search cannot tell by
// itself: its Hessian is an estimate, and it never steps along a direction in which symmetry cancels the forces.
#pragma once

#include "chem/molecule.hpp"
#include "geometry/frame.hpp"
#include "geometry/symmetry.hpp"

namespace hayate {

/// The operations of a symmetric geometry nearby. The identity is one of them.
[[nodiscard]] std::vector<SymmetryOperation> near_symmetry(const Molecule& molecule, const Positions& positions);

/// The surroundings of a point. Its modes and directions are Cartesian steps.
class StationaryPoint {
public:
    /// Only the molecule's elements count. Without a Hessian, the model stands in, and only a symmetry can be probed.
    StationaryPoint(const Molecule& molecule, Sample at, const Constraints& constraints, const Square* hessian,
                    int large_from = atoms_of_a_large_search);
    StationaryPoint(const StationaryPoint&) = delete;
    StationaryPoint& operator=(const StationaryPoint&) = delete;

    /// Of that Hessian, among the motions that the constraints allow.
    [[nodiscard]] int negative_curvatures() const;
    /// Counted from the lowest.
    [[nodiscard]] const Numbers& mode(std::size_t which) const { return modes_.vectors.at(which); }

    // Each of these takes a few gradients. A surface that has no energy ends them, with nothing or with false.

    /// A direction of negative curvature, among those that break a symmetry. With none, it takes no gradient.
    [[nodiscard]] std::optional<Numbers> probe_across_symmetry(std::span<const SymmetryOperation> operations,
                                                               const Surface& surface) const;
    /// Whether the surface curves down along the lowest mode, and up along all directions across it.
    [[nodiscard]] bool probe_first_order_saddle(const Surface& surface) const;
    /// The lowest point along a direction, if that is clearly lower.
    [[nodiscard]] std::optional<Sample> descend(Numbers direction, const Surface& surface) const;

private:
    using Map = std::function<Numbers(const Numbers&)>;

    void scale_by_modes(const InternalHessian& hessian);
    void scale_by_model();
    /// `project` takes a scaled direction to the part of it that is to be probed.
    [[nodiscard]] std::optional<Numbers> probe(const Map& project, const Surface& surface) const;
    /// The scaled Hessian times a scaled direction of unit length, by a difference of gradients.
    [[nodiscard]] std::optional<Numbers> hessian_times(const Numbers& scaled, const Surface& surface) const;
    [[nodiscard]] Positions moved(const Numbers& step) const;

    Sample at_;
    const Constraints& constraints_;
    int large_from_;
    Connectivity set_;
    Frame frame_;
    Numbers gradient_;  ///< internal
    Modes modes_;
    /// In scaled directions, a good Hessian's eigenvalues are all near 1. These take one to its Cartesian step, such a
    /// step to its direction, and an internal gradient to the slopes along them.
    Map step_of_, scaled_step_, scaled_gradient_;
};

}  // namespace hayate
