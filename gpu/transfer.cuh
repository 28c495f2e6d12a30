// Copies between the host and the GPU. The driver passes pageable memory through a buffer of its own with one thread,
// which is several times slower than the bus. Large copies go through pinned buffers that all threads fill or empty.
#pragma once

#include <array>
#include <cstddef>

#include "gpu/runtime.cuh"

namespace hayate::gpu {

class Transfers {
public:
    explicit Transfers(cudaStream_t stream) : stream_(stream) {}
    Transfers(const Transfers&) = delete;
    Transfers& operator=(const Transfers&) = delete;
    ~Transfers();

    /// In either direction. The stream may still be at it afterwards.
    void start(void* to, const void* from, std::size_t bytes);

private:
    struct Stage {
        std::byte* pinned = nullptr;
        cudaEvent_t copied = nullptr;
    };

    void upload(std::byte* to, const std::byte* from, std::size_t bytes);
    void download(std::byte* to, const std::byte* from, std::size_t bytes);
    void enqueue(const Stage& stage, void* to, const void* from, std::size_t bytes) const;

    cudaStream_t stream_;
    std::array<Stage, 2> stages_{};  ///< while the bus has one, the threads have the other
    std::size_t large_bytes_ = 0;    ///< of all large copies so far
};

}  // namespace hayate::gpu
