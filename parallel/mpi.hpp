// The ranks of an MPI job.
#pragma once

#include <chrono>
#include <memory>

#include "parallel/rank_group.hpp"

namespace hayate {

/// Starts and finalises MPI, so a process makes at most one, and uses it only on the thread that made it.
/// Finalising waits for the other ranks: after an error, call all_fail_within() before this goes out of scope.
class MpiCommunicator final : public RankGroup {
public:
    MpiCommunicator();
    ~MpiCommunicator() override;

    /// Whether mpirun, mpiexec or srun started this process. A lone process can skip MPI's slow start.
    [[nodiscard]] static bool launched();

    /// For a rank that has caught an error. True if every rank called this in time: then one can report the error and
    /// all can finalise. Otherwise the others are working or waiting, and the caller must report and abort().
    [[nodiscard]] bool all_fail_within(std::chrono::seconds patience) const;
    /// Ends every rank, with this exit status.
    [[noreturn]] void abort(int status) const;

private:
    /// A communicator of its own, so that a failed rank's barrier cannot meet a collective that the others are in.
    std::unique_ptr<MpiHandle> failures_;
};

}  // namespace hayate
