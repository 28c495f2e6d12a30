#include "properties/shieldings.hpp"

#include "derivatives/magnetic.hpp"
#include "scf/linear_response.hpp"

namespace hayate {

std::optional<std::vector<Vec3>> shieldings(Hamiltonian& hamiltonian, const ScfResult& state,
                                            const ScfSettings& settings, Timings& timings) {
    // The error is of the first order in the residual, and about 0.001 ppm for carbon.
    constexpr double limit = 1e-4;
    constexpr MatrixSymmetry imaginary = MatrixSymmetry::antisymmetric;
    if (hamiltonian.model().spins().alpha == 0)
        return std::vector<Vec3>(std::size_t{3} * hamiltonian.basis().atom_count());
    const LinearResponse response(hamiltonian, state.orbitals, settings, timings);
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
    DensityBatch local = response.changes_by(turns, imaginary);
    for (int x = 0; const DensityMatrix& phases : field.phases_of_density()) local.matrices[x++].add(-1, phases);
    space.distribution.backend.add(1, response.responses_to(local).values(), slopes.values());
    const std::optional<CoupledSolutions> found =
        response.solver(imaginary).solve(response.rotational_part(slopes), limit);
    if (!found) return std::nullopt;
    for (int x = 0; x < 3; ++x)
        local.matrices[x].add(1, space.density_change(point.orbitals, 0, space.take(found->rotations, x), imaginary));
    std::vector<Vec3> tensors = field.shieldings(local.matrices);
    hamiltonian.machine().lap(timings, Part::one_electron_integrals);
    return tensors;
}

}  // namespace hayate
