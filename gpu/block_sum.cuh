#pragma once

#include "backend/block_sum.hpp"
#include "gpu/runtime.cuh"

namespace hayate::gpu {

void launch_block_sum(cudaStream_t stream, const BlockSum& sum);

}  // namespace hayate::gpu
