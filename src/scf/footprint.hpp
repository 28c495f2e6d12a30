// The most memory that the SCF's dense matrices take on one rank.
#pragma once

#include <optional>

#include "backend/eigensolver.hpp"

namespace hayate {

/// In bytes, for `sharers` ranks and a DIIS that remembers `depth` cycles, while up to half of the orbitals are
/// occupied. Newton's method and the check of stability work in what DIIS has freed. Nothing if the matrices are too
/// large for the eigensolver.
[[nodiscard]] std::optional<double> dense_footprint(int functions, int sharers, int depth, const Eigensolver& solver,
                                                    int spins = 1);

}  // namespace hayate
