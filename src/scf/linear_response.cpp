#include "scf/linear_response.hpp"

#include "backend/steps.hpp"
#include "linalg/products.hpp"
#include "response/steps.hpp"
#include "scf/driver.hpp"

namespace hayate {
namespace {

Point point_of(const OrbitalRotations& rotations, std::span<const SharedMatrix> orbitals) {
    std::vector<SharedMatrix> occupied;
    for (int spin = 0; spin < rotations.spins.count() && rotations.spins.occupied(spin) > 0; ++spin)
        occupied.push_back(rotations.space.distribution.transposed(orbitals[spin], rotations.spins.occupied(spin)));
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
LinearResponse::LinearResponse(Hamiltonian& hamiltonian, std::span<const SharedMatrix> orbitals,
                               const ScfSettings& settings, Timings& timings, double error)
    : problem_(scf_problem(hamiltonian)),
      cycles_(hamiltonian.machine(), problem_, settings, timings, unreported_),
      rotations_(cycles_, problem_.spins, OrbitalRotations::Kinds::all),
      point_(point_of(rotations_, orbitals)),
      levels_(rotations_.make_canonical(point_)),
      error_(error) {
    linearise_again();
}

void LinearResponse::linearise_again() {
    respond_ = nullptr;  // its memory may be needed
    respond_ = cycles_.linearise(point_.densities, {error_});
}

void LinearResponse::add_rough_kernel(const Hamiltonian& hamiltonian) {
    respond_roughly_ = cycles_.linearise(point_.densities, stand_ins_.emplace(hamiltonian).request());
}

// The levels agree within rounding anyway.
void LinearResponse::take_first_orbitals(Reduction& ranks) {
    for (SharedMatrix& set : point_.orbitals) ranks.broadcast(set.slab.values());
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

DensityBatch LinearResponse::changes_by(Factor turns, MatrixSymmetry symmetry) const {
    const Spins spins = problem_.spins;
    DensityBatch changes{spins.count()};
    for (int i = 0; i < turns.columns * spins.count(); ++i) {
        const int spin = i % spins.count(), occupied = spins.occupied(spin);
        if (occupied == 0) {
            changes.matrices.push_back(DensityMatrix::zeros(problem_.layout, symmetry));
            continue;
        }
        SharedMatrix rows = space().distribution.zeros(occupied, space().orbitals);
        const double* own = turns.data + Index(i / spins.count()) * turns.leading + space().part(spin).first;
        copy_block(space().distribution.backend, {own, occupied, space().columns.count, occupied}, rows.slab, 0, 0);
        changes.matrices.push_back(space().density_of(point_.orbitals[spin], rows, spins.occupancy(), symmetry));
    }
    return changes;
}

Matrix LinearResponse::responses_to(const DensityBatch& trials, Kernel kernel) const {
    Backend& backend = space().distribution.backend;
    const Spins spins = problem_.spins;
    OperatorBatch responses = respond(kernel)(trials);
    Matrix columns(backend, space().size(), responses.size());
    for (int i = 0; i < responses.size(); ++i) {
        for (int spin = 0; spin < spins.count() && spins.occupied(spin) > 0; ++spin) {
            const OperatorMatrix brought = cycles_.packing.bring(std::move(responses[i][spin]));
            space().put(space().occupied_rows(point_.orbitals[spin], spin, brought).slab.values(), columns, i,
                        int(space().part(spin).first));
        }
    }
    backend.add(2 * spins.occupancy() - 1, columns.values(), columns.values());
    return columns;
}

Matrix LinearResponse::images_of(const Matrix& turns, Kernel kernel, MatrixSymmetry symmetry,
                                 std::span<const DensityMatrix> offsets) const {
    Backend& backend = space().distribution.backend;
    Matrix images(backend, turns.rows(), turns.columns());
    for (int first = 0, most = most_trials(); first < turns.columns() && !stopped(); first += most) {
        const Factor some = turns.column_range(first, std::min(most, turns.columns() - first));
        DensityBatch changes = changes_by(some, symmetry);
        for (std::size_t i = 0; i < changes.matrices.size() && !offsets.empty(); ++i)
            changes.matrices[i].add(-1, offsets[i + std::size_t(first) * changes.spins]);
        copy_block(backend, responses_to(changes, kernel), images, 0, first);
    }
    Matrix by_gaps = turns.clone();
    for (Index first = 0; first < by_gaps.size(); first += by_gaps.rows())
        backend.for_each(by_gaps.rows(), step::ScaleColumns{by_gaps.data() + first, 1, point_.gaps.data()});
    backend.add(1, by_gaps.values(), images.values());
    return images;
}

Matrix LinearResponse::rotational_part(Factor columns) const {
    Backend& backend = space().distribution.backend;
    Matrix part(backend, columns.rows, columns.columns);
    copy_block(backend, columns, part, 0, 0);
    for (Index first = 0; first < part.size(); first += part.rows()) {
        for (int spin = 0; spin < problem_.spins.count(); ++spin) {
            if (const Index count = occupied_elements(space(), spin); count > 0)
                backend.zero(part.data() + first + space().part(spin).first, count * sizeof(double));
        }
    }
    return part;
}

// A trial has its density and its response, and the terms make a copy of each. They need room for themselves too.
int LinearResponse::most_trials() const {
    const double bytes = 4.0 * sizeof(double) * problem_.spins.count() * double(problem_.layout.size());
    const double fitting = double(cycles_.machine.backend.available()) / 4 / bytes;
    return int(cycles_.machine.ranks.least(std::clamp(fitting, 1.0, 48.0)));
}

LinearResponse::Projection LinearResponse::project(const OperatorMatrix& overlap,
                                                   std::span<const OperatorMatrix> focks) const {
    Backend& backend = space().distribution.backend;
    const Spins spins = problem_.spins;
    Projection projection{space().zeros(), space().zeros()};
    for (int spin = 0; spin < spins.count() && spins.occupied(spin) > 0; ++spin) {
        const auto rows = [&](const OperatorMatrix& matrix) {
            return space().occupied_rows(point_.orbitals[spin], spin, cycles_.packing.bring(matrix.clone())).slab;
        };
        const auto [first, count] = space().part(spin);
        backend.for_each(count,
                         step::ProjectPerturbation{{spins.occupied(spin), space().columns.first, spins.occupied(spin)},
                                                   spins.occupancy(),
                                                   Buffer(backend, levels_[spin].energies).data(),
                                                   rows(overlap).data(),
                                                   rows(focks[spin]).data(),
                                                   projection.slopes.data() + first,
                                                   projection.turn.data() + first});
    }
    return projection;
}

OrbitalHessian LinearResponse::hessian(MatrixSymmetry symmetry, Kernel kernel) const {
    return {space(), {point_.orbitals, point_.fock.matrices, point_.gaps}, respond(kernel), [](Angles&) {}, symmetry};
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

CoupledSolver LinearResponse::solver(MatrixSymmetry symmetry, Kernel kernel) const {
    const auto times = [this, symmetry, kernel](const Matrix& directions) {
        Matrix images(space().distribution.backend, directions.rows(), directions.columns());
        put_images(hessian(symmetry, kernel), directions, 0, images);
        return images;
    };
    return {space(), {times, std::bind_front(&LinearResponse::precondition, this), flat_curvature}, [this] {
                return stopped();
            }};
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
        CoupledSolver(space(), {times, std::bind_front(&LinearResponse::precondition, this), 0}, [&] {
            return stopped();
        }).solve(both, limit);
    if (!found) return std::nullopt;
    Matrix rotations(backend, half, slopes.columns());
    copy_block(backend, found->rotations.block(0, 0, half, slopes.columns()), rotations, 0, 0);
    return rotations;
}

}  // namespace hayate
