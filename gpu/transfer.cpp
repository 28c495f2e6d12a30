#include "gpu/transfer.cuh"

#include <algorithm>

#include "core/threaded_bytes.hpp"
#include "gpu/release.hpp"

namespace hayate::gpu {
namespace {

constexpr std::size_t stage_bytes = 16 << 20, least_staged = 8 << 20;
/// Pinning the stages takes as long as the driver does for about this much, so a small job never does.
constexpr std::size_t worth_pinning = 1 << 30;

bool is_on_gpu(const void* pointer) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, pointer), "copying");
    return attributes.type == cudaMemoryTypeDevice;
}

}  // namespace

Transfers::~Transfers() {
    for (const Stage& stage : stages_) {
        if (stage.copied != nullptr) check_release(cudaEventDestroy(stage.copied), "an event");
        if (stage.pinned != nullptr) check_release(cudaFreeHost(stage.pinned), "pinned memory");
    }
}

void Transfers::start(void* to, const void* from, std::size_t bytes) {
    if (bytes >= least_staged) large_bytes_ += bytes;
    if (bytes < least_staged || large_bytes_ < worth_pinning)
        return check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
    for (Stage& stage : stages_) {
        if (stage.pinned == nullptr) check(cudaMallocHost(&stage.pinned, stage_bytes), "pinning memory");
        if (stage.copied == nullptr) check(cudaEventCreateWithFlags(&stage.copied, cudaEventDisableTiming), "copying");
    }
    (this->*(is_on_gpu(to) ? &Transfers::upload : &Transfers::download))(static_cast<std::byte*>(to),
                                                                         static_cast<const std::byte*>(from), bytes);
}

void Transfers::enqueue(const Stage& stage, void* to, const void* from, std::size_t bytes) const {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
    check(cudaEventRecord(stage.copied, stream_), "copying");
}

void Transfers::upload(std::byte* to, const std::byte* from, std::size_t bytes) {
    for (std::size_t first = 0; first < bytes; first += stage_bytes) {
        const Stage& stage = stages_[first / stage_bytes % 2];
        const std::size_t size = std::min(stage_bytes, bytes - first);
        check(cudaEventSynchronize(stage.copied), "a kernel");
        copy_with_all_threads(stage.pinned, from + first, size);
        enqueue(stage, to + first, stage.pinned, size);
    }
}

void Transfers::download(std::byte* to, const std::byte* from, std::size_t bytes) {
    const auto stage_of = [&](std::size_t first) -> const Stage& { return stages_[first / stage_bytes % 2]; };
    const auto fetch = [&](std::size_t first) {
        if (first < bytes)
            enqueue(stage_of(first), stage_of(first).pinned, from + first, std::min(stage_bytes, bytes - first));
    };
    fetch(0);
    for (std::size_t first = 0; first < bytes; first += stage_bytes) {
        fetch(first + stage_bytes);
        check(cudaEventSynchronize(stage_of(first).copied), "a kernel");
        copy_with_all_threads(to + first, stage_of(first).pinned, std::min(stage_bytes, bytes - first));
    }
}

}  // namespace hayate::gpu
