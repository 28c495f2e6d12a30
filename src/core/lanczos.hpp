// Whether a symmetric operator has an eigenvalue under some limit, from Lanczos's recurrence on a scattered start.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "core/host_device.hpp"

namespace hayate {

/// Between -1 and 1, with no pattern, and the same on every machine. It is the output function of SplitMix64.
[[nodiscard]] HAYATE_INLINE double scattered(std::uint64_t index) {
    std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
    return std::ldexp(double(bits ^ (bits >> 31U)), -63) - 1;
}

/// The k-th Lanczos vector is ±p_k(A) times the start, where
///
///     β_k p_k(x) = (α_k - x) p_(k-1)(x) - β_(k-1) p_(k-2)(x).
///
/// If p_k is negative at the limit, an eigenvalue lies under it. Until then p_k only grows towards lower x. That vector
/// has unit length, so the start holds less than 1 / p_k of any eigenvector under the limit, where it should hold
/// about 1 / √dimension.
class LanczosBound {
public:
    enum class Verdict { open, some_below, none_below };

    LanczosBound(double limit, double dimension) : limit_(limit), enough_(odds * std::sqrt(dimension)) {}

    /// Takes the next α and β.
    Verdict add(double diagonal, double length) {
        const double scaled = (diagonal - limit_) * value_ - std::exchange(length_, length) * before_;
        if (scaled <= 0) return Verdict::some_below;
        if (scaled > enough_ * length) return Verdict::none_below;
        before_ = std::exchange(value_, scaled / length);
        return Verdict::open;
    }

private:
    /// Against missing an eigenvalue that lies just at the limit. They are far better for one that is lower.
    static constexpr double odds = 30;

    double limit_, enough_;
    double value_ = 1, before_ = 0, length_ = 0;
};

/// Runs the recurrence until the bound has a verdict. If it has none after so many products, the lowest eigenvalue is
/// very near the limit, and counts as above it. The space has the operator's times(x), and scaled(a, x), add(a, x, y),
/// dot(x, y) and norm(x). The ranks agree on each verdict.
template <class Space, class Vector, class Ranks>
[[nodiscard]] bool has_eigenvalue_below(LanczosBound bound, const Space& space, Vector next, int most_products,
                                        const Ranks& ranks) {
    Vector last = space.scaled(0, next);
    double length = space.norm(next);
    for (int products = 0; products < most_products; ++products) {
        Vector vector = space.scaled(1 / length, next);
        next = space.times(vector);
        const double diagonal = space.dot(vector, next);
        space.add(-diagonal, vector, next);
        space.add(-length, last, next);
        length = space.norm(next);
        last = std::move(vector);
        const LanczosBound::Verdict verdict = ranks.agree(bound.add(diagonal, length));
        if (verdict != LanczosBound::Verdict::open) return verdict == LanczosBound::Verdict::some_below;
    }
    return false;
}

}  // namespace hayate
