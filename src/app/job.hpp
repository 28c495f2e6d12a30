#pragma once

#include "app/options.hpp"
#include "app/patrol.hpp"
#include "core/errors.hpp"
#include "parallel/mpi.hpp"

namespace hayate {

/// What lasts from the first line of main() to the last.
struct Process {
    const Stopwatch watch;
    StopRequest stop{watch};
    Patrol patrol{stop};
};

/// Reads the input, runs the calculation and reports it. Collective. `mpi` is the same as `ranks`, or null in a lone
/// process that does not need it.
ExitStatus run_job(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi, Process& process);

}  // namespace hayate
