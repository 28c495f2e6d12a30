// Whether a search has ended on the kind of point that it was after, and the way on if not. A search cannot tell by
// itself: its Hessian is an estimate, and it never steps along a direction in which symmetry cancels the forces.
#pragma once

#include "chem/molecule.hpp"
#include "geometry/frame.hpp"

namespace hayate {

/// Only then has StationaryPoint::probe_across_symmetry() anything to probe.
[[nodiscard]] bool is_nearly_symmetric(const Molecule& molecule, const Positions& positions);

/// The surroundings of a point, in the modes of a Hessian. A direction gives the amount of each mode.
class StationaryPoint {
public:
    /// Without a Hessian, the modes are the model's. Only the molecule's elements count.
    StationaryPoint(const Molecule& molecule, Sample at, const Constraints& constraints, const Square* hessian);

    /// Of that Hessian, among the motions that the constraints allow.
    [[nodiscard]] int negative_curvatures() const;
    /// Counted from the lowest.
    [[nodiscard]] Numbers mode(std::size_t which) const;

    // Each of these takes a few gradients. A surface that has no energy ends them, with nothing or with false.

    /// A direction of negative curvature, among those that break the point's symmetry. With none, it takes no gradient.
    [[nodiscard]] std::optional<Numbers> probe_across_symmetry(const Surface& surface) const;
    /// Whether the surface curves down along the lowest mode, and up along all directions across it.
    [[nodiscard]] bool probe_first_order_saddle(const Surface& surface) const;
    /// The lowest point along a direction, if that is clearly lower.
    [[nodiscard]] std::optional<Sample> descend(Numbers direction, const Surface& surface) const;

private:
    /// Takes a scaled direction to the part of it that is to be probed.
    using Projector = std::function<Numbers(const Numbers&)>;

    [[nodiscard]] std::optional<Numbers> probe(const Projector& project, const Surface& surface) const;
    /// The scaled Hessian times a scaled direction of unit length, by a difference of gradients.
    [[nodiscard]] std::optional<Numbers> hessian_times(const Numbers& scaled, const Surface& surface) const;
    [[nodiscard]] Positions moved(const Numbers& amounts) const;
    /// The amounts of the modes in an internal gradient.
    [[nodiscard]] Numbers slopes_of(const Numbers& gradient) const;

    Molecule molecule_;
    Sample at_;
    const Constraints& constraints_;
    Connectivity set_;
    Frame frame_;
    Modes modes_;
    /// 1 / √curvature of each mode, or 0 if it is rigid or constrained. In directions that are scaled by these, a good
    /// Hessian's eigenvalues are all near 1.
    Numbers scales_;
};

}  // namespace hayate
