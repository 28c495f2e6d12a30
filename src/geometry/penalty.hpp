// What makes the motions that a search must not take stiff. With the slopes C of the fixed coordinates, the projector F
// on the frozen atoms, and the rigid motions V, it is the matrix
//
//     1e5 (CᵀC + F) + 100 V Vᵀ + 1e-7 (1 - F).
#pragma once

#include <functional>

#include "geometry/constraints.hpp"
#include "geometry/wilson_matrix.hpp"

namespace hayate {

class Penalty {
public:
    /// It refers to both.
    Penalty(const Constraints& constraints, const Positions& positions);

    [[nodiscard]] const Positions& positions() const { return positions_; }
    [[nodiscard]] Numbers times(const Numbers& step) const;
    void add_to(Square& matrix) const;
    /// Its force towards the fixed coordinates' values.
    [[nodiscard]] Numbers pull() const;
    /// Without the motions that it makes stiff.
    [[nodiscard]] Numbers free_part(const Numbers& vector) const;

    /// A sum with a softened penalty, in which constraints are like bonds and rigid motions are free.
    [[nodiscard]] CouplingMatrix softly_added_to(const CouplingMatrix& matrix) const;
    /// From an approximate solver for such a sum, an approximate solution for the sum with the whole penalty.
    [[nodiscard]] Numbers solve(const Numbers& forces, const std::function<Numbers(const Numbers&)>& soft_solver) const;

private:
    /// Of F and 1 - F.
    [[nodiscard]] double diagonal(int atom, double of_frozen) const;

    const Constraints& constraints_;
    const Positions& positions_;
    WilsonMatrix fixed_;
    ConstraintProjector allowed_;
    std::vector<Numbers> rigid_;
};

}  // namespace hayate
