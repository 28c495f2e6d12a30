#include "scf/ediis.hpp"

namespace hayate {

void Ediis::forget_oldest() {
    entries_.erase(entries_.begin());
    for (EnergyEntry& entry : entries_) entry.bends.erase(entry.bends.begin());
}

void Ediis::add(double energy, double entropy_term, std::span<const double> products) {
    if (std::ssize(entries_) == depth_) forget_oldest();
    EnergyEntry& added = entries_.emplace_back(EnergyEntry{energy, energy - entropy_term, products.back(), {}});
    for (std::size_t j = 0; j < entries_.size(); ++j) {
        added.bends.push_back(energy - entries_[j].energy - (products[j] - entries_[j].own_product));
    }
}

std::size_t Ediis::lowest() const {
    return std::ranges::min_element(entries_, {}, &EnergyEntry::free_energy) - entries_.begin();
}

double Ediis::rise() const {
    return entries_.empty() ? 0 : entries_.back().free_energy - entries_[lowest()].free_energy;
}

// From the lowest cycle, weight moves between two cycles at a time, as far as lowers the energy most.
std::vector<double> Ediis::weights() const {
    constexpr int sweeps = 200;
    const std::size_t n = entries_.size();
    std::vector<double> weights(n);
    weights[lowest()] = 1;
    const auto slope = [&](std::size_t i) {
        double sum = entries_[i].free_energy;
        for (std::size_t j = 0; j < n; ++j) sum -= bend(i, j) * weights[j];
        return sum;
    };
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (std::size_t from = 0; from < n; ++from) {
            for (std::size_t to = 0; to < n; ++to) {
                const double gain = slope(from) - slope(to), curvature = 2 * bend(from, to);
                if (!(gain > 0)) continue;
                const double moved = gain < curvature * weights[from] ? gain / curvature : weights[from];
                weights[from] -= moved;
                weights[to] += moved;
            }
        }
    }
    return weights;
}

}  // namespace hayate
