// SIMD lanes as a number type for the kernels. Their width is that of the instruction set being compiled for.
#pragma once

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "kernels/math.hpp"

namespace hayate {

#if defined(__AVX512F__)
constexpr int lane_bytes = 64;
#define HAYATE_SIMD(operation) _mm512_##operation
#elif defined(__AVX2__)
constexpr int lane_bytes = 32;
#define HAYATE_SIMD(operation) _mm256_##operation
#else
constexpr int lane_bytes = 16;
#endif

template <class Real, int Bytes>
struct VectorOf {
    using Type [[gnu::vector_size(Bytes)]] = Real;
};

template <class Real>
using Lanes = typename VectorOf<Real, lane_bytes>::Type;

template <class Scalar, int Bytes>
struct LaneMath {
    using Real = Scalar;
    using T = typename VectorOf<Real, Bytes>::Type;
    using Bits = typename VectorOf<typename Math<Real>::Bits, Bytes>::Type;
    static constexpr int width = Bytes / sizeof(Real);

    HAYATE_INLINE static T splat(Real x) { return x - T{}; }
    HAYATE_INLINE static T max(T a, T b) { return a > b ? a : b; }
    HAYATE_INLINE static T exp2(T x) { return exact_exp2(x); }

    HAYATE_INLINE static double sum(T x) {
        double total = 0;
        for (int i = 0; i < width; ++i) total += x[i];
        return total;
    }

    HAYATE_INLINE static T power_of_two(T rounded) {
        return T((Bits(rounded) + (std::numeric_limits<Real>::max_exponent - 1)) << fraction_bits<Real>);
    }

    HAYATE_INLINE static T fma(T a, T b, T c) {
#ifdef HAYATE_SIMD
        if constexpr (is_single<Real>) return HAYATE_SIMD(fmadd_ps)(a, b, c);
        if constexpr (!is_single<Real>) return HAYATE_SIMD(fmadd_pd)(a, b, c);
#else
        for (int i = 0; i < width; ++i) c[i] = std::fma(a[i], b[i], c[i]);
        return c;
#endif
    }

    HAYATE_INLINE static T inverse_sqrt(T x) {
#if defined(__AVX512F__)
        if constexpr (is_single<Real>) x = _mm512_maskz_sqrt_ps(0xffff, x);
        if constexpr (!is_single<Real>) x = _mm512_maskz_sqrt_pd(0xff, x);
#elif defined(__AVX2__)
        if constexpr (is_single<Real>) x = _mm256_sqrt_ps(x);
        if constexpr (!is_single<Real>) x = _mm256_sqrt_pd(x);
#else
        for (int i = 0; i < width; ++i) x[i] = std::sqrt(x[i]);
#endif
        return 1 / x;
    }

    HAYATE_INLINE static bool all_greater(T a, T b) {
#if defined(__AVX512F__)
        if constexpr (is_single<Real>) return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ) == 0;
        if constexpr (!is_single<Real>) return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ) == 0;
#elif defined(__AVX2__)
        return _mm256_movemask_ps(__m256(a <= b)) == 0;
#else
        bool all = true;
        for (int i = 0; i < width; ++i) all &= a[i] > b[i];
        return all;
#endif
    }

    HAYATE_INLINE static void look_up(const Quad<Real>* quads, int stride, T rounded, T* four) {
        const Bits rows = Bits(rounded) & 0xffffU;
#ifdef HAYATE_SIMD
        if constexpr (is_single<Real>) {
            // Four loads of whole quads and a transposition cost a third of what gather instructions do.
            T loaded[4];
            up_to(Int<3>{}, [&](auto i) HAYATE_LAMBDA {
                const auto quad = [&](int group)
                                      HAYATE_LAMBDA { return _mm_load_ps(quads[rows[4 * group + i] * stride].at); };
#ifdef __AVX512F__
                loaded[i] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(quad(1), quad(0))),
                                               _mm256_set_m128(quad(3), quad(2)), 1);
#else
                loaded[i] = _mm256_set_m128(quad(1), quad(0));
#endif
            });
            const T front[2] = {HAYATE_SIMD(shuffle_ps)(loaded[0], loaded[1], 0x44),
                                HAYATE_SIMD(shuffle_ps)(loaded[2], loaded[3], 0x44)};
            const T back[2] = {HAYATE_SIMD(shuffle_ps)(loaded[0], loaded[1], 0xee),
                               HAYATE_SIMD(shuffle_ps)(loaded[2], loaded[3], 0xee)};
            four[0] = HAYATE_SIMD(shuffle_ps)(front[0], front[1], 0x88);
            four[1] = HAYATE_SIMD(shuffle_ps)(front[0], front[1], 0xdd);
            four[2] = HAYATE_SIMD(shuffle_ps)(back[0], back[1], 0x88);
            four[3] = HAYATE_SIMD(shuffle_ps)(back[0], back[1], 0xdd);
            return;
        }
#endif
        up_to(Int<3>{}, [&](auto i) HAYATE_LAMBDA {
            T values{};
            up_to(Int<width - 1>{},
                  [&](auto lane) HAYATE_LAMBDA { values[int(lane)] = quads[rows[int(lane)] * stride].at[i]; });
            four[i] = values;
        });
    }
};

template <>
struct Math<Lanes<float>> : LaneMath<float, lane_bytes> {};

template <>
struct Math<Lanes<double>> : LaneMath<double, lane_bytes> {};

}  // namespace hayate
