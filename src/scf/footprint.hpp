// The most memory that the SCF's dense matrices take on one rank.
#pragma once

#include <optional>

#include "backend/eigensolver.hpp"
#include "hamiltonian/kohn_sham_model.hpp"

namespace hayate {

/// In bytes, for `sharers` ranks and a DIIS that remembers `depth` cycles, while up to half of the orbitals are
/// occupied. Newton's method and the check of stability work in what DIIS has freed. Nothing if the matrices are too
/// large for the eigensolver.
[[nodiscard]] std::optional<double> dense_footprint(ScfSize size, int sharers, int depth, const Eigensolver& solver);

/// The same for purification alone. It is an estimate, since the fill is not known beforehand.
[[nodiscard]] double sparse_footprint(ScfSize size, int sharers, int depth);

/// The bytes of the matrices that exact exchange needs on one rank.
[[nodiscard]] double exchange_footprint(ScfSize size, bool purified);

/// How many packed matrices rough builds add.
[[nodiscard]] int anchored_matrices(ScfSize size);

}  // namespace hayate
