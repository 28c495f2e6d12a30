#pragma once

#include "options/options.hpp"
#include "parallel/mpi.hpp"

namespace hayate {

/// Checks each rank's device, the sums over ranks and ScaLAPACK, measures the network, and logs each finding.
/// Collective. Throws MachineError, on all ranks, if a check has failed on any.
void run_self_test(const Options& options, const MpiCommunicator& ranks);

}  // namespace hayate
