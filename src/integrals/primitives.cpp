#include "integrals/primitives.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace hayate {
namespace {

struct ElementPrimitive {
    std::vector<Component> components;
    Primitives::Envelope envelope;
    int first_component = 0;
};

std::map<double, ElementPrimitive> by_exponent(const ElementBasis& basis) {
    std::map<double, ElementPrimitive> primitives;
    for (const NormalisedShell& shell : basis.shells) {
        for (const auto& [exponent, coefficient] : shell.terms) {
            Primitives::Envelope& envelope = primitives[exponent].envelope;
            const double height = std::abs(coefficient) * monomial_factor(shell.l);
            envelope.height[shell.l] = std::max(envelope.height[shell.l], height);
            envelope.l = std::max(envelope.l, shell.l);
        }
        for (int f = 0; f < shell.functions(); ++f) {
            for (int m = 0; m < cartesian_count(shell.l); ++m) {
                const double angular = angular_coefficient(shell.l, shell.spherical, f, m);
                if (angular == 0) continue;
                for (const auto& [exponent, coefficient] : shell.terms) {
                    primitives[exponent].components.push_back(
                        {monomial(shell.l, m), shell.first_function + f, angular * coefficient});
                }
            }
        }
    }
    return primitives;
}

/// ⟨r^l⟩^(1/l) over a Gaussian of unit exponent and charge.
const std::array<double, pair_classes> mean_radius = [] {
    std::array<double, pair_classes> radii{};
    for (int l = 1; l < pair_classes; ++l) radii[l] = std::pow(std::tgamma((l + 3) / 2.0) / std::tgamma(1.5), 1.0 / l);
    return radii;
}();

double largest_factor(const Primitives::Envelope& envelope, double distance) {
    double largest = 0, power = 1;
    for (int l = 0; l <= envelope.l; ++l, power *= distance) largest = std::max(largest, envelope.height[l] * power);
    return largest;
}

}  // namespace

double monomial_factor(int l) { return std::sqrt((2 * l + 1) / (4 * pi)); }

Primitives::Primitives(const Basis& basis) {
    std::map<int, std::map<double, ElementPrimitive>> of_kind;
    for (const auto& [kind, element_basis] : basis.kinds()) {
        for (auto& [exponent, primitive] : of_kind[kind] = by_exponent(element_basis)) {
            primitive.first_component = int(components.size());
            components.insert(components.end(), primitive.components.begin(), primitive.components.end());
        }
    }
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        for (const auto& [exponent, primitive] : of_kind[basis.kind(atom)]) {
            list.push_back({basis.atom(atom).position, exponent, basis.first_function(atom), primitive.first_component,
                            primitive.first_component + int(primitive.components.size())});
            envelopes.push_back(primitive.envelope);
        }
        first_of_atom.push_back(int(list.size()));
    }
}

Distribution Primitives::distribution(int a, int b) const {
    const Primitive &first = list[a], &second = list[b];
    const double inverse_p = 1 / (first.exponent + second.exponent);
    const Vec3 centre = first.centre + (second.exponent * inverse_p) * (second.centre - first.centre);
    return {centre, inverse_p, a, b, envelopes[a].l + envelopes[b].l, 0};
}

// The product is at most (|PA| + r)^la (|PB| + r)^lb times its Gaussian, with r taken from P. That has no more
// self-repulsion than its charge would have in the bare Gaussian, and Hölder's inequality bounds the charge.
GaussianProduct::GaussianProduct(double alpha, double beta, double distance, int l) {
    const double inverse_p = 1 / (alpha + beta), width = std::sqrt(inverse_p);
    const double pa = beta * inverse_p * distance, radius = mean_radius[l] * width;
    charge = pi * std::sqrt(pi) * inverse_p * width * std::exp(-alpha * pa * distance);
    bound_per_charge = std::sqrt(std::sqrt(2 / pi) / width);
    reach_from_a = pa + radius;
    reach_from_b = distance - pa + radius;
}

double Primitives::schwarz_bound(int a, int b) const {
    const GaussianProduct product(list[a].exponent, list[b].exponent, norm(list[a].centre - list[b].centre),
                                  envelopes[a].l + envelopes[b].l);
    return product.charge * product.bound_per_charge * largest_factor(envelopes[a], product.reach_from_a) *
           largest_factor(envelopes[b], product.reach_from_b);
}

}  // namespace hayate
