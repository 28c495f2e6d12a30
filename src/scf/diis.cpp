#include "scf/diis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lapack.hpp"

namespace hayate {
namespace {

constexpr std::size_t most_entries = 12;

}  // namespace

void Diis::add(Buffer<double> value, Buffer<double> error) {
    if (entries_.size() == most_entries) {
        entries_.pop_front();
        for (Entry& entry : entries_) entry.products.pop_front();
    }
    entries_.push_back({std::move(value), std::move(error), {}});
    Entry& added = entries_.back();
    for (const Entry& entry : entries_) added.products.push_back(backend_.dot(entry.error, added.error));
}

// Minimises cᵀBc under Σc = 1 with a Lagrange multiplier. The errors are scaled to unit length, since they span many
// decades, and the pseudo-inverse copes with errors that symmetry makes parallel.
std::vector<double> Diis::least_error_weights() const {
    const std::size_t n = entries_.size(), side = n + 1;
    std::vector<double> lengths;
    for (const Entry& entry : entries_) lengths.push_back(std::sqrt(std::max(entry.products.back(), 1e-100)));
    const double shortest = std::ranges::min(lengths);
    std::vector<double> system(side * side), right_side(side);
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            system[i * side + j] = system[j * side + i] = entries_[i].products[j] / (lengths[i] * lengths[j]);
        }
        system[i * side + n] = system[n * side + i] = shortest / lengths[i];
    }
    right_side[n] = 1;
    std::vector<double> weights = solve_symmetric(system, right_side, 1e-12);
    weights.pop_back();
    for (std::size_t i = 0; i < n; ++i) weights[i] /= lengths[i];
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    return weights;
}

Buffer<double> Diis::extrapolate() const {
    if (entries_.empty()) return guess_.clone();
    auto result = Buffer<double>::zeros(backend_, entries_.front().value.size());
    std::vector<double> weights = least_error_weights();
    if (entries_.size() == 1 && guess_.size() > 0) {
        // The first response to the guess overshoots, and in a large molecule sets charge sloshing. Half is enough.
        weights.front() = 0.5;
        backend_.add(0.5, guess_, result);
    }
    for (std::size_t i = 0; i < entries_.size(); ++i) backend_.add(weights[i], entries_[i].value, result);
    return result;
}

}  // namespace hayate
