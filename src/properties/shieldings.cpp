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
    const LinearResponse response(hamiltonian, state, settings, timings);
    const RotationSpace& space = response.space();
    const Point& point = response.point();
    const MagneticField field(hamiltonian, point.densities.front());
    const auto [overlaps, focks] = field.slopes(space.packing.send(point.fock.matrices.front().clone()), timings);

    DensityBatch local = response.changes_by(overlaps);
    for (int x = 0; const DensityMatrix& phases : field.phases_of_density()) local.matrices[x++].add(-1, phases);
    const OperatorBatch answers = response.respond(local);
    Matrix slopes(space.distribution.backend, space.size(), 3);
    for (int x = 0; x < 3; ++x)
        space.put(response.project(overlaps[x], std::span(&focks[x], 1), answers[x]).slopes, slopes, x);
    const std::optional<CoupledSolutions> found = response.solve(slopes, limit, imaginary);
    if (!found) return std::nullopt;
    for (int x = 0; x < 3; ++x)
        local.matrices[x].add(1, space.density_change(point.orbitals, 0, space.take(found->rotations, x), imaginary));
    std::vector<Vec3> tensors = field.shieldings(local.matrices);
    hamiltonian.machine().lap(timings, Part::one_electron_integrals);
    return tensors;
}

}  // namespace hayate
