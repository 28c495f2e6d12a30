// The orbitals that a guess mixes to part the spins.
#pragma once

#include <span>
#include <vector>

#include "scf/problem.hpp"

namespace hayate {

/// The HOMO and the LUMO, each with the levels that are degenerate with it.
struct Frontier {
    explicit Frontier(const Levels& levels);

    /// Pairs each filled orbital with the empty one of the same shape, as π_x with π*_x, and mixes them by 45° in the
    /// sense of ±1. So the result does not depend on how an eigensolver has turned or signed them.
    ///
    /// `coefficients` has a row for each of these orbitals, and `atom_of` is by basis function. The result has a column
    /// over these orbitals for each filled one.
    [[nodiscard]] std::vector<double> mixtures(std::span<const double> coefficients, std::span<const int> atom_of,
                                               double sense) const;

    int first, filled, size;
};

}  // namespace hayate
