// Turns the options into a back end, a reduction and an eigensolver.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/algebra_choice.hpp"
#include "app/memory_plan.hpp"
#include "app/reduction_choice.hpp"
#include "gpu/gpu.hpp"
#include "parallel/mpi.hpp"
#include "parallel/placement.hpp"
#include "scf/machine.hpp"

namespace hayate {

class Hardware {
public:
    /// Collective. `mpi` is the same as `ranks`, or null in a lone process that does not need it.
    Hardware(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi, ScfSize size,
             const JobNeed& need = {});

    [[nodiscard]] Machine machine() const { return algebra_->machine(); }
    [[nodiscard]] std::optional<Machine> machine_alone() const { return algebra_->machine_alone(); }
    /// By rank.
    [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
    /// Each rank's card or processor, in words.
    [[nodiscard]] const std::vector<std::string>& devices() const { return devices_; }
    /// The back end is capped by it, but it has not been checked.
    [[nodiscard]] const MemoryPlan& memory() const { return memory_; }
    /// What makes this job slower than its machine allows.
    [[nodiscard]] std::vector<std::string> warnings() const;
    [[nodiscard]] const std::string& reduction_description() const { return sums_.description; }
    [[nodiscard]] const std::string& eigensolver_description() const { return algebra_->description(); }

private:
    void choose_backend(const Options& options);
    void complete_memory_plan(const Options& options, const JobNeed& need, ScfSize size);
    [[nodiscard]] NcclOffer nccl_offer(const Options& options) const;

    const Communicator& ranks_;
    std::vector<Placement> placements_;
    std::vector<std::string> devices_;
    std::unique_ptr<Backend> backend_;
    GpuBackend* gpu_ = nullptr;  ///< the same, if it is one
    ChosenReduction sums_;
    std::optional<AlgebraChoice> algebra_;
    MemoryPlan memory_{};
};

}  // namespace hayate
