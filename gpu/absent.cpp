// For a build without CUDA.
#include "core/errors.hpp"
#include "gpu/gpu.hpp"

namespace hayate {

int count_gpus() { return 0; }

std::unique_ptr<GpuBackend> make_gpu_backend(int /*card*/) { throw MachineError("this build has no GPU back end"); }

}  // namespace hayate
