#include "gpu/eigensolver.cuh"

#include <fmt/format.h>

#include "core/errors.hpp"

namespace hayate::gpu {
namespace {

class Cusolver final : public Eigensolver {
public:
    Cusolver(Memory& memory, cudaStream_t stream) : memory_(memory) {
        check(cusolverDnCreate(&handle_), "starting");
        check(cusolverDnSetStream(handle_, stream), "starting");
    }
    ~Cusolver() override { cusolverDnDestroy(handle_); }

    [[nodiscard]] std::string name() const override { return "cusolver"; }

    std::vector<double> solve(Matrix& matrix) override {
        const int n = matrix.rows();
        Buffer<double> values(memory_, n);
        std::size_t device_bytes = 0, host_bytes = 0;
        check(cusolverDnXsyevd_bufferSize(handle_, nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n,
                                          CUDA_R_64F, matrix.data(), n, CUDA_R_64F, values.data(), CUDA_R_64F,
                                          &device_bytes, &host_bytes),
              "sizing the eigensolver's work space");
        Buffer<std::byte> device_work(memory_, device_bytes);
        std::vector<std::byte> host_work(host_bytes);
        Buffer<int> info(memory_, 1);
        check(cusolverDnXsyevd(handle_, nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n, CUDA_R_64F,
                               matrix.data(), n, CUDA_R_64F, values.data(), CUDA_R_64F, device_work.data(),
                               device_bytes, host_work.data(), host_bytes, info.data()),
              "the eigensolver");
        if (const int status = info.download().front(); status != 0) {
            throw MachineError(fmt::format("cuSOLVER's eigensolver failed with status {}", status));
        }
        return values.download();
    }

private:
    Memory& memory_;
    cusolverDnHandle_t handle_{};
};

}  // namespace

std::unique_ptr<Eigensolver> make_cusolver(Memory& memory, cudaStream_t stream) {
    return std::make_unique<Cusolver>(memory, stream);
}

}  // namespace hayate::gpu
