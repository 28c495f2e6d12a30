// The jobs of an input file, in turn.
#pragma once

#include "driver/calculation.hpp"

namespace hayate {

/// A Gaussian input's jobs are a chain, which ends at the first that fails. The frames or records of a file are
/// independent, and each rank takes the next one when it is free. Collective.
ExitStatus run_jobs(const Options& typed, World world, Process& process);

}  // namespace hayate
