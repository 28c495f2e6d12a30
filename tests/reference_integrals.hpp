// Slow four-centre integrals by plain numerical quadrature. They share no recurrence and no table with the program.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "chem/basis.hpp"

namespace hayate::support {

struct PlacedShell {
    Vec3 centre;
    const NormalisedShell* shell;
    int first_function;
};

std::vector<PlacedShell> shells_of(const Basis& basis);

/// (ab|cd) for all the shells' functions, with d's running fastest. The operator is erf(omega r) / r.
std::vector<double> repulsion(const PlacedShell& a, const PlacedShell& b, const PlacedShell& c, const PlacedShell& d,
                              double omega = INFINITY);

/// Calls body(a, b, c, d, (ab|cd)) for the functions of four shells.
template <class Body>
void for_each_integral(const std::array<PlacedShell, 4>& shells, double omega, Body&& body) {
    const std::vector<double> integrals = repulsion(shells[0], shells[1], shells[2], shells[3], omega);
    for (std::size_t i = 0; i < integrals.size(); ++i) {
        std::array<std::size_t, 4> f{};
        std::size_t rest = i;
        for (int k = 3; k >= 0; rest /= shells[k--].shell->functions())
            f[k] = shells[k].first_function + rest % shells[k].shell->functions();
        body(f[0], f[1], f[2], f[3], integrals[i]);
    }
}

/// F_m(t), by its series.
long double boys(int m, long double t);

}  // namespace hayate::support
