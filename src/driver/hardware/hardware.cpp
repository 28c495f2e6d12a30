#include "driver/hardware/hardware.hpp"

#include <algorithm>
#include <cmath>

namespace hayate {

Hardware::Hardware(std::shared_ptr<Devices> devices, const Options& options, ScfSize size, const JobNeed& need)
    : devices_(std::move(devices)) {
    Devices& own = *devices_;
    const bool on_host = own.gpu() == nullptr;
    const auto plan_host = [&](bool with_orbitals) {
        const Budget& host = memory_.host = host_budget(options, need, own, with_orbitals);
        if (on_host) own.backend().cap_at(std::size_t(std::max(0.0, host.limit.bytes - host.total())));
    };
    plan_host(true);
    const auto mpi = [&own]() -> const MpiCommunicator& { return own.mpi(); };
    algebra_.emplace(
        options.eigensolver,
        Means{own.ranks(), mpi, own.backend(), own.gpu(), *own.sums().reduction, need.build.on_backend, on_host}, size);
    if (!algebra_->holds_dense()) plan_host(false);
    complete_memory_plan(options, need, size);
}

void Hardware::complete_memory_plan(const Options& options, const JobNeed& need, ScfSize size) {
    const Communicator& ranks = devices_->ranks();
    if (devices_->gpu() != nullptr) {
        const double cap = ranks.least(double(devices_->backend().cap()));
        const bool by_option = options.gpu_memory && cap >= std::floor(*options.gpu_memory);
        memory_.card = Budget{{cap, by_option ? "--gpu-memory" : "its share of what is free"}};
        // A sum through MPI, or a set of orbitals, passes through the host.
        const double passing = algebra_->holds_dense() ? sizeof(double) * std::pow(size.functions, 2) / 2 : 0;
        memory_.host.parts.push_back({"dense matrices", algebra_->host_bytes() + passing});
    }
    Budget& of_backend = memory_.card ? *memory_.card : memory_.host;
    of_backend.for_speed = need.build.for_speed;
    std::vector<NamedValue>& parts = of_backend.parts;
    parts.push_back({"the Fock build", need.build.on_backend});
    // A job is refused only for what it is sure to need, and sparse matrices may have half of their usual blocks.
    const double matrices = ranks.agree(double(machine().matrix_bytes));
    const double unsure = algebra_->plans_sparse() ? matrices / 2 : 0;
    parts.push_back({"the SCF's matrices", matrices - unsure});
    of_backend.for_speed += unsure;
}

}  // namespace hayate
