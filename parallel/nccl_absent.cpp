// For a build without NCCL.
#include "core/errors.hpp"
#include "parallel/nccl.hpp"

namespace hayate {

bool built_with_nccl() { return false; }

std::unique_ptr<Reduction> make_nccl_reduction(const Communicator& /*ranks*/, void* /*stream*/) {
    throw MachineError("--reduction nccl needs NCCL, and this program was built without it");
}

}  // namespace hayate
