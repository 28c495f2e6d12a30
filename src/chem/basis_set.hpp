// A basis set as it is published: shells by element, not yet placed on atoms.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace hayate {

/// One contraction. An SP shell or a general contraction is several of these with equal exponents.
struct Shell {
    int l = 0;
    bool spherical = true;  ///< means nothing for s and p
    std::vector<double> exponents;
    std::vector<double> coefficients;  ///< of normalised primitives; none is zero; the sum need not be normalised

    bool operator==(const Shell&) const = default;
};

struct BasisSet {
    std::string name;
    std::map<int, std::vector<Shell>> shells;  ///< by atomic number
};

}  // namespace hayate
