#include "scf/rounded_vector.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/half.hpp"

namespace hayate {
namespace {

/// The numbers that cross to or from the host at a time.
constexpr std::size_t piece_size = std::size_t{1} << 18;
/// Elements under this share of the root mean square are dropped, so those hold less than that share of the norm.
constexpr double negligible = 3e-3;

/// Visits the places of the set bits in some words.
template <class Visit>
void for_each_mark(std::span<const std::uint16_t> words, const Visit& visit) {
    for (std::size_t word = 0; word < words.size(); ++word) {
        for (unsigned bits = words[word]; bits != 0; bits &= bits - 1)
            visit(word * RoundedVector::marks_in_a_word + std::countr_zero(bits));
    }
}

}  // namespace

RoundedVector RoundedVector::of(Backend& backend, const Buffer<double>& values) {
    constexpr double largest_half = 32768;
    const double norm = std::sqrt(backend.dot(values, values)), least = negligible * norm / std::sqrt(values.size());
    RoundedVector rounded{norm / largest_half, std::vector<std::uint16_t>(words_for(values.size()))};
    std::vector<double> piece;
    for (std::size_t first = 0; first < values.size(); first += piece_size) {
        const std::size_t count = std::min(piece_size, values.size() - first);
        const std::span words = std::span(rounded.marks).subspan(words_for(first), words_for(count));
        piece.resize(words.size() * marks_in_a_word);
        backend.transfer(piece.data(), values.data() + first, sizeof(double) * count);
        std::fill(piece.begin() + std::ptrdiff_t(count), piece.end(), 0);
        for (std::size_t word = 0; word < words.size(); ++word) {
            for (std::size_t bit = 0; bit < marks_in_a_word; ++bit)
                words[word] |= int(std::abs(piece[word * marks_in_a_word + bit]) > least) << bit;
        }
        for_each_mark(words,
                      [&](std::size_t i) { rounded.halves.push_back(Half::of(float(piece[i] / rounded.unit)).bits); });
    }
    return rounded;
}

Buffer<double> RoundedVector::in(Backend& backend, std::size_t size) const {
    Buffer<double> values(backend, size);
    std::vector<double> piece;
    auto half = halves.begin();
    for (std::size_t first = 0; first < size; first += piece_size) {
        const std::size_t count = std::min(piece_size, size - first);
        const std::span words = std::span(marks).subspan(words_for(first), words_for(count));
        piece.assign(words.size() * marks_in_a_word, 0);
        for_each_mark(words, [&](std::size_t i) { piece[i] = unit * Half{*half++}.value(); });
        backend.transfer(values.data() + first, piece.data(), sizeof(double) * count);
    }
    return values;
}

}  // namespace hayate
