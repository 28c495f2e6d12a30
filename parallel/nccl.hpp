#pragma once

#include <memory>

#include "backend/reduction.hpp"

namespace hayate {

[[nodiscard]] bool built_with_nccl();

/// Sums on the devices. `stream` is the cudaStream_t of the card that the calling thread is bound to. Collective.
[[nodiscard]] std::unique_ptr<Reduction> make_nccl_reduction(const Communicator& ranks, void* stream);

}  // namespace hayate
