#include "linalg/spectrum_ends.hpp"

#include <algorithm>
#include <cmath>

#include "backend/steps.hpp"
#include "core/lapack.hpp"

namespace hayate {

// With V the Lanczos vectors and T = VᵀAV tridiagonal, an eigenvector y of T gives Vy, whose residual is |β_last
// y_last|.
SpectrumEnds spectrum_ends(const Blocking& blocking, const LinearMap& map, double tolerance, int most_steps) {
    constexpr int steps_between_checks = 5;
    Backend& backend = blocking.backend();
    const Communicator& ranks = blocking.distribution().ranks;  // all must take the same number of steps
    const auto length_of = [&](const Buffer<double>& x) { return ranks.agree(std::sqrt(backend.dot(x, x))); };
    const int size = blocking.rows();
    most_steps = std::min(most_steps, blocking.functions());
    Matrix basis(backend, size, most_steps);
    std::vector<double> diagonal, lengths;
    Buffer<double> next = blocking.scattered_vector();
    double length = length_of(next);
    for (int steps = 1;; ++steps) {
        backend.for_each(size, step::Combine{1 / length, next.data(), 0, next.data(), next.data()});
        backend.copy(basis.data() + Index(steps - 1) * size, next.data(), sizeof(double) * size);
        next = map(next);
        const Factor known = basis.column_range(0, steps), image{next.data(), size, 1, size};
        const double image_length = length_of(next);
        for (const bool first_pass : {true, false}) {
            const Matrix overlaps = backend.product(known.t(), image);
            backend.multiply(-1, known, overlaps, 1, next.data());
            if (first_pass) diagonal.push_back(ranks.agree(overlaps.values().download().back()));
        }
        length = lengths.emplace_back(length_of(next));
        const bool is_last = steps == most_steps || length <= 1e-10 * image_length;
        if (!is_last && steps % steps_between_checks != 0) continue;

        std::vector<double> vectors(Index(steps) * steps);
        for (Index i = 0; i < steps; ++i) {
            vectors[i * steps + i] = diagonal[i];
            if (i > 0) vectors[i * steps + i - 1] = vectors[(i - 1) * steps + i] = lengths[i - 1];
        }
        const std::vector<double> values = diagonalise(vectors, steps);
        const auto residual = [&](Index i) { return length * std::abs(vectors[i * steps + steps - 1]); };
        const auto is_close = [&](int i) { return residual(i) <= tolerance * std::abs(values[i]); };
        if (!is_last && !(is_close(0) && is_close(steps - 1))) continue;

        const auto pair = [&](Index i) {
            const Matrix weights(Buffer<double>(backend, std::span(vectors).subspan(i * steps, steps)), steps, 1);
            return RitzPair{values[i], residual(i), std::move(backend.product(known, weights).values())};
        };
        return {pair(0), pair(steps - 1)};
    }
}

}  // namespace hayate
