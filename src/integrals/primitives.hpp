// A basis as primitives: on each atom one for each exponent, however many shells share it.
#pragma once

#include <array>
#include <vector>

#include "chem/basis.hpp"
#include "kernels/pairs.hpp"

namespace hayate {

struct Primitives {
    /// For each l, the most that the primitive's part of any function of that l reaches, over r^l exp(-a r²).
    struct Envelope {
        std::array<double, max_shell_l + 1> height{};
        int l = 0;  ///< the highest
    };

    explicit Primitives(const Basis& basis);

    /// A bound on the square root of the self-repulsion of the two primitives' part of any product of functions.
    [[nodiscard]] double schwarz_bound(int a, int b) const;

    std::vector<Primitive> list;  ///< by atom, then by rising exponent
    std::vector<Envelope> envelopes;
    std::vector<int> first_of_atom{0};
    std::vector<Component> components;
};

}  // namespace hayate
