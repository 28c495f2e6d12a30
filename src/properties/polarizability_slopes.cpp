#include "properties/polarizability_slopes.hpp"

#include "core/components.hpp"
#include "linalg/products.hpp"
#include "properties/energy_gradient.hpp"
#include "scf/linear_response.hpp"

namespace hayate {
namespace {

/// In radians, as a mean over the occupied orbitals. The result's relative error is some ten times its square, and a
/// smaller one would magnify the gradients' rounding.
constexpr double angle_in_field = 0.007;
/// Of the residuals, as a share of the longest slope. The result's error is of the first order in them.
constexpr double tolerance = 1e-4;

/// The axes, and then the sum of each with the next.
Vec3 direction(int number) {
    return number < 3 ? along_axis(number) : along_axis(number - 3) + along_axis((number - 2) % 3);
}

class InFields {
public:
    InFields(Hamiltonian& hamiltonian, const ScfResult& state, const ScfSettings& settings, Timings& timings)
        : hamiltonian_(hamiltonian),
          timings_(timings),
          response_(hamiltonian, state.orbitals, settings, timings),
          space_(response_.space()),
          positions_(position_matrices(hamiltonian)) {}

    /// For each direction, the slopes of α along it.
    std::optional<std::vector<std::vector<Vec3>>> run() {
        const std::optional<Matrix> first = solve(response_.slopes_of(positions_));
        if (!first) return std::nullopt;
        const double longest = std::ranges::max(space_.lengths(*first));
        const int orbitals = space_.spins.alpha + (space_.spins.count() - 1) * space_.spins.beta;
        const double strength = angle_in_field / std::max(0.1, longest / std::sqrt(orbitals));
        for (int x = 0; x < 3; ++x) rotations_.push_back(space_.take(*first, x));

        Matrix left_over(space_.distribution.backend, space_.size(), 6);
        for (int k = 0; k < 6 && !response_.stopped(); ++k)
            space_.put(even_orbital_gradient(strength * direction(k)), left_over, k);
        response_.linearise_again();
        const std::optional<Matrix> second = solve(left_over);
        if (!second) return std::nullopt;

        const std::vector<Vec3> at_rest = gradient({}, space_.zeros());
        std::vector<std::vector<Vec3>> slopes;
        for (int k = 0; k < 6; ++k) {
            const Angles correction = space_.take(*second, k);
            std::vector<Vec3>& slope = slopes.emplace_back(gradient(strength * direction(k), correction));
            const std::vector<Vec3> opposite = gradient(-strength * direction(k), correction);
            if (response_.stopped()) return std::nullopt;
            for (std::size_t atom = 0; atom < slope.size(); ++atom)
                slope[atom] = std::pow(strength, -2) * (2 * at_rest[atom] - slope[atom] - opposite[atom]);
        }
        return slopes;
    }

private:
    [[nodiscard]] std::optional<Matrix> solve(const Matrix& slopes) const {
        if (response_.stopped()) return std::nullopt;
        std::optional<CoupledSolutions> found =
            response_.solver().solve(slopes, tolerance * std::ranges::max(space_.lengths(slopes)));
        return found ? std::optional(std::move(found->rotations)) : std::nullopt;
    }

    [[nodiscard]] Point turned(Vec3 field, const Angles& correction) const {
        Angles angles = space_.combination(rotations_, std::vector{field.x, field.y, field.z});
        space_.distribution.backend.add(1, correction, angles);
        return response_.rotations().moved(response_.point(), angles, 1);
    }

    [[nodiscard]] OperatorMatrix potential_of(Vec3 field) const {
        OperatorMatrix matrix = field.x * positions_[0];
        for (int x = 1; x < 3; ++x) matrix.add(field[x], positions_[x]);
        return matrix;
    }

    /// What the first response leaves in second order.
    [[nodiscard]] Angles even_orbital_gradient(Vec3 field) const {
        Backend& backend = space_.distribution.backend;
        Angles sum = space_.zeros();
        backend.add(-1, response_.point().gradient, sum);
        for (const Vec3 own : {field, -field}) {
            const Point point = turned(own, space_.zeros());
            backend.add(0.5, point.gradient, sum);
            backend.add(0.5, response_.slopes_of(potential_of(own), point), sum);
        }
        return sum;
    }

    /// Without the nuclei's energy in the field, which is odd. The energy-weighted density is Σ n P F P.
    [[nodiscard]] std::vector<Vec3> gradient(Vec3 field, const Angles& correction) const {
        const MatrixDistribution& distribution = space_.distribution;
        const Packing& packing = space_.packing;
        Point point = turned(field, correction);
        const OperatorMatrix potential = packing.bring(potential_of(field));
        DensityMatrix weighted = DensityMatrix::zeros(hamiltonian_.pairs().layout());
        for (int spin = 0; spin < space_.spins.count() && space_.spins.occupied(spin) > 0; ++spin) {
            point.fock.matrices[spin].add(1, potential);
            const SharedMatrix rows = response_.rotations().occupied(point, spin);
            const SharedMatrix levels = outer_product(
                distribution, product(distribution, rows, packing.unpack(point.fock.matrices[spin])), rows);
            weighted.add(1, packing.send(packing.density(rows, product(distribution, levels, rows),
                                                         space_.spins.occupancy() / 2)));
        }
        std::vector<Vec3> sum = energy_gradient(hamiltonian_, point.densities, std::move(weighted), timings_);
        std::vector<Vec3> in_field(sum.size());
        hamiltonian_.pairs().add_moment_gradient(field, total_density(point.densities), in_field);
        space_.machine.ranks.sum(components(in_field));
        for (std::size_t atom = 0; atom < sum.size(); ++atom) sum[atom] += in_field[atom];
        return sum;
    }

    Hamiltonian& hamiltonian_;
    Timings& timings_;
    LinearResponse response_;
    const RotationSpace& space_;
    std::vector<OperatorMatrix> positions_;
    std::vector<Angles> rotations_;  ///< for a unit field along each axis
};

}  // namespace

std::optional<std::vector<Polarizability>> polarizability_slopes(Hamiltonian& hamiltonian, const ScfResult& state,
                                                                 const ScfSettings& settings, Timings& timings) {
    std::vector<Polarizability> tensors(std::size_t{3} * hamiltonian.basis().atom_count(), Polarizability(3));
    if (hamiltonian.model().spins().alpha == 0) return tensors;
    const auto along = InFields(hamiltonian, state, settings, timings).run();
    if (!along) return std::nullopt;
    for (std::size_t coordinate = 0; coordinate < tensors.size(); ++coordinate) {
        const std::span<double> tensor = components(tensors[coordinate]);
        const auto slope = [&](std::size_t k) { return components((*along)[k])[coordinate]; };
        for (std::size_t x = 0; x < 3; ++x) {
            const std::size_t y = (x + 1) % 3;
            tensor[4 * x] = slope(x);
            tensor[3 * x + y] = tensor[3 * y + x] = (slope(3 + x) - slope(x) - slope(y)) / 2;
        }
    }
    return tensors;
}

}  // namespace hayate
