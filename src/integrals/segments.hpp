// A basis as segments: shells of which no two on one atom with one l have a primitive in common, so that a loop over
// them makes each integral over primitives once. A primitive that several shells of a general contraction share becomes
// a segment of its own, and each shell keeps the rest:
//
//     shell_i = rest_i + Σ_k c_ik g_k.
//
// Densities and operators go to and from the segments by these coefficients, which is exact. A segmented basis stays as
// it is.
#pragma once

#include <map>
#include <vector>

#include "chem/basis.hpp"

namespace hayate {

struct ElementSegments {
    struct Part {
        int segment;
        double coefficient;  ///< at most 1 in size, so that what is negligible for a segment is so for its shells
    };

    explicit ElementSegments(const ElementBasis& basis);

    /// Only their l and terms count. They start with one of the same l for each of the basis's shells, which has no
    /// terms if the shells are more than their primitives.
    std::vector<NormalisedShell> segments;
    std::vector<std::vector<Part>> parts;  ///< by shell of the basis
};

class Segments {
public:
    explicit Segments(const Basis& basis);

    [[nodiscard]] const ElementSegments& on(int atom) const { return of_kind_.at(kind_of_[atom]); }
    [[nodiscard]] int cartesian_functions() const;

private:
    std::map<int, ElementSegments> of_kind_;
    std::vector<int> kind_of_;
};

}  // namespace hayate
