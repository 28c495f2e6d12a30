#include "scf/frontier.hpp"

#include <algorithm>
#include <cmath>

#include "core/lapack.hpp"

namespace hayate {

Frontier::Frontier(const Levels& levels) {
    constexpr double degenerate = 1e-4;  // hartree: a grid splits a level by less
    const std::vector<double>& energies = levels.energies;
    first = int(std::ranges::lower_bound(energies, levels.homo().value() - degenerate) - energies.begin());
    filled = levels.occupied - first;
    size = int(std::ranges::upper_bound(energies, levels.lumo().value() + degenerate) - energies.begin()) - first;
}

// A potential that differs from atom to atom couples the filled orbitals to the empty ones. The eigenvectors of that
// coupling alone are the sums and differences of its singular vectors, and the lowest are taken.
std::vector<double> Frontier::mixtures(std::span<const double> coefficients, std::span<const int> atom_of,
                                       double sense) const {
    constexpr double least_coupling = 1e-9;  // pairs those that symmetry keeps apart
    std::vector<double> coupling(Index(size) * size);
    for (int i = 0; i < filled; ++i) {
        for (int a = filled; a < size; ++a) {
            double sum = a - filled == i ? least_coupling : 0;
            for (Index f = 0; f < std::ssize(atom_of); ++f)
                sum += std::sqrt(atom_of[f]) * coefficients[f * size + i] * coefficients[f * size + a];
            coupling[Index(i) * size + a] = coupling[Index(a) * size + i] = sense * sum;
        }
    }
    diagonalise(coupling, size);
    coupling.resize(Index(filled) * size);
    return coupling;
}

}  // namespace hayate
