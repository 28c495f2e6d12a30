// Runs a test on each back end. One that this machine lacks is skipped, and says so.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/thresholds.hpp"
#include "cpu/cpu_backend.hpp"
#include "gpu/gpu.hpp"
#include "hamiltonian/machine.hpp"

namespace hayate::support {

inline constexpr CoulombThresholds all_double{0, 0}, all_single{0, 1e30};

class OnEachBackend : public ::testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (GetParam() == "gpu") {
            if (count_gpus() == 0) GTEST_SKIP() << "there is no GPU";
            std::unique_ptr<GpuBackend> gpu = make_gpu_backend(0);
            eigensolver_ = gpu->make_eigensolver();
            backend_ = std::move(gpu);
            return;
        }
        if (GetParam() == "avx512" && widest_simd_bits() < 512)
            GTEST_SKIP() << "this processor or build has no AVX-512";
        backend_ = new_backend();
        eigensolver_ = make_lapack_eigensolver();
    }

    /// A peak never falls, so a test of one needs a back end of its own.
    static std::unique_ptr<Backend> new_backend() {
        if (GetParam() == "gpu") return make_gpu_backend(0);
        return make_cpu_backend(GetParam() == "cpu" ? SimdWidth::baseline : SimdWidth::widest);
    }

    Backend& backend() { return *backend_; }
    void leave_room(std::size_t bytes) { backend_->cap_at(backend_->cap() - backend_->available() + bytes); }
    Machine machine(bool may_rotate = true) { return {alone_, *backend_, reduction_, *eigensolver_, may_rotate}; }

private:
    SingleRank alone_;
    HostReduction reduction_{alone_};
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<Eigensolver> eigensolver_;
};

#define HAYATE_ON_EACH_BACKEND(suite)                                            \
    INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values("cpu", "avx512", "gpu"), \
                             [](const auto& test) { return test.param; })

/// NaN if either holds one.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
    double largest = a.size() == b.size() ? 0 : NAN;
    for (std::size_t i = 0; i < a.size() && !std::isnan(largest); ++i)
        largest = std::max(std::abs(a[i] - b[i]), largest);
    return largest;
}

}  // namespace hayate::support
