// Sums and products of block-sparse matrices through the BLAS, with a thread for each block of the result.
#pragma once

#include "backend/block_sum.hpp"

namespace hayate {

void evaluate_on_cpu(const BlockSum& sum);

}  // namespace hayate
