#include "xc/model_potential.hpp"

#include <cmath>

#include "core/lapack.hpp"

namespace hayate {

std::vector<Gaussian> fit_model_potential(const Functional& functional, int element,
                                          std::span<const RadialSample> atom) {
    // Even-tempered, from the bonding region (wider Gaussians pile up between neighbours) to inside the 1s shell.
    constexpr double widest = 0.3, ratio = 3;
    std::vector<Gaussian> gaussians;
    for (double exponent = widest; exponent < 10.0 * element * element; exponent *= ratio) {
        gaussians.push_back({{}, exponent, 0});
    }

    std::vector<double> rho, sigma, tau;
    for (const RadialSample& sample : atom) {
        rho.push_back(sample.density);
        sigma.push_back(sample.slope * sample.slope);
        tau.push_back(sample.tau);
    }
    std::vector<XcValue> values(atom.size());
    functional.evaluate_with_libxc(rho, sigma, tau, values);

    const std::size_t n = gaussians.size();
    std::vector<double> normal_matrix(n * n), right_side(n), g(n);
    for (std::size_t p = 0; p < atom.size(); ++p) {
        const double weight = atom[p].volume * atom[p].density;
        for (std::size_t i = 0; i < n; ++i) g[i] = std::exp(-gaussians[i].exponent * atom[p].r * atom[p].r);
        for (std::size_t i = 0; i < n; ++i) {
            right_side[i] += weight * g[i] * values[p].v_rho;
            for (std::size_t j = 0; j < n; ++j) normal_matrix[i * n + j] += weight * g[i] * g[j];
        }
    }
    const std::vector<double> coefficients = solve_symmetric(normal_matrix, right_side, 1e-10);
    for (std::size_t i = 0; i < n; ++i) gaussians[i].coefficient = coefficients[i];
    return gaussians;
}

}  // namespace hayate
