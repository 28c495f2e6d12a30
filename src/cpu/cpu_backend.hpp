#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/eigensolver.hpp"

namespace hayate {

enum class SimdWidth { baseline, widest };

/// The width of the vectors that `SimdWidth::widest` means on this processor.
[[nodiscard]] int widest_simd_bits();

[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(SimdWidth width = SimdWidth::widest);
[[nodiscard]] std::unique_ptr<Eigensolver> make_lapack_eigensolver();

}  // namespace hayate
