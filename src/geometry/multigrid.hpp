// An approximate inverse of a molecule's stiffness matrix, in linear time: multigrid by aggregation. A sweep of Gauss
// and Seidel's relaxes each atom among its neighbours. What is left moves whole groups of atoms rigidly, and is solved
// for in the same way on a coarser level, whose unknowns are each group's translation and rotation.
#pragma once

#include <optional>

#include "geometry/coupling_matrix.hpp"

namespace hayate {

class Multigrid {
public:
    /// The matrix is positive definite, and has a row for each position.
    Multigrid(CouplingMatrix matrix, Positions positions);

    /// One cycle, which is a symmetric and positive definite operator.
    [[nodiscard]] Numbers solve(const Numbers& forces) const { return as_numbers(cycle(0, as_vectors(forces))); }

private:
    struct Level {
        Level(const CouplingMatrix& matrix, CouplingMatrix from_next);

        CouplingMatrix lower, upper;     ///< without the diagonal
        std::vector<Coupling> inverses;  ///< of the diagonal
        CouplingMatrix prolongation;     ///< from the next level
    };

    [[nodiscard]] std::vector<Vec3> cycle(std::size_t depth, const std::vector<Vec3>& forces) const;

    std::vector<Level> levels_;
    std::optional<Cholesky> coarsest_;
};

}  // namespace hayate
