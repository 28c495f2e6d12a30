// A long vector on the host, to about three digits of its norm, in a small part of its bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.hpp"

namespace hayate {

struct RoundedVector {
    static constexpr std::size_t marks_in_a_word = 16;

    double unit = 0;
    std::vector<std::uint16_t> marks{};   ///< a bit for each element, from the lowest: whether it is kept
    std::vector<std::uint16_t> halves{};  ///< the bits of a Half for each of those

    [[nodiscard]] static RoundedVector of(Backend& backend, const Buffer<double>& values);
    [[nodiscard]] static std::size_t words_for(std::size_t size) {
        return (size + marks_in_a_word - 1) / marks_in_a_word;
    }
    /// `size` is that of the original.
    [[nodiscard]] Buffer<double> in(Backend& backend, std::size_t size) const;
};

}  // namespace hayate
