// The ranks of an MPI job.
#pragma once

#include <chrono>
#include <memory>

#include "core/communicator.hpp"

namespace hayate {

/// Starts and finalises MPI, so a process makes at most one, and uses it only on the thread that made it.
/// Finalising waits for the other ranks: after an error, call all_fail_within() before this goes out of scope.
class MpiCommunicator final : public Communicator {
public:
    MpiCommunicator();
    ~MpiCommunicator() override;

    /// Whether mpirun, mpiexec or srun started this process. A lone process can skip MPI's slow start.
    [[nodiscard]] static bool launched();

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return size_; }
    void sum(std::span<double> values) const override;
    void broadcast(std::span<std::byte> bytes, int root) const override;
    void exchange(const Messages& to, const Messages& from) const override;
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override;

    /// For a rank that has caught an error. True if every rank called this in time: then one can report the error and
    /// all can finalise. Otherwise the others are working or waiting, and the caller must report and abort().
    [[nodiscard]] bool all_fail_within(std::chrono::seconds patience) const;
    /// Ends every rank, with this exit status.
    [[noreturn]] void abort(int status) const;

private:
    struct FailureChannel;

    int rank_ = 0;
    int size_ = 1;
    std::unique_ptr<FailureChannel> failures_;
};

}  // namespace hayate
