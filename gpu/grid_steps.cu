// Apart from the other steps, since the functionals take long to compile.
#include "backend/grid_steps.hpp"
#include "gpu/launches.cuh"
#include "gpu/step_kernel.cuh"
#include "kernels/steps/functional_bodies.hpp"

namespace hayate::gpu {

void launch_step(cudaStream_t stream, Index count, const GridStep& step) { launch_any(stream, count, step); }

}  // namespace hayate::gpu
