#include "scf/linear_response.hpp"

#include "backend/steps.hpp"
#include "linalg/products.hpp"
#include "response/steps.hpp"
#include "scf/driver.hpp"

namespace hayate {
namespace {

Point point_of(const OrbitalRotations& rotations, const ScfResult& state) {
    std::vector<SharedMatrix> occupied;
    for (int spin = 0; spin < rotations.spins.count() && rotations.spins.occupied(spin) > 0; ++spin)
        occupied.push_back(
            rotations.space.distribution.transposed(state.orbitals[spin], rotations.spins.occupied(spin)));
    return rotations.spanned_by(std::move(occupied));
}

/// Of a matrix with a row for each occupied orbital, this rank's elements whose column is occupied too. They come
/// first.
Index occupied_elements(const RotationSpace& space, int spin) {
    const int count = space.spins.occupied(spin);
    return Index(count) * std::clamp(count - space.columns.first, 0, space.columns.count);
}

}  // namespace

// The state is stationary along the rotations into spurious levels too, and stays so.
LinearResponse::LinearResponse(Hamiltonian& hamiltonian, const ScfResult& state, const ScfSettings& settings,
                               Timings& timings, double error)
    : problem_(scf_problem(hamiltonian)),
      cycles_(hamiltonian.machine(), problem_, settings, timings, unreported_),
      rotations_(cycles_, problem_.spins, OrbitalRotations::Kinds::all),
      point_(point_of(rotations_, state)),
      levels_(rotations_.make_canonical(point_)),
      error_(error) {
    linearise_again();
}

void LinearResponse::linearise_again() {
    respond_ = nullptr;  // its memory may be needed
    respond_ = cycles_.linearise(point_.densities, {error_});
}

Angles LinearResponse::slopes_of(const OperatorMatrix& perturbation, const Point& at) const {
    std::vector<OperatorMatrix> by_spin;
    for (int spin = 0; spin < problem_.spins.count(); ++spin)
        by_spin.push_back(cycles_.packing.bring(perturbation.clone()));
    return space().slopes(at.orbitals, by_spin);
}

Matrix LinearResponse::slopes_of(std::span<const OperatorMatrix> perturbations) const {
    Matrix slopes(space().distribution.backend, space().size(), int(perturbations.size()));
    for (int i = 0; i < slopes.columns(); ++i) space().put(slopes_of(perturbations[i], point_), slopes, i);
    return slopes;
}

DensityBatch LinearResponse::changes_by(std::span<const OperatorMatrix> overlaps) const {
    const Spins spins = problem_.spins;
    DensityBatch changes{spins.count()};
    for (const OperatorMatrix& overlap : overlaps) {
        const OperatorMatrix brought = cycles_.packing.bring(overlap.clone());
        for (int spin = 0; spin < spins.count(); ++spin) {
            if (spins.occupied(spin) == 0) {
                changes.matrices.push_back(DensityMatrix::zeros(problem_.layout, overlap.symmetry()));
                continue;
            }
            SharedMatrix rows = space().occupied_rows(point_.orbitals[spin], spin, brought);
            const Index kept = occupied_elements(space(), spin), others = rows.slab.size() - kept;
            if (others > 0) space().distribution.backend.zero(rows.slab.data() + kept, others * sizeof(double));
            changes.matrices.push_back(
                space().density_of(point_.orbitals[spin], rows, -spins.occupancy() / 2, overlap.symmetry()));
        }
    }
    return changes;
}

// A trial has its density and its response, and the terms make a copy of each. They need room for themselves too.
int LinearResponse::most_trials() const {
    const double bytes = 4.0 * sizeof(double) * problem_.spins.count() * double(problem_.layout.size());
    const double fitting = double(cycles_.machine.backend.available()) / 4 / bytes;
    return int(cycles_.machine.ranks.least(std::clamp(fitting, 1.0, 48.0)));
}

LinearResponse::Projection LinearResponse::project(const OperatorMatrix& overlap, std::span<const OperatorMatrix> focks,
                                                   std::span<const OperatorMatrix> responses) const {
    Backend& backend = space().distribution.backend;
    const Spins spins = problem_.spins;
    const auto size =
        std::size_t(occupied_elements(space(), 0) + (spins.count() == 2 ? occupied_elements(space(), 1) : 0));
    Projection projection{space().zeros(), {backend, size}, {backend, size}};
    for (int spin = 0; spin < spins.count() && spins.occupied(spin) > 0; ++spin) {
        const auto rows = [&](const OperatorMatrix& matrix) {
            return space().occupied_rows(point_.orbitals[spin], spin, cycles_.packing.bring(matrix.clone())).slab;
        };
        const Index first = spin == 0 ? 0 : occupied_elements(space(), 0);
        backend.for_each(space().part(spin).count,
                         step::ProjectPerturbation{{spins.occupied(spin), space().columns.first, spins.occupied(spin)},
                                                   spins.occupancy(),
                                                   Buffer(backend, levels_[spin].energies).data(),
                                                   rows(overlap).data(),
                                                   rows(focks[spin]).data(),
                                                   rows(responses[spin]).data(),
                                                   projection.slopes.data() + space().part(spin).first,
                                                   projection.overlap.data() + first,
                                                   projection.fock.data() + first});
    }
    return projection;
}

OrbitalHessian LinearResponse::hessian(MatrixSymmetry symmetry) const {
    return {space(), {point_.orbitals, point_.fock.matrices, point_.gaps}, respond_, [](Angles&) {}, symmetry};
}

void LinearResponse::put_images(const OrbitalHessian& hessian, const Matrix& directions, int first,
                                Matrix& images) const {
    const int most = most_trials();
    for (int done = 0; done < directions.columns();) {
        std::vector<Angles> some;
        while (std::ssize(some) < std::min(most, directions.columns() - done))
            some.push_back(space().take(directions, done + int(some.size()), first));
        for (const Angles& image : hessian.times(some)) space().put(image, images, done++, first);
    }
}

void LinearResponse::precondition(Matrix& columns) const {
    for (Index first = 0; first < columns.size(); first += space().size()) {
        space().distribution.backend.for_each(
            space().size(), step::Precondition{point_.gaps.data(), least_gap_term, 0, columns.data() + first});
    }
}

std::optional<CoupledSolutions> LinearResponse::solve(Factor slopes, double limit, MatrixSymmetry symmetry) const {
    const OrbitalHessian of_kind = hessian(symmetry);
    const auto times = [&](const Matrix& directions) {
        Matrix images(space().distribution.backend, directions.rows(), directions.columns());
        put_images(of_kind, directions, 0, images);
        return images;
    };
    return solve_coupled(space(), {times, std::bind_front(&LinearResponse::precondition, this), flat_curvature}, slopes,
                         limit, [&] { return stopped(); });
}

std::optional<Matrix> LinearResponse::solve_at(double frequency, const Matrix& slopes, double limit) const {
    Backend& backend = space().distribution.backend;
    const OrbitalHessian real = hessian(MatrixSymmetry::symmetric), imaginary = hessian(MatrixSymmetry::antisymmetric);
    const int half = space().size();
    const auto times = [&](const Matrix& directions) {
        const int count = directions.columns();
        Matrix images(backend, 2 * half, count), swapped(backend, 2 * half, count);
        put_images(real, directions, 0, images);
        put_images(imaginary, directions, half, images);
        copy_block(backend, directions.block(0, 0, half, count), swapped, half, 0);
        copy_block(backend, directions.block(half, 0, half, count), swapped, 0, 0);
        backend.add(-2 * problem_.spins.occupancy() * frequency, swapped.values(), images.values());
        return images;
    };
    Matrix both(backend, 2 * half, slopes.columns());
    both.values().zero();
    copy_block(backend, slopes, both, 0, 0);
    const std::optional<CoupledSolutions> found =
        solve_coupled(space(), {times, std::bind_front(&LinearResponse::precondition, this), 0}, both, limit,
                      [&] { return stopped(); });
    if (!found) return std::nullopt;
    Matrix rotations(backend, half, slopes.columns());
    copy_block(backend, found->rotations.block(0, 0, half, slopes.columns()), rotations, 0, 0);
    return rotations;
}

}  // namespace hayate
