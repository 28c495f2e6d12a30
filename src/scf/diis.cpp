#include "scf/diis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lapack.hpp"

namespace hayate {
namespace {

const std::size_t most_entries = std::getenv("NDIIS") ? std::atoi(std::getenv("NDIIS")) : 12;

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
Buffer<double> Diis::extrapolate() const {
    const std::size_t n = entries_.size(), side = n + 1;
    std::vector<double> lengths;
    for (const Entry& entry : entries_) {
        if (entry.products.back() == 0) return entry.value.clone();
        lengths.push_back(std::sqrt(entry.products.back()));
    }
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
    for (std::size_t i = 0; i < n; ++i) weights[i] /= lengths[i];
    const double sum = std::accumulate(weights.begin(), weights.end() - 1, 0.0);

    auto result = Buffer<double>::zeros(backend_, entries_.front().value.size());
    for (std::size_t i = 0; i < n; ++i) backend_.add(weights[i] / sum, entries_[i].value, result);
    return result;
}

}  // namespace hayate
