// Stands in for NCCL in a build without CUDA.
#include "core/errors.hpp"
#include "parallel/nccl.hpp"

namespace hayate {

std::unique_ptr<Reduction> make_nccl_reduction(const Communicator& /*ranks*/, void* /*stream*/) {
    throw MachineError("this build has no NCCL");
}

}  // namespace hayate
