#include "linalg/spectrum_ends.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "backend/steps.hpp"
#include "core/lapack.hpp"

namespace hayate {
namespace {

/// Lanczos's recurrence, with each vector made orthogonal to all earlier ones, twice. The host waits for the back end
/// only when it reads the tridiagonal matrix.
class Recurrence {
public:
    Recurrence(const Blocking& blocking, const LinearMap& map, int most_steps)
        : backend_(blocking.backend()),
          distribution_(blocking.distribution()),
          map_(map),
          basis_(backend_, blocking.vector_size(), most_steps + 1),
          last_(blocking.scattered_vector()) {
        backend_.copy(basis_.data(), last_.data(), sizeof(double) * last_.size());
        normalise(basis_.data(), overlaps_of(0).data());
    }

    /// Takes so many more steps. False if the vectors have come to span all that they can, and then it keeps fewer.
    bool advance(int count) {
        Buffer<Step> taken(backend_, count);
        for (int k = 0; k < count; ++k) take_step(steps() + k, taken.data() + k);
        std::vector<Step> found = taken.download();
        distribution_.ranks.copy_from(0, found);  // all must take the same number of steps
        return std::ranges::all_of(found, [&](const Step& step) {
            diagonal.push_back(step[0].with_last);
            lengths.push_back(std::sqrt(step[1].with_itself));
            return lengths.back() > 1e-10 * std::sqrt(step[0].with_itself);
        });
    }

    [[nodiscard]] int steps() const { return int(diagonal.size()); }
    [[nodiscard]] Buffer<double> combination(std::span<const double> weights) const {
        const Matrix column(Buffer<double>(backend_, weights), steps(), 1);
        return std::move(backend_.product(basis_.column_range(0, steps()), column).values());
    }

    std::vector<double> diagonal, lengths;

private:
    /// The new vector's overlaps before each of the two passes.
    struct Pass {
        double with_last, with_itself;
    };
    using Step = std::array<Pass, 2>;

    /// With the vectors up to itself.
    [[nodiscard]] Buffer<double> overlaps_of(int vector) const {
        Matrix own = backend_.product(basis_.column_range(0, vector + 1).t(), basis_.column_range(vector, 1));
        distribution_.reduction.sum(own.values());
        return std::move(own.values());
    }

    void take_step(int step, Step* record) {
        double* next = basis_.data() + Index(step + 1) * basis_.rows();
        backend_.copy(next, map_(last_).data(), sizeof(double) * last_.size());
        Buffer<double> overlaps;
        for (Pass& pass : *record) {
            overlaps = overlaps_of(step + 1);
            backend_.multiply(-1, basis_.column_range(0, step + 1), {overlaps.data(), step + 1, 1, step + 1}, 1, next);
            backend_.copy(&pass, overlaps.data() + step, sizeof(Pass));
        }
        normalise(next, overlaps.data() + step + 1);
    }

    void normalise(double* vector, const double* squared_length) {
        backend_.for_each(basis_.rows(), step::Normalise{squared_length, vector, last_.data()});
    }

    Backend& backend_;
    const MatrixDistribution& distribution_;
    const LinearMap& map_;
    Matrix basis_;
    Buffer<double> last_;  ///< a copy of its last column
};

}  // namespace

// With V the Lanczos vectors and T = VᵀAV tridiagonal, an eigenvector y of T gives Vy, whose residual is |β_last
// y_last|.
SpectrumEnds spectrum_ends(const Blocking& blocking, const LinearMap& map, double tolerance, int most_steps) {
    constexpr int steps_between_checks = 5;
    most_steps = std::min(most_steps, blocking.functions());
    for (Recurrence lanczos(blocking, map, most_steps);;) {
        const bool goes_on = lanczos.advance(std::min(steps_between_checks, most_steps - lanczos.steps()));
        const int steps = lanczos.steps();
        std::vector<double> vectors(Index(steps) * steps);
        for (Index i = 0; i < steps; ++i) {
            vectors[i * steps + i] = lanczos.diagonal[i];
            if (i > 0) vectors[i * steps + i - 1] = vectors[(i - 1) * steps + i] = lanczos.lengths[i - 1];
        }
        const std::vector<double> values = diagonalise(vectors, steps);
        const auto residual = [&](Index i) {
            return lanczos.lengths.back() * std::abs(vectors[i * steps + steps - 1]);
        };
        const auto is_close = [&](int i) { return residual(i) <= tolerance * std::abs(values[i]); };
        if (goes_on && steps < most_steps && !(is_close(0) && is_close(steps - 1))) continue;

        const auto pair = [&](Index i) {
            return RitzPair{values[i], residual(i), lanczos.combination(std::span(vectors).subspan(i * steps, steps))};
        };
        return {pair(0), pair(steps - 1)};
    }
}

}  // namespace hayate
