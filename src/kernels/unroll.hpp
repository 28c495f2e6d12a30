// Loops whose source is the same whether the bound is known at compile time (unrolled) or only at run time.
#pragma once

#include <type_traits>
#include <utility>

#include "core/host_device.hpp"

namespace hayate {

/// An integer carried by its type. Sums and differences of these stay in the type.
template <int N>
struct Int {
    static constexpr int value = N;
    HAYATE_INLINE constexpr operator int() const { return N; }  // NOLINT(google-explicit-constructor)
};

template <int A, int B>
HAYATE_INLINE constexpr Int<A + B> operator+(Int<A> /*a*/, Int<B> /*b*/) {
    return {};
}

template <int A, int B>
HAYATE_INLINE constexpr Int<A - B> operator-(Int<A> /*a*/, Int<B> /*b*/) {
    return {};
}

template <class Body, int... I>
HAYATE_INLINE void unroll(Body&& body, std::integer_sequence<int, I...> /*indices*/) {
    (body(Int<I>{}), ...);
}

/// Calls body(0), body(1), ..., body(last).
template <int Last, class Body>
HAYATE_INLINE void up_to(Int<Last> /*last*/, Body&& body) {
#ifdef __clang_analyzer__  // clang-tidy would spend minutes on reading the same lines in every turn
    unroll(body, std::integer_sequence<int, 0, Last>{});
#else
    unroll(body, std::make_integer_sequence<int, Last + 1>{});
#endif
}

template <class Body>
HAYATE_INLINE void up_to(int last, Body&& body) {
    for (int i = 0; i <= last; ++i) body(i);
}

/// Calls body(Int<value>{}) for a value from 0 to Last.
template <int Last, class Body>
HAYATE_INLINE void as_constant(int value, Body&& body) {
    up_to(Int<Last>{}, [&](auto i) HAYATE_LAMBDA {
        if (value == i) body(i);
    });
}

/// What an array needs room for: the value of an Int, or `Most` for a plain int.
template <class Number, int Most>
inline constexpr int at_most = Most;

template <int N, int Most>
inline constexpr int at_most<Int<N>, Most> = N;

template <class Integer>
HAYATE_INLINE constexpr Integer pieces(Integer count, int size) {
    return (count + size - 1) / size;
}

template <class Integer>
HAYATE_INLINE constexpr Integer round_up(Integer count, int multiple) {
    return pieces(count, multiple) * multiple;
}

}  // namespace hayate
