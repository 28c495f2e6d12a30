// The projector on a symmetric matrix's lowest levels, by products alone.
#pragma once

#include <optional>

#include "linalg/sparse_algebra.hpp"

namespace hayate {

/// Two energies on either side of the Fermi level.
struct LevelPair {
    double homo, lumo;
};

struct ProjectionRequest {
    int occupied;
    Truncation truncation;
    /// Levels that are still undecided once it resolves this much energy share their electrons.
    double resolution;
    /// For spectrum_ends(). A level's error is of the second order in it.
    double level_tolerance;
    /// A guess at a range that holds the HOMO and the LUMO. A good one nearly halves the work, and a wrong one is found
    /// out.
    std::optional<LevelPair> window{};
};

struct Projection {
    SparseMatrix density;           ///< its trace is the number of occupied levels
    LevelPair levels;               ///< as close as the truncation; both are the Fermi level if it is smeared
    double spread = 0;              ///< tr(P - P²), which is 0 unless it is smeared
    Buffer<double> homo{}, lumo{};  ///< their orbitals, unless it is smeared
};

/// Some levels must be occupied, and some empty. The matrix is not kept, so it is asked for again after a wrong window.
[[nodiscard]] Projection project_on_lowest(const std::function<SparseMatrix()>& make_matrix, ProjectionRequest request);

}  // namespace hayate
