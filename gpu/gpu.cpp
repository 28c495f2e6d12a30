#include "gpu/gpu.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "backend/steps.hpp"
#include "core/errors.hpp"
#include "core/waiting.hpp"
#include "gpu/blas.cuh"
#include "gpu/block_sum.cuh"
#include "gpu/eigensolver.cuh"
#include "gpu/launches.cuh"
#include "gpu/libraries.hpp"
#include "gpu/presence.hpp"
#include "gpu/release.hpp"
#include "gpu/transfer.cuh"

namespace hayate {
namespace gpu {
namespace {

template <class Real>
class CudaKernels final : public Kernels<Real> {
public:
    CudaKernels(Memory& memory, Streams& streams) : memory_(memory), streams_(streams) {}

    void add_grid_density(const GridWork<Real>& work, std::span<const GridBlock> blocks, const Real* matrix,
                          double* field) override {
        launch_grid_density(memory_, streams_, work, blocks, matrix, field);
    }

    void add_grid_matrix(const GridWork<Real>& work, std::span<const GridBlock> blocks, const double* field,
                         double* matrix) override {
        launch_grid_matrix(memory_, streams_, work, blocks, field, matrix);
    }

    void add_grid_gradient(const GridWork<Real>& work, std::span<const GridBlock> blocks, const Real* matrix,
                           const double* field, const GradientSums& gradient) override {
        launch_grid_gradient(memory_, streams_, work, blocks, matrix, field, gradient);
    }

    void add_pairs_at_points(const PairWork<Real>& work) override { launch_pairs_at_points(streams_, work); }

private:
    Memory& memory_;
    Streams& streams_;
};

cudaDeviceProp bind_to(int card) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, card), "reading the card's properties");
    if (properties.major < 8) {
        throw MachineError(fmt::format("the {} has compute capability {}.{}, and 8.0 is needed: use --device cpu",
                                       properties.name, properties.major, properties.minor));
    }
    check(cudaSetDevice(card), "starting the card");
    return properties;
}

class CudaBackend final : public GpuBackend {
public:
    explicit CudaBackend(int card) : properties_(bind_to(card)), singles_(*this, streams_), doubles_(*this, streams_) {
        load_libraries(card);
        // The pool keeps what is released, so that allocation is free after the first cycle.
        check(cudaDeviceGetDefaultMemPool(&pool_, card), "finding the memory pool");
        std::uint64_t keep_all = UINT64_MAX;
        check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep_all), "setting up the memory pool");
        std::size_t free = 0, total = 0;
        check(cudaMemGetInfo(&free, &total), "asking for the free memory");
        cap_at(free - free / 20);  // the rest is for kernels, their stacks and the libraries
    }

    void zero(void* data, std::size_t bytes) override {
        check(cudaMemsetAsync(data, 0, bytes, streams_.main()), "clearing");
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, streams_.main()), "copying");
    }

    void transfer(void* to, const void* from, std::size_t bytes) override {
        transfers_.start(to, from, bytes);
        wait();
    }

    [[nodiscard]] std::string name() const override { return properties_.name; }
    [[nodiscard]] void* stream() const override { return streams_.main(); }
    [[nodiscard]] std::size_t peak_device_bytes() const override { return peak(); }
    [[nodiscard]] std::unique_ptr<Eigensolver> make_eigensolver() override {
        return make_cusolver(*this, streams_.main());
    }

    void wait() override {
        check(cudaStreamSynchronize(streams_.main()), "a kernel");
        Waiting::end_exchanges();
    }

    void wait_for_all_streams() override { check(cudaDeviceSynchronize(), "a kernel"); }

    // Reading the last error clears it, unless it is one of those that spoil the context.
    [[nodiscard]] std::string recover() override {
        std::ignore = cudaGetLastError();
        cudaError_t status = cudaDeviceSynchronize();
        if (status == cudaSuccess) status = cudaMemPoolTrimTo(pool_, 0);  // the libraries allocate outside the pool
        return status == cudaSuccess ? "" : cudaGetErrorString(status);
    }

    void for_each(Index count, const MatrixStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const BlockStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const OneElectronStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const CoulombStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const ExchangeStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const FitStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const GridStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const PatchStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const XcStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const SurfaceStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const NuclearStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const MagneticStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const RotationStep& step) override { launch_step(streams_.main(), count, step); }
    void for_each(Index count, const OrbitalStep& step) override { launch_step(streams_.main(), count, step); }
    void add_coulomb(const CoulombWalks& walks, const std::function<void()>& meanwhile) override {
        streams_.fork();
        launch_coulomb(streams_, walks);
        meanwhile();
        streams_.join();
    }
    void add_exchange(const ExchangeWalks& walks) override { launch_exchange(*this, streams_, walks); }
    Buffer<int> sort(Buffer<std::uint32_t>& keys, std::uint32_t limit) override {
        return sort_keys(*this, streams_.main(), keys, limit);
    }

    void multiply(double alpha, Factor a, Factor b, double beta, double* c) override {
        blas_.multiply(alpha, a, b, beta, c);
    }
    void multiply(const Products<float>& products) override { blas_.multiply(products); }
    void multiply(const Products<double>& products) override { blas_.multiply(products); }
    void evaluate(const BlockSum& sum) override { launch_block_sum(streams_.main(), sum); }
    void add_square(Factor a, Matrix& c) override { blas_.add_square(a, c); }
    double dot(Index count, const double* x, const double* y) override { return blas_.dot(count, x, y); }

    [[nodiscard]] bool invert_root(Matrix& matrix) override {
        Matrix inverse(Buffer<double>::zeros(*this, matrix.size()), matrix.rows(), matrix.rows());
        for_each(inverse.size(), step::SubtractFromIdentity{inverse.data(), inverse.rows(), 0});
        if (!blas_.divide_by_root(*this, matrix, inverse)) return false;
        matrix = std::move(inverse);
        return true;
    }

private:
    [[nodiscard]] void* obtain(std::size_t bytes) override {
        void* data = nullptr;
        const cudaError_t status = cudaMallocAsync(&data, bytes, streams_.main());
        if (status == cudaErrorMemoryAllocation) {
            std::ignore = cudaGetLastError();  // or the next launch would be blamed for it
            return nullptr;
        }
        check(status, "allocating");
        return data;
    }

    void give_back(void* data) noexcept override { check_release(cudaFreeAsync(data, streams_.main()), "memory"); }

    Kernels<float>& single_kernels() override { return singles_; }
    Kernels<double>& double_kernels() override { return doubles_; }

    cudaDeviceProp properties_;
    Streams streams_;
    cudaMemPool_t pool_{};
    Transfers transfers_{streams_.main()};
    Blas blas_{streams_.main()};
    CudaKernels<float> singles_;
    CudaKernels<double> doubles_;
};

}  // namespace
}  // namespace gpu

int count_gpus() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess) return count;
    if (status == cudaErrorNoDevice || !gpu::is_present()) return 0;
    throw MachineError(
        fmt::format("a GPU is present but CUDA {}.{} cannot use it ({}): mend its driver, or use --device cpu",
                    CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, cudaGetErrorString(status)));
}

std::string gpu_uuid(int card) {
    cudaDeviceProp properties{};
    gpu::check(cudaGetDeviceProperties(&properties, card), "reading the card's properties");
    std::string text = "GPU";
    for (int i = 0; i < 16; ++i) {
        if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
        text += fmt::format("{:02x}", static_cast<unsigned char>(properties.uuid.bytes[i]));
    }
    return text;
}

std::unique_ptr<GpuBackend> make_gpu_backend(int card) { return std::make_unique<gpu::CudaBackend>(card); }

}  // namespace hayate
