// Checked calls into the CUDA libraries, and the streams that all kernels of a card run on.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <array>

namespace hayate::gpu {

inline constexpr int warp_size = 32;

/// Each throws MachineError unless the status is success.
void check(cudaError_t status, const char* what);
void check(cublasStatus_t status, const char* what);
void check(cusolverStatus_t status, const char* what);

inline void check_launch(const char* kernel) { check(cudaGetLastError(), kernel); }

/// One main stream, on which work is ordered, and side streams for kernels too small to fill the card alone.
class Streams {
public:
    Streams();
    Streams(const Streams&) = delete;
    Streams& operator=(const Streams&) = delete;
    ~Streams();

    [[nodiscard]] cudaStream_t main() const { return main_; }

    /// Lets the side streams start after all that is on the main one.
    void fork();
    /// The next side stream, in turn.
    [[nodiscard]] cudaStream_t side() { return sides_[turn_++ % sides_.size()]; }
    /// Lets the main stream go on after all that is on the side ones.
    void join();

private:
    cudaStream_t main_{};
    std::array<cudaStream_t, 8> sides_{};
    cudaEvent_t event_{};
    std::size_t turn_ = 0;
};

}  // namespace hayate::gpu
