// What the kernels ask of a number type: float or double here, and SIMD lanes of them in cpu/lanes.hpp.
#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numbers>
#include <type_traits>

#include "kernels/unroll.hpp"

namespace hayate {

template <class Real>
inline constexpr bool is_single = std::is_same_v<Real, float>;

template <class Real>
inline constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;

/// Adding this rounds a small number to an integer and leaves that integer in the sum's low bits. It spares the
/// conversions, which a GPU runs at an eighth of the speed of an addition.
template <class Real>
inline constexpr Real rounder = Real(3ULL << (fraction_bits<Real> - 1));

/// Four numbers that load together.
template <class Real>
struct Quad {
    alignas(16) alignas(Real) Real at[4];
};

/// std::bit_cast for both back ends.
template <class To, class From>
HAYATE_INLINE To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

template <class T>
HAYATE_INLINE T exact_exp2(T x);

template <class T>
struct Math {
    using Real = T;
    using Bits = std::conditional_t<is_single<T>, std::uint32_t, std::uint64_t>;

    HAYATE_INLINE static T splat(Real x) { return x; }
    HAYATE_INLINE static T max(T a, T b) { return std::fmax(a, b); }
    HAYATE_INLINE static T fma(T a, T b, T c) { return std::fma(a, b, c); }
    /// Of the lanes.
    HAYATE_INLINE static double sum(T x) { return x; }

#ifdef __CUDA_ARCH__
    HAYATE_INLINE static T inverse_sqrt(T x) { return ::rsqrt(x); }
    HAYATE_INLINE static T exp2(T x) { return std::exp2(x); }
    /// True if it holds in all the lanes that run together, so that a branch on it does not diverge.
    HAYATE_INLINE static bool all_greater(T a, T b) { return __all_sync(0xffffffffU, a > b); }
#else
    HAYATE_INLINE static T inverse_sqrt(T x) { return 1 / std::sqrt(x); }
    HAYATE_INLINE static T exp2(T x) { return exact_exp2(x); }
    HAYATE_INLINE static bool all_greater(T a, T b) { return a > b; }
#endif

    /// 2^n, where `rounded` is n + rounder.
    HAYATE_INLINE static T power_of_two(T rounded) {
        return bits_as<T>((bits_as<Bits>(rounded) + std::numeric_limits<T>::max_exponent - 1) << fraction_bits<T>);
    }

    /// Loads quads[n * stride], where `rounded` is n + rounder and n is under 65,536.
    HAYATE_INLINE static void look_up(const Quad<Real>* quads, int stride, T rounded, T* four) {
        const Quad<Real>* address = quads + static_cast<int>(bits_as<Bits>(rounded) & 0xffffU) * stride;
#ifdef __CUDA_ARCH__
        __builtin_assume(__isGlobal(address));
#endif
        const Quad<Real> quad = *address;
        up_to(Int<3>{}, [&](auto i) HAYATE_LAMBDA { four[i] = quad.at[i]; });
    }
};

template <class T>
using RealOf = typename Math<T>::Real;

/// (ln 2)^n / n!
constexpr double exp2_taylor_term(int n) {
    double term = 1;
    for (int i = 1; i <= n; ++i) term *= std::numbers::ln2 / i;
    return term;
}

/// 2^x for x ≤ 0, with a mean error under 1e-9 in single precision. A bias is the same at every grid point and adds
/// up over a molecule, and the GPU's own instruction makes no promise about its bias.
template <class T>
HAYATE_INLINE T exact_exp2(T x) {
    using Real = RealOf<T>;
    constexpr int degree = is_single<Real> ? 7 : 13;
    x = Math<T>::max(x, Math<T>::splat(Real(std::numeric_limits<Real>::min_exponent + 25)));
    const T rounded = x + rounder<Real>;
    const T fraction = x - (rounded - rounder<Real>);
    constexpr auto last = Real(exp2_taylor_term(degree));
    T sum = Math<T>::splat(last);
    up_to(Int<degree - 1>{}, [&](auto i) HAYATE_LAMBDA {
        constexpr auto term = Real(exp2_taylor_term(degree - 1 - decltype(i)::value));
        sum = sum * fraction + term;
    });
    return sum * Math<T>::power_of_two(rounded);
}

/// The nearest number that a float can hold. GCC 12 drops the plain double(float(x)) where it vectorises it.
HAYATE_INLINE double rounded_to_single(double x) {
    constexpr std::uint64_t last_place = 1ULL << (fraction_bits<double> - fraction_bits<float>);
    return bits_as<double>((bits_as<std::uint64_t>(x) + last_place / 2) & ~(last_place - 1));
}

/// A double as two Reals. In single precision `low` holds what rounding would lose.
template <class Real>
struct Split {
    Real high, low;

    Split() = default;
    HAYATE_INLINE explicit Split(double x)
        : high(Real(is_single<Real> ? rounded_to_single(x) : x)),
          low(Real(is_single<Real> ? x - rounded_to_single(x) : 0)) {}

    /// The product, rounded once, and so free of the bias that a rounded constant would give it.
    template <class T>
    [[nodiscard]] HAYATE_INLINE T times(T x) const {
        if constexpr (is_single<Real>) {
            return Math<T>::fma(x, Math<T>::splat(high), x * low);
        } else {
            return x * high;
        }
    }

    /// The same, plus a small number.
    template <class T>
    [[nodiscard]] HAYATE_INLINE T times_plus(T x, T small) const {
        return Math<T>::fma(x, Math<T>::splat(high), is_single<Real> ? x * low + small : small);
    }
};

HAYATE_INLINE void atomic_add(double* target, double value) {
#ifdef __CUDA_ARCH__
    atomicAdd(target, value);
#else
#pragma omp atomic
    *target += value;
#endif
}

HAYATE_INLINE void atomic_max(int* target, int value) {
#ifdef __CUDA_ARCH__
    if (value > *target) atomicMax(target, value);
#else
    const std::atomic_ref shared(*target);
    for (int seen = shared.load(); seen < value && !shared.compare_exchange_weak(seen, value);) {
    }
#endif
}

/// n!!, with (-1)!! = 1.
HAYATE_INLINE constexpr double double_factorial(int n) {
    double product = 1;
    for (; n > 1; n -= 2) product *= n;
    return product;
}

}  // namespace hayate
