#include "gpu/eigensolver.cuh"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "gpu/release.hpp"

namespace hayate::gpu {
namespace {

/// Even cuSOLVER's 64-bit interface has 32-bit limits inside (github.com/NVIDIA/CUDALibrarySamples/issues/246). It is
/// not trusted beyond this order, where the matrix itself passes 2³¹ elements.
constexpr int largest_order = 46340;

class Cusolver final : public Eigensolver {
public:
    Cusolver(Memory& memory, cudaStream_t stream) : memory_(memory) {
        check(cusolverDnCreate(&handle_), "starting");
        check(cusolverDnSetStream(handle_, stream), "starting");
    }
    ~Cusolver() override { check_release(cusolverDnDestroy(handle_), "cuSOLVER"); }

    [[nodiscard]] std::string name() const override { return "cusolver"; }

    /// Four matrices, in CUDA 13.0. Some versions stop at a lower order, and then refuse to size the work space.
    [[nodiscard]] std::optional<std::size_t> work_bytes(int order) const override {
        if (order > largest_order) return std::nullopt;
        const Buffer<double> unread(memory_, 1);
        WorkSpace work;
        const cusolverStatus_t status = size_work_space(std::max(order, 1), unread.data(), unread.data(), work);
        if (status == CUSOLVER_STATUS_INVALID_VALUE || status == CUSOLVER_STATUS_NOT_SUPPORTED) return std::nullopt;
        check(status, "sizing the eigensolver's work space");
        return work.device_bytes;
    }

    std::vector<double> solve(Matrix& matrix) override {
        const int n = matrix.rows();
        Buffer<double> values(memory_, n);
        WorkSpace work;
        check(size_work_space(n, matrix.data(), values.data(), work), "sizing the eigensolver's work space");
        Buffer<std::byte> device_work(memory_, work.device_bytes);
        std::vector<std::byte> host_work(work.host_bytes);
        Buffer<int> info(memory_, 1);
        check(cusolverDnXsyevd(handle_, nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n, CUDA_R_64F,
                               matrix.data(), n, CUDA_R_64F, values.data(), CUDA_R_64F, device_work.data(),
                               work.device_bytes, host_work.data(), work.host_bytes, info.data()),
              "the eigensolver");
        if (const int status = info.download().front(); status != 0) {
            throw MachineError(fmt::format("cuSOLVER's eigensolver failed with status {}", status));
        }
        return values.download();
    }

private:
    struct WorkSpace {
        std::size_t device_bytes = 0, host_bytes = 0;
    };

    cusolverStatus_t size_work_space(int n, const double* matrix, const double* values, WorkSpace& work) const {
        return cusolverDnXsyevd_bufferSize(handle_, nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n,
                                           CUDA_R_64F, matrix, n, CUDA_R_64F, values, CUDA_R_64F, &work.device_bytes,
                                           &work.host_bytes);
    }

    Memory& memory_;
    cusolverDnHandle_t handle_{};
};

}  // namespace

std::unique_ptr<Eigensolver> make_cusolver(Memory& memory, cudaStream_t stream) {
    return std::make_unique<Cusolver>(memory, stream);
}

}  // namespace hayate::gpu
