#include "properties/shieldings.hpp"

#include "derivatives/magnetic.hpp"
#include "properties/relaxation.hpp"

namespace hayate {

std::optional<std::vector<Vec3>> shieldings(Hamiltonian& hamiltonian, const ScfResult& state,
                                            const ScfSettings& settings, Timings& timings) {
    constexpr MatrixSymmetry imaginary = MatrixSymmetry::antisymmetric;
    if (hamiltonian.model().spins().alpha == 0)
        return std::vector<Vec3>(std::size_t{3} * hamiltonian.basis().atom_count());
    LinearResponse response(hamiltonian, state.orbitals, settings, timings);
    const RotationSpace& space = response.space();
    const Point& point = response.point();
    const MagneticField field(hamiltonian, point.densities.front());
    const auto [overlaps, focks] = field.slopes(space.packing.send(point.fock.matrices.front().clone()), timings);

    Matrix slopes(space.distribution.backend, space.size(), 3), turns(space.distribution.backend, space.size(), 3);
    for (int x = 0; x < 3; ++x) {
        const LinearResponse::Projection projection = response.project(overlaps[x], std::span(&focks[x], 1));
        space.put(projection.slopes, slopes, x);
        space.put(projection.turn, turns, x);
    }
    Backend& backend = space.distribution.backend;
    // They cancel what δD has of the origin, and must do so before any single precision.
    const std::vector<DensityMatrix> phases = field.phases_of_density();
    if (hamiltonian.model().gains_by_rough_exchange()) response.add_rough_kernel(hamiltonian);
    std::optional<Relaxation::Solution> found =
        Relaxation(response, MatrixDistribution::alone(backend), {Relaxation::Order::first, imaginary, phases})
            .solve(slopes, turns);
    if (!found) return std::nullopt;
    backend.add(1, found->corrections.values(), found->turns.values());
    DensityBatch local = response.changes_by(found->turns, imaginary);
    for (int x = 0; x < 3; ++x) local.matrices[x].add(-1, phases[x]);
    std::vector<Vec3> tensors = field.shieldings(local.matrices);
    hamiltonian.machine().lap(timings, Part::one_electron_integrals);
    return tensors;
}

}  // namespace hayate
