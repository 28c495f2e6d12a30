// Binary search, which the standard library does not offer on a GPU.
#pragma once

#include "kernels/packed.hpp"

namespace hayate {

/// The first number from `low` on for which is_before(number) fails, or `high`. It must fail for all later ones too.
template <class Test>
[[nodiscard]] HAYATE_INLINE int first_not(int low, int high, const Test& is_before) {
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (is_before(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/// How many of some ascending values are under one.
template <class T>
[[nodiscard]] HAYATE_INLINE int count_under(const T* sorted, int size, Index value) {
    return first_not(0, size, [&](int i) { return sorted[i] < value; });
}

/// The run that has an item. `first` has where each of so many runs begins, and the first begins at 0.
[[nodiscard]] HAYATE_INLINE int run_of(const int* first, int runs, Index item) {
    return count_under(first, runs, item + 1) - 1;
}

}  // namespace hayate
