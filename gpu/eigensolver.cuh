#pragma once

#include <memory>

#include "backend/eigensolver.hpp"
#include "gpu/runtime.cuh"

namespace hayate::gpu {

std::unique_ptr<Eigensolver> make_cusolver(Memory& memory, cudaStream_t stream);

}  // namespace hayate::gpu
