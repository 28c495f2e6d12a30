#pragma once

#include "app/options.hpp"
#include "core/errors.hpp"
#include "core/timings.hpp"
#include "parallel/mpi.hpp"

namespace hayate {

/// Reads the input, runs the calculation and reports it. Collective. `mpi` is the same as `ranks`, or null in a lone
/// process that does not need it.
ExitStatus run_job(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi,
                   const Stopwatch& process);

}  // namespace hayate
