// Energy DIIS: the mixture of earlier densities whose energy is least. Kudin, Scuseria and Cancès, J. Chem. Phys. 116,
// 8255 (2002).
//
// A quadratic energy is E(Σ cᵢDᵢ) = Σ cᵢEᵢ - ½ Σ cᵢcⱼ Mᵢⱼ, with Mᵢⱼ = ½ tr (Dᵢ - Dⱼ)(Fᵢ - Fⱼ). That equals
// Eᵢ - Eⱼ - tr Fⱼ(Dᵢ - Dⱼ), which needs no earlier density, but only the Fock matrices that Pulay's DIIS keeps anyway.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "scf/history.hpp"

namespace hayate {

class Ediis {
public:
    /// Remembers the last `depth` cycles.
    explicit Ediis(int depth) : depth_(depth) {}

    /// How many products the next call of add() takes.
    [[nodiscard]] int products_wanted() const { return std::min(int(entries_.size()) + 1, depth_); }
    /// `products` are tr FD of a cycle's density with the last Fock matrices, ending with its own. `entropy_term` is
    /// the temperature times the entropy of its occupations.
    void add(double energy, double entropy_term, std::span<const double> products);
    void clear() { entries_.clear(); }

    /// How far the last cycle's free energy lies above the lowest.
    [[nodiscard]] double rise() const;
    /// For each cycle. None is negative, and they sum to 1.
    [[nodiscard]] std::vector<double> weights() const;

    [[nodiscard]] const std::vector<EnergyEntry>& stored() const { return entries_; }
    void restore(std::vector<EnergyEntry> entries) {
        entries_ = std::move(entries);
        while (std::ssize(entries_) > depth_) forget_oldest();
    }

private:
    void forget_oldest();
    [[nodiscard]] double bend(std::size_t i, std::size_t j) const {
        return entries_[std::max(i, j)].bends[std::min(i, j)];
    }
    [[nodiscard]] std::size_t lowest() const;

    int depth_;
    std::vector<EnergyEntry> entries_;
};

}  // namespace hayate
