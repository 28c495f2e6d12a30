#include "cpu/cpu_backend.hpp"

#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <numeric>

#include "backend/slab.hpp"
#include "core/lapack.hpp"
#include "core/parallel_for.hpp"
#include "core/threaded_bytes.hpp"
#include "cpu/cpu_block_sum.hpp"
#include "cpu/cpu_exchange.hpp"
#include "cpu/cpu_kernels.hpp"
#include "cpu/run_step.hpp"

namespace hayate {
namespace {

#ifdef __x86_64__
constexpr int baseline_bytes = 32;
#else
constexpr int baseline_bytes = 16;
#endif

#ifdef HAYATE_WITH_AVX512
constexpr int widest_bytes = 64;

bool has_widest() {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
}
#else
constexpr int widest_bytes = baseline_bytes;

bool has_widest() { return false; }
#endif

bool takes_widest(SimdWidth width) { return width == SimdWidth::widest && has_widest(); }

template <class Real>
CoulombLoop<Real> coulomb_loop_for(SimdWidth width) {
    return takes_widest(width) ? coulomb_loop<Real, widest_bytes>() : coulomb_loop<Real, baseline_bytes>();
}

template <class Real>
ExchangeLoops<Real> exchange_loop_for(SimdWidth width) {
    if (takes_widest(width))
        return {exchange_loop<Real, widest_bytes>(), exchange_derivative_loop<Real, widest_bytes>()};
    return {exchange_loop<Real, baseline_bytes>(), exchange_derivative_loop<Real, baseline_bytes>()};
}

template <class Real>
CpuKernels<Real> kernels_for(Memory& memory, SimdWidth width) {
    if (takes_widest(width)) return {memory, grid_loops<Real, widest_bytes>(), pair_point_loop<Real, widest_bytes>()};
    return {memory, grid_loops<Real, baseline_bytes>(), pair_point_loop<Real, baseline_bytes>()};
}

/// Many products get a thread each, and few share the BLAS's.
template <class Real>
void multiply_each(const Products<Real>& all) {
    const auto one = [&](int i) {
        const FactorOf<Real> a = all.a, b = all.b;
        gemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', a.rows, b.columns, a.columns, Real(1),
             a.data + i * all.a_step, a.leading, b.data + i * all.b_step, b.leading, Real(0), all.c + i * all.c_step,
             all.c_leading);
    };
    if (all.count < omp_get_max_threads()) {
        for (int i = 0; i < all.count; ++i) one(i);
    } else {
        const SerialBlas serial;
        parallel_for(all.count, one);
    }
}

/// Each of OpenMP's threads makes a tile of c, as nearly square as can be. The BLAS may have threads of its own, which
/// would spin beside those after every product.
void multiply_in_tiles(double alpha, Factor a, Factor b, double beta, double* c) {
    constexpr double least_for_a_thread = 1e5;  // multiplications
    const int m = a.rows, n = b.columns, k = a.columns;
    const int threads = int(std::clamp<double>(double(m) * n * k / least_for_a_thread, 1, omp_get_max_threads()));
    int down = 1;
    const auto outline = [&](int parts) { return pieces(m, parts) + pieces(n, threads / parts); };
    for (int parts = 2; parts <= threads; ++parts) {
        if (threads % parts == 0 && outline(parts) < outline(down)) down = parts;
    }
    const SerialBlas serial;
#pragma omp parallel for if (threads > 1)
    for (int tile = 0; tile < threads; ++tile) {
        const auto [row, rows] = Slab<int>::of(m, tile % down, down);
        const auto [column, columns] = Slab<int>::of(n, tile / down, threads / down);
        gemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', rows, columns, k, alpha,
             a.data + Index(row) * (a.transposed ? a.leading : 1), std::max(a.leading, 1),
             b.data + Index(column) * (b.transposed ? 1 : b.leading), std::max(b.leading, 1), beta,
             c + row + Index(column) * m, std::max(m, 1));
    }
}

/// From 32 MB on, glibc maps fresh pages for each array, and the threads that first touch those queue in the kernel.
/// Huge ones take 512 times fewer faults. This is only advice, so a refusal does no harm.
void ask_for_huge_pages(void* data, std::size_t bytes) {
    constexpr std::size_t huge_page = 2 << 20, always_mapped = 32 << 20;
    if (bytes >= always_mapped && std::align(huge_page, huge_page, data, bytes) != nullptr)
        std::ignore = madvise(data, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(SimdWidth width)
        : coulomb_(coulomb_loop_for<double>(width), coulomb_loop_for<float>(width)),
          exchange_(exchange_loop_for<double>(width), exchange_loop_for<float>(width)),
          singles_(kernels_for<float>(*this, width)),
          doubles_(kernels_for<double>(*this, width)) {}

    [[nodiscard]] bool is_the_hosts() const override { return true; }
    void zero(void* data, std::size_t bytes) override { zero_with_all_threads(data, bytes); }
    void copy(void* to, const void* from, std::size_t bytes) override { copy_with_all_threads(to, from, bytes); }
    void transfer(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }

    [[nodiscard]] std::string name() const override { return "cpu"; }
    [[nodiscard]] std::size_t peak_device_bytes() const override { return 0; }
    void wait() override {}

    void for_each(Index count, const MatrixStep& step) override { run_step(count, step); }
    void for_each(Index count, const BlockStep& step) override { run_step(count, step); }
    void for_each(Index count, const OneElectronStep& step) override { run_step(count, step); }
    void for_each(Index count, const CoulombStep& step) override { run_step(count, step); }
    void for_each(Index count, const ExchangeStep& step) override { run_step(count, step); }
    void for_each(Index count, const FitStep& step) override { run_step(count, step); }
    void for_each(Index count, const GridStep& step) override { run_step(count, step); }
    void for_each(Index count, const PatchStep& step) override { run_step(count, step); }
    void for_each(Index count, const XcStep& step) override { run_step(count, step); }
    void for_each(Index count, const SurfaceStep& step) override { run_step(count, step); }
    void for_each(Index count, const NuclearStep& step) override { run_step(count, step); }
    void for_each(Index count, const MagneticStep& step) override { run_step(count, step); }
    void for_each(Index count, const RotationStep& step) override { run_step(count, step); }
    void for_each(Index count, const OrbitalStep& step) override { run_step(count, step); }

    void add_coulomb(const CoulombWalks& walks, const std::function<void()>& meanwhile) override {
        meanwhile();
        coulomb_.add(walks);
    }

    void add_exchange(const ExchangeWalks& walks) override { exchange_.add(*this, walks); }

    // A counting sort by each digit, from the lowest.
    Buffer<int> sort(Buffer<std::uint32_t>& keys, std::uint32_t limit) override {
        constexpr unsigned most_digit_bits = 20;
        const unsigned bits = std::bit_width(limit), digit_bits = bits > most_digit_bits ? (bits + 1) / 2 : bits;
        std::vector<int> order(keys.size());
        std::iota(order.begin(), order.end(), 0);
        for (unsigned shift = 0; shift < bits; shift += digit_bits) {
            const std::vector<std::uint32_t> unsorted = keys.download();
            const std::vector<int> before = order;
            std::vector<int> next(std::size_t{1} << digit_bits);
            const auto next_for = [&](std::uint32_t key) -> int& { return next[(key >> shift) & (next.size() - 1)]; };
            for (const std::uint32_t key : unsorted) ++next_for(key);
            std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
            for (std::size_t i = 0; i < unsorted.size(); ++i) {
                const int place = next_for(unsorted[i])++;
                order[place] = before[i];
                keys.data()[place] = unsorted[i];
            }
        }
        return {*this, order};
    }

    void multiply(double alpha, Factor a, Factor b, double beta, double* c) override {
        multiply_in_tiles(alpha, a, b, beta, c);
    }

    void multiply(const Products<float>& products) override { multiply_each(products); }
    void multiply(const Products<double>& products) override { multiply_each(products); }

    void evaluate(const BlockSum& sum) override { evaluate_on_cpu(sum); }

    void add_square(Factor a, Matrix& c) override {
        hayate::add_square(a.transposed ? 'T' : 'N', a.rows, a.columns, a.data, a.leading, c.data());
    }

    [[nodiscard]] bool invert_root(Matrix& matrix) override {
        return hayate::invert_root({matrix.data(), matrix.values().size()}, matrix.rows());
    }

    double dot(Index count, const double* x, const double* y) override {
        double sum = 0;
#pragma omp parallel for simd reduction(+ : sum) if (count > 100000)
        for (Index i = 0; i < count; ++i) sum += x[i] * y[i];
        return sum;
    }

private:
    static constexpr std::align_val_t alignment{64};

    [[nodiscard]] void* obtain(std::size_t bytes) override {
        void* data = ::operator new(bytes, alignment, std::nothrow);
        if (data != nullptr) ask_for_huge_pages(data, bytes);
        return data;
    }
    void give_back(void* data) noexcept override { ::operator delete(data, alignment); }

    Kernels<float>& single_kernels() override { return singles_; }
    Kernels<double>& double_kernels() override { return doubles_; }

    CpuCoulomb coulomb_;
    CpuExchange exchange_;
    CpuKernels<float> singles_;
    CpuKernels<double> doubles_;
};

class LapackEigensolver final : public HostEigensolver {
public:
    [[nodiscard]] std::string name() const override { return "lapack"; }
    [[nodiscard]] std::optional<std::size_t> work_bytes(int order) const override {
        return lapack_can_index(order) ? std::optional<std::size_t>(0) : std::nullopt;
    }
    /// A copy of the matrix, and work space for two.
    [[nodiscard]] double host_bytes(int order) const override { return 3.0 * sizeof(double) * order * order; }

private:
    std::vector<double> solve_on_host(std::vector<double>& matrix, int order) override {
        return diagonalise(matrix, order);
    }
};

}  // namespace

int widest_simd_bits() { return 8 * (has_widest() ? widest_bytes : baseline_bytes); }

std::unique_ptr<Backend> make_cpu_backend(SimdWidth width) { return std::make_unique<CpuBackend>(width); }

std::unique_ptr<Eigensolver> make_lapack_eigensolver() { return std::make_unique<LapackEigensolver>(); }

}  // namespace hayate
