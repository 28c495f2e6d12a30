// How large the plans of the integrals will be, from a sample of the atoms and in a small part of their memory.
#pragma once

#include "chem/basis.hpp"

namespace hayate {

struct PairCounts {
    explicit PairCounts(const Basis& basis);

    [[nodiscard]] PairCounts per_region(int regions) const;

    double distributions = 0;
    double quads = 0, hermites = 0;  ///< of their kets, and of their potentials
    double packed = 0;               ///< the elements of a matrix that keeps the blocks of overlapping atoms
    double function_pairs = 0;       ///< those that a fit keeps, which are the columns of its tensor
    /// Of seminumerical exchange, where each shell has its own copy of a primitive that several use.
    double shell_pairs = 0, products = 0;
    double segment_pairs = 0, segment_products = 0;  ///< the same of analytic exchange, which has one for each l
};

}  // namespace hayate
