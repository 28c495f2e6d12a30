// Slow four-centre integrals by plain numerical quadrature. They share no recurrence and no table with the program.
#pragma once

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

/// F_m(t), by its series.
long double boys(int m, long double t);

}  // namespace hayate::support
