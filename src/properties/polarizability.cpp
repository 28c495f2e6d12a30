#include "properties/polarizability.hpp"

#include "core/components.hpp"
#include "scf/linear_response.hpp"

namespace hayate {

std::vector<OperatorMatrix> position_matrices(const Hamiltonian& hamiltonian) {
    using enum OneElectronOperator;
    std::vector<OperatorMatrix> matrices;
    for (const OneElectronOperator axis : {x, y, z}) matrices.push_back(hamiltonian.whole(axis));
    return matrices;
}

// α = -g · x
std::optional<std::vector<Polarizability>> polarizabilities(std::span<const double> frequencies,
                                                            Hamiltonian& hamiltonian, const ScfResult& state,
                                                            const ScfSettings& settings, Timings& timings) {
    constexpr double tolerance = 1e-4;  // the result's error goes with its square
    std::vector<Polarizability> tensors(frequencies.size(), Polarizability(3));
    if (hamiltonian.model().spins().alpha == 0) return tensors;
    const LinearResponse response(hamiltonian, state.orbitals, settings, timings);
    const Matrix slopes = response.slopes_of(position_matrices(hamiltonian));
    const double limit = tolerance * std::ranges::max(response.space().lengths(slopes));
    for (auto tensor = tensors.begin(); const double frequency : frequencies) {
        std::optional<Matrix> rotations;
        if (frequency != 0) {
            rotations = response.solve_at(frequency, slopes, limit);
        } else if (std::optional<CoupledSolutions> found = response.solver().solve(slopes, limit)) {
            rotations = std::move(found->rotations);
        }
        if (!rotations) return std::nullopt;
        std::ranges::transform(response.space().inner(slopes, *rotations), components(*tensor++).begin(),
                               [](double value) { return 0 - value; });
    }
    return tensors;
}

}  // namespace hayate
