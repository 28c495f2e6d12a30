#include "backend/grid_steps.hpp"

#include "cpu/step_loop.hpp"
#include "kernels/steps/functional_bodies.hpp"

namespace hayate {

void run_grid_step(Index count, const GridStep& step) { run_step(count, step); }

}  // namespace hayate
