#include "app/hardware.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/errors.hpp"
#include "core/lapack.hpp"
#include "cpu/cpu_backend.hpp"
#include "parallel/nccl.hpp"

namespace hayate {
namespace {

const char* option_that_needs_gpu(const Options& options) {
    if (options.device == DeviceChoice::gpu) return "--device gpu";
    if (options.reduction == ReductionChoice::nccl) return "--reduction nccl";
    if (options.eigensolver == EigensolverChoice::cusolver) return "--eigensolver cusolver";
    if (options.gpu_memory) return "--gpu-memory";
    if (options.nccl_timeout) return "--nccl-timeout";
    return nullptr;
}

std::vector<Placement> place_ranks(const Options& options, const Communicator& ranks) {
    std::vector<std::string> cards(options.device == DeviceChoice::cpu ? 0 : count_gpus());
    for (int card = 0; card < std::ssize(cards); ++card) cards[card] = gpu_uuid(card);
    const std::vector<Seat> seats = gather_seats(ranks, cards);

    const auto lacks_card = [](const Seat& seat) { return seat.cards.empty(); };
    const auto with_cards = ranks.size() - std::ranges::count_if(seats, lacks_card);
    if (const char* option = option_that_needs_gpu(options); option != nullptr && with_cards == 0) {
        throw MachineError(fmt::format(
            "{} needs a GPU, and {}", option,
            HAYATE_WITH_CUDA
                ? "none was found: ask the queue for one (--gpus), and see that nvidia-smi finds the card and its "
                  "driver, or use --device cpu"
                : "this program was built without CUDA: build it where nvcc is found, or use --device cpu"));
    }
    if (with_cards > 0 && with_cards < ranks.size()) {
        const auto first = std::ranges::find_if(seats, lacks_card);
        throw MachineError(
            fmt::format("only {} of {} ranks see a GPU, and rank {} on {} does not: give each one, or use --device cpu",
                        with_cards, ranks.size(), first - seats.begin(), first->host));
    }
    return place(seats);
}

}  // namespace

Hardware::Hardware(const Options& options, const Communicator& ranks, const MpiCommunicator* mpi, ScfSize size,
                   const JobNeed& need)
    : ranks_(ranks), placements_(place_ranks(options, ranks)) {
    choose_backend(options);
    sums_ = choose_reduction(options.reduction, ranks, nccl_offer(options));
    const Budget& host = memory_.host =
        host_budget(options, need, ranks, placements_[ranks.rank()].threads, gpu_ != nullptr);
    if (gpu_ == nullptr) backend_->cap_at(std::size_t(std::max(0.0, host.limit.bytes - host.total())));
    algebra_.emplace(options.eigensolver,
                     Means{ranks, mpi, *backend_, gpu_, *sums_.reduction, need.build.on_backend, gpu_ == nullptr},
                     size);
    complete_memory_plan(options, need, size);
}

void Hardware::complete_memory_plan(const Options& options, const JobNeed& need, ScfSize size) {
    if (gpu_ != nullptr) {
        const double cap = ranks_.least(double(backend_->cap()));
        const bool by_option = options.gpu_memory && cap >= std::floor(*options.gpu_memory);
        memory_.card = Budget{{cap, by_option ? "--gpu-memory" : "its share of what is free"}};
        // A sum through MPI, or a set of orbitals, passes through the host.
        const double passing = sizeof(double) * std::pow(size.functions, 2) / 2;
        memory_.host.parts.push_back({"dense matrices", algebra_->host_bytes() + passing});
    }
    std::vector<NamedValue>& parts = (memory_.card ? *memory_.card : memory_.host).parts;
    parts.push_back({"the Fock build", need.build.on_backend});
    parts.push_back({"the SCF's matrices", ranks_.agree(double(machine().dense_bytes))});
}

std::vector<std::string> Hardware::warnings() const {
    std::vector<std::string> warnings = binding_warnings(placements_);
    if (sums_.warning) warnings.push_back(*sums_.warning);
    return warnings;
}

void Hardware::choose_backend(const Options& options) {
    const Placement& own = placements_[ranks_.rank()];
    omp_set_num_threads(own.threads);
    set_blas_threads(own.threads);

    std::string device = fmt::format("CPU with {}-bit vectors", widest_simd_bits());
    if (own.card) {
        std::unique_ptr<GpuBackend> gpu = make_gpu_backend(*own.card);
        gpu->cap_at(options.gpu_memory ? std::size_t(*options.gpu_memory) : gpu->cap() / own.ranks_on_card);
        gpu_ = gpu.get();
        backend_ = std::move(gpu);
        device = fmt::format("card {} of {} ({}, {})", *own.card, own.seat.cards.size(), backend_->name(), own.uuid());
    } else {
        backend_ = make_cpu_backend();
    }
    devices_ = ranks_.gather(device);
}

NcclOffer Hardware::nccl_offer(const Options& options) const {
    if (gpu_ == nullptr || !built_with_nccl()) return {};
    const char* host = std::getenv("NCCL_HOSTID");  // NCCL believes it, so ranks that differ in it may share a card
    const Seconds timeout(options.nccl_timeout.value_or(usual_nccl_timeout.count()));
    return {placements_[ranks_.rank()].uuid() + (host != nullptr ? host : ""),
            [this, timeout] { return make_nccl_reduction(ranks_, gpu_->stream(), timeout); }};
}

}  // namespace hayate
