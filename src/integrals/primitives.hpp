// A basis as primitives: on each atom one for each exponent, however many shells share it.
#pragma once

#include <array>
#include <vector>

#include "chem/basis.hpp"
#include "kernels/pairs.hpp"

namespace hayate {

/// Pairs with a smaller Schwarz bound are left out of every matrix. It is under the rounding error of the overlap
/// matrix's eigenvalues, and costs little, since such pairs end their walks at once.
inline constexpr double pair_cut = 1e-14;

/// No pair with αβR² / (α + β) over this is looked at: exp(-50) is 2e-22.
inline constexpr double hopeless_exponent = 50;

/// For estimates of cost, the least product of two bounds that is computed: the skip threshold over a typical density.
inline constexpr double typical_cut = 1e-8;

/// A monomial of degree l times this is normalised as x^l is. No normalised angular part exceeds it.
[[nodiscard]] double monomial_factor(int l);

/// The product of two Gaussians some distance apart, with powers of the distances from their centres that add up to l.
/// The square root of its self-repulsion is at most charge × bound_per_charge × reach_from_a^la × reach_from_b^lb.
struct GaussianProduct {
    GaussianProduct(double alpha, double beta, double distance, int l);

    double charge;  ///< without the powers
    double bound_per_charge, reach_from_a, reach_from_b;
};

struct Primitives {
    /// For each l, the most that the primitive's part of any function of that l reaches, over r^l exp(-a r²).
    struct Envelope {
        std::array<double, max_pair_l + 1> height{};  ///< auxiliary functions go so high
        int l = 0;                                    ///< the highest
    };

    Primitives() = default;
    explicit Primitives(const Basis& basis);

    [[nodiscard]] Distribution distribution(int a, int b) const;
    /// A bound on the square root of the self-repulsion of the two primitives' part of any product of functions.
    [[nodiscard]] double schwarz_bound(int a, int b) const;

    std::vector<Primitive> list;  ///< by atom, then by rising exponent
    std::vector<Envelope> envelopes;
    std::vector<int> first_of_atom{0};
    std::vector<Component> components;
};

}  // namespace hayate
