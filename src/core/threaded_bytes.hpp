// One thread moves only a fraction of what a host's memory can, and takes the faults of fresh pages one by one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace hayate {

/// Calls work(first, count) for the pieces of so many bytes: on all threads, if they are many.
template <class Work>
void for_each_byte_range(std::size_t bytes, const Work& work) {
    constexpr std::size_t piece = 256 << 10, worth_threads = 8 * piece;
    if (bytes < worth_threads) return work(0, bytes);
#pragma omp parallel for
    for (std::size_t first = 0; first < bytes; first += piece) work(first, std::min(piece, bytes - first));
}

inline void copy_with_all_threads(void* to, const void* from, std::size_t bytes) {
    for_each_byte_range(bytes, [&](std::size_t first, std::size_t count) {
        std::memcpy(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first, count);
    });
}

inline void zero_with_all_threads(void* data, std::size_t bytes) {
    for_each_byte_range(bytes, [&](std::size_t first, std::size_t count) {
        std::memset(static_cast<std::byte*>(data) + first, 0, count);
    });
}

}  // namespace hayate
