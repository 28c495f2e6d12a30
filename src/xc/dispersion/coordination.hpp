// Coordination numbers, which count an atom's bonds smoothly.
#pragma once

#include "xc/dispersion/atoms.hpp"

namespace hayate {

class Coordination {
public:
    /// D3 and D4 each have their own count, and D4's charges a third.
    enum class Count { d3, d4, eeq };

    Coordination(const DispersionAtoms& atoms, Count count);

    [[nodiscard]] std::span<const double> numbers() const { return numbers_; }
    /// Adds to the derivatives by the positions what those by the numbers mean for them.
    void pass_on(std::span<AtomSlopes> slopes) const;

private:
    /// What atom j adds to atom i's number, and i to j's.
    [[nodiscard]] OfDistance bond(int i, int j, double r) const;
    [[nodiscard]] double reach(int i) const;

    const DispersionAtoms& atoms_;
    Count count_;
    double largest_radius_;
    std::vector<double> numbers_;
};

}  // namespace hayate
