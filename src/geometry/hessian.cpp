#include "geometry/hessian.hpp"

namespace hayate {

Numbers InternalHessian::times(const Numbers& step) const {
    Numbers product = diagonal * step;
    for (std::size_t k = 0; k < vectors.size(); ++k) product += factors[k] * dot(vectors[k], step) * vectors[k];
    return product;
}

void InternalHessian::add(double factor, Numbers vector) {
    factors.push_back(factor);
    vectors.push_back(std::move(vector));
}

void InternalHessian::update_for_minimum(const Numbers& step, Numbers change) {
    constexpr double least_share = 0.2;
    const Numbers foreseen = times(step);
    const double before = dot(step, foreseen), found = dot(step, change);
    if (!(before > 0)) return;
    if (found < least_share * before)
        change = foreseen + (1 - least_share) * before / (before - found) * (change - foreseen);
    add(-1 / before, foreseen);
    add(1 / dot(step, change), change);
}

// Powell's symmetric update is (e sᵀ + s eᵀ) / s² - (e · s) s sᵀ / s⁴, for the error e. In unit vectors, the first part
// is a difference of two squares.
void InternalHessian::update_for_saddle(const Numbers& step, const Numbers& change) {
    const Numbers error = change - times(step);
    if (!(norm(error) * norm(step) > 0)) return;
    const Numbers e = error / norm(error), s = step / norm(step);
    const double size = norm(error) / norm(step), cosine = dot(e, s), of_powell = size * (1 - cosine * cosine);
    add(size * cosine, e);
    add(of_powell / 2, e + s);
    add(-of_powell / 2, e - s);
    add(-of_powell * cosine, s);
}

}  // namespace hayate
