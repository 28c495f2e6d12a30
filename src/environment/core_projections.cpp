#include "environment/core_projections.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/lapack.hpp"
#include "grid/lebedev.hpp"

namespace hayate {
namespace {

/// A polynomial of a g shell's derivative times a g projector has no higher part.
constexpr int highest_order = max_shell_l + 1 + CorePotential::highest_l;
/// Lebedev's rule of degree 19 integrates that polynomial times such a part exactly.
constexpr int sphere_points = 146;
constexpr double vanishing_exponent = 36;

using Series = std::array<double, highest_order + 1>;

/// exp(-x) times the modified spherical Bessel functions of the first kind.
Series scaled_bessels(double x) {
    Series values{};
    if (x > 40) {  // there the recurrence upwards loses only a digit
        values[0] = 1 / (2 * x);
        values[1] = values[0] * (1 - 1 / x);
        for (int n = 1; n < highest_order; ++n) values[n + 1] = values[n - 1] - (2 * n + 1) / x * values[n];
        return values;
    }
    // The functions over x^n, from two power series and the recurrence downwards.
    const auto reduced = [&](int n) {
        double term = std::exp(-x) / double_factorial(2 * n + 1), sum = term;
        for (int k = 1; term > 1e-17 * sum; ++k) sum += term *= x * x / (2 * k * (2 * n + 2 * k + 1));
        return sum;
    };
    values[highest_order] = reduced(highest_order);
    values[highest_order - 1] = reduced(highest_order - 1);
    for (int n = highest_order - 1; n > 0; --n) values[n - 1] = x * x * values[n + 1] + (2 * n + 1) * values[n];
    for (double power = 1; double& value : values) value *= std::exchange(power, power * x);
    return values;
}

/// (2n + 1) P_n
Series weighted_legendre(double x) {
    Series values{1, x};
    for (int n = 1; n < highest_order; ++n) values[n + 1] = ((2 * n + 1) * x * values[n] - n * values[n - 1]) / (n + 1);
    for (int n = 0; n <= highest_order; ++n) values[n] *= 2 * n + 1;
    return values;
}

/// A point's coordinates to each power.
class Powers {
public:
    explicit Powers(Vec3 point) {
        for (int axis = 0; axis < 3; ++axis) {
            for (int k = 1; k <= max_shell_l; ++k) values_[axis][k] = values_[axis][k - 1] * point[axis];
        }
    }

    [[nodiscard]] double of(Monomial m) const { return values_[0][m.x] * values_[1][m.y] * values_[2][m.z]; }
    [[nodiscard]] double slope(Monomial m, int axis) const {
        int& lowered = axis == 0 ? m.x : axis == 1 ? m.y : m.z;
        const int power = lowered--;
        return power == 0 ? 0 : power * of(m);
    }

private:
    double values_[3][max_shell_l + 1] = {{1}, {1}, {1}};
};

struct AngularTerm {
    int function;
    Monomial power;
    double coefficient;
};

std::vector<AngularTerm> angular_terms(int l, bool spherical) {
    std::vector<AngularTerm> terms;
    for (int f = 0; f < function_count(l, spherical); ++f) {
        for (int m = 0; m < cartesian_count(l); ++m) {
            const double coefficient = angular_coefficient(l, spherical, f, m);
            if (coefficient != 0) terms.push_back({f, monomial(l, m), coefficient});
        }
    }
    return terms;
}

}  // namespace

CoreProjections::CoreProjections(const CorePotential& core, Vec3 centre, const Communicator& ranks)
    : centre_(centre), least_exponent_(INFINITY) {
    for (const CorePotential::Term& term : core.terms) {
        highest_l_ = std::max(highest_l_, term.l);
        if (term.l != CorePotential::local) least_exponent_ = std::min(least_exponent_, term.exponent);
    }
    if (highest_l_ < 0) return;

    // The trapezoid rule in t. The radii grow by a tenth each, and then by 0.03 bohr, to resolve the neighbours' cores.
    constexpr double step = 0.1, scale = 0.3;
    for (int k = ranks.rank();; k += ranks.size()) {
        const double t = step * k - 10, squeeze = std::exp(-t - 7), u = t - squeeze;
        const double r = scale * (std::max(u, 0.0) + std::log1p(std::exp(-std::abs(u))));
        if (least_exponent_ * r * r > vanishing_exponent) break;
        const double volume = r * r * step * scale * (1 + squeeze) / (1 + std::exp(-u));
        radii_.push_back(r);
        for (int l = 0; l <= highest_l_; ++l) weights_.insert(weights_.end(), 2 * l + 1, volume * core.part(l, r));
    }

    const std::vector<AngularPoint> rule = lebedev_rule(sphere_points);
    const int count = (highest_l_ + 1) * (highest_l_ + 1);
    harmonics_.resize(rule.size() * count);
    for (const AngularPoint& point : rule) directions_.push_back(point.direction);
    for (int l = 0; l <= highest_l_; ++l) {
        for (const auto& [m, power, coefficient] : angular_terms(l, true)) {
            for (std::size_t p = 0; p < rule.size(); ++p)
                harmonics_[p * count + l * l + m] +=
                    4 * pi * rule[p].weight * coefficient * Powers(directions_[p]).of(power);
        }
    }
}

// By the most that the shell's Gaussians reach times the root of the widest one of the potential.
bool CoreProjections::reaches(const NormalisedShell& shell, Vec3 position) const {
    constexpr double negligible = 1e-12;
    const double r2 = squared_norm(position - centre_), half = least_exponent_ / 2;
    return !radii_.empty() && std::ranges::any_of(shell.terms, [&](const NormalisedShell::Term& term) {
        return std::abs(term.coefficient) * std::pow(1 + r2, shell.l / 2.0) *
                   std::exp(-term.exponent * half / (term.exponent + half) * r2) >
               negligible;
    });
}

double CoreProjections::reach_in(const Basis& basis) const {
    double reach = 0;
    for (const auto& [kind, own] : basis.kinds()) {
        for (const NormalisedShell& shell : own.shells) {
            while (reaches(shell, centre_ + Vec3{reach, 0, 0})) reach += 0.5;
        }
    }
    return reach;
}

// On a sphere of radius r, a Gaussian at A is Σ (2n + 1) P_n(cos θ) i_n(2αrA) exp(-α (r² + A²)). Only the first few n
// have a projection, so the sum over them alone is as good as the Gaussian, and smooth enough for a small rule.
void CoreProjections::project(const NormalisedShell& shell, Vec3 position, std::optional<Along> along,
                              double* columns) const {
    const Vec3 offset = position - centre_;
    const double distance = norm(offset);
    const int orders = shell.l + highest_l_ + (along ? 2 : 1), count = (highest_l_ + 1) * (highest_l_ + 1);
    const std::vector<AngularTerm> terms = angular_terms(shell.l, shell.spherical);
    const bool is_slope = along && along->kind == Along::Kind::slope;
    std::vector<Series> legendre;
    for (const Vec3 direction : directions_)
        legendre.push_back(weighted_legendre(distance > 0 ? dot(direction, offset) / distance : 0));

    std::fill_n(columns, weights_.size() * shell.functions(), 0);
    std::vector<double> values(std::size_t(sphere_points) * shell.functions());
    for (std::size_t sphere = 0; sphere < radii_.size(); ++sphere) {
        const double r = radii_[sphere];
        Series plain{}, steep{};  // the second has each Gaussian times 2α
        for (const auto& [exponent, coefficient] : shell.terms) {
            const double decay = exponent * (r - distance) * (r - distance);
            if (decay > vanishing_exponent) continue;
            const double height = coefficient * std::exp(-decay);
            for (int n = 0; const double bessel : scaled_bessels(2 * exponent * r * distance)) {
                plain[n] += height * bessel;
                steep[n++] += 2 * exponent * height * bessel;
            }
        }
        if (plain == Series{}) continue;
        std::ranges::fill(values, 0);
        for (int p = 0; p < sphere_points; ++p) {
            const auto sum = [&](const Series& series) {
                return std::inner_product(series.begin(), series.begin() + orders, legendre[p].begin(), 0.0);
            };
            const Vec3 point = r * directions_[p] - offset;
            const Powers powers(point);
            const double gaussian = sum(plain),
                         factor = (is_slope ? sum(steep) : gaussian) * (along ? point[along->axis] : 1);
            for (const auto& [function, power, coefficient] : terms) {
                values[function * sphere_points + p] +=
                    coefficient *
                    (factor * powers.of(power) - (is_slope ? gaussian * powers.slope(power, along->axis) : 0));
            }
        }
        gemm('N', 'N', count, shell.functions(), sphere_points, 1.0, harmonics_.data(), count, values.data(),
             sphere_points, 0.0, columns + sphere * count, int(weights_.size()));
    }
}

}  // namespace hayate
