// The state of a thread's vector unit around the SIMD loops.
#pragma once

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace hayate {

/// While one lives, the thread takes subnormal numbers for zero, as the GPU does. They are a hundred times slower.
///
/// At its end it clears the registers' upper halves, which GCC forgets after a call that has a vector as an argument.
/// Left in use, they make the C library's logarithms four times slower on Intel's processors.
class SimdScope {
#ifdef __AVX__
public:
    SimdScope() { _mm_setcsr(saved_ | flush_results | flush_operands); }
    SimdScope(const SimdScope&) = delete;
    SimdScope& operator=(const SimdScope&) = delete;
    ~SimdScope() {
        _mm_setcsr(saved_);
        _mm256_zeroall();
    }

private:
    static constexpr unsigned flush_results = 0x8000, flush_operands = 0x40;
    unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace hayate
