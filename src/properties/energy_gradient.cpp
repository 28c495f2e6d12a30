#include "properties/energy_gradient.hpp"

#include <algorithm>
#include <cmath>

#include "core/components.hpp"
#include "scf/solution.hpp"

namespace hayate {

std::vector<Vec3> energy_gradient(Hamiltonian& hamiltonian, const ScfResult& state, Timings& timings) {
    hamiltonian.terms().release();
    return energy_gradient(hamiltonian, state.densities,
                           energy_weighted_density(hamiltonian.machine(), hamiltonian.pairs().layout(), state),
                           timings);
}

std::vector<Vec3> energy_gradient(Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities,
                                  DensityMatrix energy_weighted, Timings& timings) {
    const Machine& machine = hamiltonian.machine();
    const PairList& pairs = hamiltonian.pairs();
    Terms& terms = hamiltonian.terms();
    std::vector<Vec3> of_overlap(hamiltonian.basis().atom_count());
    pairs.add_overlap_gradient(std::exchange(energy_weighted, {}), of_overlap);  // the terms may need its memory
    for (Vec3& slope : of_overlap) slope = -slope;
    machine.lap(timings, Part::overlap);
    const auto sum_terms = [&] {
        std::vector<Vec3> gradient = of_overlap;
        terms.add_gradient(densities, gradient, timings);
        machine.ranks.sum(components(gradient));
        timings.lap(Part::waiting_for_ranks);
        if (!std::ranges::all_of(components(gradient), [](double x) { return std::isfinite(x); }))
            throw NotANumber("the gradient is not a number");
        return gradient;
    };
    return in_double_if_need_be(hamiltonian.accuracy(), sum_terms, [&] { terms.forget(); });
}

}  // namespace hayate
