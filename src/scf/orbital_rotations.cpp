#include "scf/orbital_rotations.hpp"

#include <cmath>
#include <numbers>

#include "backend/steps.hpp"
#include "core/lanczos.hpp"
#include "linalg/products.hpp"
#include "response/steps.hpp"
#include "scf/solution.hpp"

namespace hayate {

OrbitalRotations::OrbitalRotations(Cycles& of, Spins with, Kinds kinds)
    : cycles(of),
      spins(with),
      space(of.machine, of.packing, with, of.problem.orthogonaliser.orbitals()),
      distribution_(of.machine.distribution),
      kinds_(kinds) {}

SharedMatrix OrbitalRotations::eigenvectors_in(const SharedMatrix& basis, SharedMatrix matrix,
                                               std::vector<double>& values) const {
    const Machine& machine = cycles.machine;
    values = distribution_.diagonalise(machine.eigensolver, matrix);
    ++cycles.diagonalisations;
    machine.ranks.copy_from(0, values);
    SharedMatrix vectors = product(distribution_, basis, matrix);
    machine.agree_on(vectors.slab.values());  // all must mean the same orbitals by the same angles
    return vectors;
}

Point OrbitalRotations::spanned_by(std::vector<SharedMatrix> occupied) const {
    const Orthogonaliser& orthogonaliser = cycles.problem.orthogonaliser;
    std::vector<SharedMatrix> sets;
    for (int set = 0; set < spins.orbital_sets(); ++set) {
        SharedMatrix holes =
            distribution_.zeros(space.orbitals, space.orbitals);  // minus the density, so that the fullest come first
        for (int spin = 0; spin < std::ssize(occupied); ++spin) {
            if (spins.set_of(spin) != set) continue;
            const SharedMatrix rows = orthogonaliser.coordinates(distribution_, std::exchange(occupied[spin], {}));
            distribution_.backend.add(-1, inner_product(distribution_, rows, rows).slab.values(), holes.slab.values());
        }
        std::vector<double> fillings;
        sets.push_back(eigenvectors_in(orthogonaliser.x(), std::move(holes), fillings));
    }
    return at(std::move(sets));
}

SharedMatrix OrbitalRotations::occupied(const Point& point, int spin) const {
    const int count = spins.occupied(spin);
    return count > 0 ? distribution_.transposed(point.orbitals[spins.set_of(spin)], count) : SharedMatrix{};
}

Point OrbitalRotations::at(std::vector<SharedMatrix> orbitals) const {
    Point point{std::move(orbitals), {}, {}, {}, 0};
    for (int spin = 0; spin < spins.count(); ++spin)
        point.densities.push_back(cycles.density(occupied(point, spin), spins.occupancy()));
    cycles.lap(Part::orbitals_and_density);
    point.fock = cycles.build(point.densities);
    point.fock.energy = cycles.machine.ranks.agree(point.fock.energy);
    set_gradient(point);
    return point;
}

void OrbitalRotations::set_gradient(Point& point) const {
    point.gradient = space.slopes(point.orbitals, point.fock.matrices);
    confine(point, point.gradient);
    point.gradient_norm = space.length(point.gradient) / 2;
}

void OrbitalRotations::confine(const Point& point, Angles& angles) const {
    if (kinds_ == Kinds::all || !cycles.spurious.any()) return;
    std::vector<double> values = angles.download();
    for (int set = 0; set < spins.orbital_sets() && spins.occupied(set) > 0; ++set) {
        cycles.spurious.forbid_filling(point.orbitals[set], spins.occupied(set),
                                       std::span(values).subspan(space.part(set).first, space.part(set).count));
    }
    angles.upload(values);
}

// Taylor's series, since no rotation here is by much more than a radian.
SharedMatrix OrbitalRotations::rotated(const SharedMatrix& orbitals, int set, const Angles& direction, double distance,
                                       double length) const {
    SharedMatrix sum = orbitals.clone();
    if (spins.occupied(set) == 0) return sum;
    const SharedMatrix generator = space.generator(set, direction);

    SharedMatrix term = orbitals.clone();
    const double angle = std::numbers::sqrt2 * std::abs(distance) * length;  // bounds the generator's eigenvalues
    double bound = angle;
    for (int order = 1; bound > 1e-15; bound *= angle / ++order) {
        SharedMatrix next = distribution_.matrix(term.rows(), space.orbitals);
        multiply(distribution_, -distance / order, term, generator.slab, 0, next.slab.data());
        distribution_.backend.add(1, next.slab.values(), sum.slab.values());
        term = std::move(next);
    }
    return sum;
}

Point OrbitalRotations::moved(const Point& from, const Angles& direction, double distance) const {
    const double length = space.length(direction);
    std::vector<SharedMatrix> sets;
    for (int set = 0; set < spins.orbital_sets(); ++set) {
        sets.push_back(rotated(from.orbitals[set], set, direction, distance, length));
    }
    return at(std::move(sets));
}

OrbitalHessian OrbitalRotations::hessian_at(Point& point, ResponseRequest request) const {
    make_canonical(point);
    return {space,
            {point.orbitals, point.fock.matrices, point.gaps},
            cycles.linearise(point.densities, request),
            [this, &point](Angles& angles) { confine(point, angles); }};
}

// One diagonalisation does all of a set's blocks, once they are lifted clear of one another.
std::vector<Levels> OrbitalRotations::make_canonical(Point& point) const {
    const auto in_orbitals = [&](int spin) {
        const SharedMatrix& orbitals = point.orbitals[spins.set_of(spin)];
        return inner_product(distribution_, orbitals, cycles.packing.times(point.fock.matrices[spin], orbitals));
    };
    const bool shared_set = spins.kind == Spins::Kind::restricted_open;
    std::vector<Levels> levels;
    for (int set = 0; set < spins.orbital_sets(); ++set) {
        SharedMatrix fock = in_orbitals(set);
        double* elements = fock.slab.data();
        if (shared_set) {
            const SharedMatrix beta = in_orbitals(1);
            distribution_.backend.for_each(fock.slab.size(),
                                           step::Combine{0.5, elements, 0.5, beta.slab.data(), elements});
        }
        const double lift = cycles.machine.ranks.agree(1 + 2 * distribution_.norm(elements, fock.slab.size()));
        const std::vector<int> borders =
            shared_set ? std::vector{spins.beta, spins.alpha} : std::vector{spins.occupied(set)};
        for (const int border : borders) {
            distribution_.backend.for_each(
                fock.slab.size(), step::Decouple{{space.orbitals, space.columns.first, border}, lift, elements});
        }
        std::vector<double>& energies = levels.emplace_back(Levels{{}, spins.occupied(set)}).energies;
        point.orbitals[set] = eigenvectors_in(point.orbitals[set], std::move(fock), energies);
        for (const int border : borders) {
            for (int i = border; i < space.orbitals; ++i) energies[i] -= lift;
        }
    }

    set_gradient(point);
    point.gaps = space.zeros();
    for (int spin = 0; spin < spins.count(); ++spin) {
        const int set = spins.set_of(spin);
        const Buffer<double> own = shared_set ? distribution_.diagonal(in_orbitals(spin))
                                              : Buffer(distribution_.backend, levels[set].energies);
        distribution_.backend.for_each(space.part(set).count,
                                       step::AddGaps{{spins.occupied(set), space.columns.first, spins.occupied(spin)},
                                                     2 * spins.occupancy(),
                                                     own.data(),
                                                     point.gaps.data() + space.part(set).first});
    }
    return levels;
}

// K = (S C)ᵀ R (S C), with R scattered over the pairs of basis functions.
Angles OrbitalRotations::scattered(const Point& point) const {
    const Packing& packing = cycles.packing;
    const SharedMatrix overlap = packing.unpack(packing.bring(cycles.problem.orthogonaliser.overlap.clone()));
    const Index n = overlap.rows();
    Angles angles = space.zeros();
    for (int spin = 0; spin < spins.count() && spins.occupied(spin) > 0; ++spin) {
        const int set = spins.set_of(spin);
        const SharedMatrix images = product(distribution_, overlap, point.orbitals[set]);
        const SharedMatrix mixing = distribution_.matrix(
            int(n), int(n), [&](int row, int column) { return hayate::scattered((spin * n + column) * n + row); });
        space.add_block(
            spin, 1,
            product(distribution_,
                    product(distribution_, distribution_.transposed(images, spins.occupied(set)), mixing), images),
            angles);
    }
    return angles;
}

void OrbitalRotations::offer(const Point& point, bool last) const {
    const auto rows = [&](int spin) { return occupied(point, spin); };
    cycles.offer(
        [&] { return NearbyOrbitals{gather_orbitals(cycles.machine, cycles.problem.spins, rows), true, false}; }, last);
}

}  // namespace hayate
