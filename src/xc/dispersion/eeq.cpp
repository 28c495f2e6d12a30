#include "xc/dispersion/eeq.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/errors.hpp"

namespace hayate {
namespace {

/// x, and its derivative by the coordination number, which is capped smoothly at 8.
std::pair<double, double> electron_pull(const DispersionElement& element, double coordination) {
    constexpr double cap = 8, floor = 1e-14;
    const double room = std::exp(cap - coordination), capped = std::log1p(std::exp(cap)) - std::log1p(room);
    const double root = std::sqrt(capped + floor);
    return {element.kappa * capped / root - element.chi, element.kappa / (2 * root) * room / (1 + room)};
}

/// Of A. Two Gaussians repel by erf(γ r) / r, with 1 / γ² the sum of their squared widths.
double eeq_element(const DispersionAtoms& atoms, int i, int j) {
    const DispersionElement &a = atoms.elements[i], &b = atoms.elements[j];
    const double gamma = 1 / std::sqrt(a.width * a.width + b.width * b.width);
    const double r = norm(atoms.positions[i] - atoms.positions[j]);
    return i == j ? a.eta + 2 * std::numbers::inv_sqrtpi * gamma : std::erf(gamma * r) / r;
}

double inner(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_times(double factor, std::span<const double> x, std::span<double> y) {
    for (std::size_t i = 0; i < x.size(); ++i) y[i] += factor * x[i];
}

std::vector<double> less_mean(std::vector<double> values) {
    const double mean = std::reduce(values.begin(), values.end()) / double(values.size());
    for (double& value : values) value -= mean;
    return values;
}

}  // namespace

EeqCharges::EeqCharges(const DispersionAtoms& atoms, int total)
    : atoms_(atoms),
      coordination_(atoms, Coordination::Count::eeq),
      points_(atoms.positions),
      inverse_(atoms, [&](int i, int j) { return eeq_element(atoms, i, j); }),
      overlaps_(atoms.size()),
      charges_(atoms.size(), double(total) / atoms.size()) {
    constexpr double negligible = 5.5;  // erfc is 7e-15 there
    const double widest = std::ranges::max(atoms.elements, {}, &DispersionElement::width).width;
    atoms.for_each([&](int i) {
        const double own = atoms.elements[i].width;
        atoms.for_each_near(i, negligible * std::hypot(own, widest), [&](int j, Vec3 apart) {
            const double r = norm(apart), x = r / std::sqrt(own * own + std::pow(atoms.elements[j].width, 2));
            if (x > negligible) return;
            const double value = -std::erfc(x) / r;
            overlaps_[i].push_back(
                {j, {value, (2 * std::numbers::inv_sqrtpi * x * std::exp(-x * x) / r - value) / (r * r)}});
        });
    });

    Vector x = potentials(charges_);
    for (int i = 0; i < atoms.size(); ++i)
        x[i] = electron_pull(atoms.elements[i], coordination_.numbers()[i]).first - x[i];
    add_times(1, response(x, 1e-11), charges_);
}

EeqCharges::Vector EeqCharges::potentials(const Vector& q) const {
    Vector found = points_.potentials(q);
    atoms_.for_each([&](int i) {
        double sum = eeq_element(atoms_, i, i) * q[i];
        for (const auto& [j, repulsion] : overlaps_[i]) sum += repulsion.value * q[j];
        found[i] += sum;
    });
    return found;
}

// Conjugate gradients, until the residual's root mean square is under the tolerance. A liquid or a protein takes about
// ten steps.
EeqCharges::Vector EeqCharges::response(Vector x, double tolerance) const {
    constexpr int most_steps = 1000;
    const Vector ones(x.size(), 1), of_constant = inverse_(ones);
    Vector q(x.size()), direction(x.size()), residual = less_mean(std::move(x));
    double before = 1;
    for (int step = 0; step < most_steps; ++step) {
        if (inner(residual, residual) <= tolerance * tolerance * double(q.size())) return q;
        Vector guess = inverse_(residual);
        add_times(-inner(guess, ones) / inner(of_constant, ones), of_constant, guess);
        const double now = inner(guess, residual);
        add_times(now / std::exchange(before, now), direction, guess);
        direction = std::move(guess);
        const Vector image = less_mean(potentials(direction));
        const double length = now / inner(direction, image);
        add_times(length, direction, q);
        add_times(-length, image, residual);
    }
    throw MachineError("D4's charges have not converged");
}

// dE = z (dx - dA q), where z is the response to ∂E/∂q.
void EeqCharges::pass_on(std::span<AtomSlopes> slopes) const {
    Vector by_charge;
    for (const AtomSlopes& own : slopes) by_charge.push_back(own.charge);
    const Vector &q = charges_, z = response(by_charge, 1e-12);
    const std::vector<Vec3> of_q = points_.slopes(q), of_z = points_.slopes(z);
    std::vector<AtomSlopes> inner_slopes(slopes.size());
    atoms_.for_each([&](int i) {
        Vec3 sum = z[i] * of_q[i] + q[i] * of_z[i];
        for (const auto& [j, repulsion] : overlaps_[i])
            sum += (z[i] * q[j] + z[j] * q[i]) * repulsion.slope * (atoms_.positions[i] - atoms_.positions[j]);
        inner_slopes[i] = {-sum, z[i] * electron_pull(atoms_.elements[i], coordination_.numbers()[i]).second};
    });
    coordination_.pass_on(inner_slopes);
    for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i].position += inner_slopes[i].position;
}

}  // namespace hayate
