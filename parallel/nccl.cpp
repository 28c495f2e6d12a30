#include "parallel/nccl.hpp"

#include <fmt/format.h>
#include <nccl.h>

#include <exception>

#include "core/errors.hpp"

namespace hayate {
namespace {

void check(ncclResult_t status, const char* what) {
    if (status == ncclSuccess) return;
    throw MachineError(fmt::format("NCCL failed in {}: {} ({}); --reduction mpi does without it", what,
                                   ncclGetErrorString(status), ncclGetLastError(nullptr)));
}

class NcclReduction final : public Reduction {
public:
    NcclReduction(const Communicator& ranks, cudaStream_t stream) : stream_(stream) {
        ncclUniqueId id{};
        if (ranks.rank() == 0) check(ncclGetUniqueId(&id), "starting");
        check(ncclCommInitRank(&communicator_, ranks.size(), ranks.agree(id), ranks.rank()), "starting");
    }

    ~NcclReduction() override {
        // After an error the other ranks may never answer, and an orderly end would wait for them.
        if (std::uncaught_exceptions() == 0) ncclCommDestroy(communicator_);
    }

    [[nodiscard]] std::string name() const override { return "nccl"; }

    void sum(Buffer<double>& values) override {
        check(ncclAllReduce(values.data(), values.data(), values.size(), ncclDouble, ncclSum, communicator_, stream_),
              "a sum");
    }

    void broadcast(Buffer<double>& values) override {
        check(ncclBroadcast(values.data(), values.data(), values.size(), ncclDouble, 0, communicator_, stream_),
              "a broadcast");
    }

private:
    cudaStream_t stream_;
    ncclComm_t communicator_{};
};

}  // namespace

bool built_with_nccl() { return true; }

std::unique_ptr<Reduction> make_nccl_reduction(const Communicator& ranks, void* stream) {
    return std::make_unique<NcclReduction>(ranks, static_cast<cudaStream_t>(stream));
}

}  // namespace hayate
