// Turns the options into a back end, a reduction and an eigensolver.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/algebra_choice.hpp"
#include "app/options.hpp"
#include "app/reduction_choice.hpp"
#include "gpu/gpu.hpp"
#include "parallel/mpi.hpp"
#include "parallel/placement.hpp"
#include "scf/machine.hpp"

namespace hayate {

class Hardware {
public:
    /// Collective. `mpi` is the same as `ranks`, or null in a lone process that does not need it.
    Hardware(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi, ScfSize size);

    [[nodiscard]] Machine machine() const { return algebra_->machine(); }
    [[nodiscard]] std::optional<Machine> machine_alone() const { return algebra_->machine_alone(); }
    /// By rank.
    [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
    /// Each rank's card or processor, in words.
    [[nodiscard]] const std::vector<std::string>& devices() const { return devices_; }
    /// What makes this job slower than its machine allows.
    [[nodiscard]] std::vector<std::string> warnings() const;
    [[nodiscard]] const std::string& reduction_description() const { return sums_.description; }
    [[nodiscard]] const std::string& eigensolver_description() const { return algebra_->description(); }

private:
    void choose_backend(const Options& options);
    [[nodiscard]] NcclOffer nccl_offer(const Options& options) const;

    const Communicator& ranks_;
    std::vector<Placement> placements_;
    std::vector<std::string> devices_;
    std::unique_ptr<Backend> backend_;
    GpuBackend* gpu_ = nullptr;  ///< the same, if it is one
    ChosenReduction sums_;
    std::optional<AlgebraChoice> algebra_;
};

}  // namespace hayate
