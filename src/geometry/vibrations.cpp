#include "geometry/vibrations.hpp"

#include <algorithm>
#include <utility>

#include "core/units.hpp"

namespace hayate {

Positions displaced(Positions centre, int number) {
    components(centre)[number / 2] += number % 2 == 0 ? SecondDerivatives::step : -SecondDerivatives::step;
    return centre;
}

std::vector<int> SecondDerivatives::missing(std::span<const int> atoms) const {
    std::vector<int> numbers;
    for (const int atom : atoms) {
        for (int number = 6 * atom; number < 6 * (atom + 1); ++number) {
            if (done[number] == 0) numbers.push_back(number);
        }
    }
    return numbers;
}

void SecondDerivatives::record_row(int coordinate, std::span<const double> row, Vec3 dipole_slope) {
    for (std::size_t other = 0; other < slopes.size; ++other) {
        slopes(other, coordinate) = row[other];
        if (done[2 * other] == analytic) slopes(coordinate, other) = row[other];
    }
    dipole_slopes[coordinate] = dipole_slope;
    std::fill_n(done.begin() + std::ptrdiff_t{2} * coordinate, 2, analytic);
    fruitless_runs = 0;
}

void SecondDerivatives::record(int number, std::span<const double> gradient, Vec3 dipole) {
    const double factor = (number % 2 == 0 ? 1 : -1) / (2 * step);
    for (std::size_t row = 0; row < slopes.size; ++row) slopes(row, number / 2) += factor * gradient[row];
    dipole_slopes[number / 2] += factor * dipole;
    done[number] = by_difference;
}

Square SecondDerivatives::hessian() const {
    Square matrix = slopes;
    matrix.symmetrise();
    for (std::size_t i = 0; i < matrix.values.size(); ++i) {
        if (done[2 * (i / matrix.size)] == 0 || done[2 * (i % matrix.size)] == 0) matrix.values[i] = 0;
    }
    return matrix;
}

// γ² = (3 tr(α²) - tr(α)²) / 2
TensorInvariants::TensorInvariants(std::span<const Vec3> rows) : mean((rows[0].x + rows[1].y + rows[2].z) / 3) {
    const double squares = squared_norm(rows[0]) + squared_norm(rows[1]) + squared_norm(rows[2]);
    squared_anisotropy = std::max(0.0, 3 * squares - 9 * mean * mean) / 2;
}

Inertia::Inertia(const Positions& positions, std::span<const double> masses) {
    // In bohr: a distance from an axis that counts as none. A linear molecule converges to within it.
    constexpr double on_the_line = 0.01;
    for (std::size_t atom = 0; atom < positions.size(); ++atom) {
        mass += masses[atom];
        centre += masses[atom] * positions[atom];
    }
    centre = (1 / mass) * centre;
    Square tensor(3);
    for (std::size_t atom = 0; atom < positions.size(); ++atom) {
        const Vec3 r = positions[atom] - centre;
        for (int i = 0; i < 9; ++i)
            tensor.values[i] += masses[atom] * ((i % 4 == 0 ? squared_norm(r) : 0) - r[i / 3] * r[i % 3]);
    }
    const Eigenvectors principal(tensor);
    for (int k = 0; k < 3; ++k) {
        const Vec3 axis = as_vectors(principal.vectors.column(k)).front();
        if (std::ranges::all_of(positions, [&](Vec3 at) { return norm(cross(axis, at - centre)) < on_the_line; }))
            continue;
        moments.push_back(principal.values[k]);
        axes.push_back(axis);
    }
}

Numbers roots_of(std::span<const double> masses) {
    Numbers roots(3 * masses.size());
    for (std::size_t i = 0; i < roots.size(); ++i) roots[i] = std::sqrt(masses[i / 3]);
    return roots;
}

std::vector<Numbers> weighted_rigid_motions(const Positions& positions, std::span<const double> masses) {
    const Inertia inertia(positions, masses);
    const Numbers roots = roots_of(masses);
    std::vector<Numbers> motions;
    for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}})
        extend(motions, roots * as_numbers(Positions(positions.size(), axis)), 0);
    for (const Vec3 axis : inertia.axes) {
        Positions turn;
        for (const Vec3 position : positions) turn.push_back(cross(axis, position - inertia.centre));
        extend(motions, roots * as_numbers(turn), 0);
    }
    return motions;
}

Eigenvectors modes_without(std::span<const Numbers> rigid, Square hessian) {
    const double far_above = 1 + 2 * norm(Numbers(hessian.values.data(), hessian.values.size()));
    for (int side = 0; side < 2; ++side) {
        for (std::size_t k = 0; k < hessian.size; ++k) {
            Numbers column = hessian.column(k);
            project_out(rigid, column);
            std::ranges::copy(elements_of(column), &hessian(0, k));
        }
        hessian.transpose();
    }
    hessian.add_squares(rigid, std::vector(rigid.size(), far_above));
    return Eigenvectors(std::move(hessian));
}

Square mass_weighted(Square hessian, std::span<const double> masses) {
    const Numbers roots = roots_of(masses);
    for (std::size_t i = 0; i < hessian.values.size(); ++i)
        hessian.values[i] /= roots[i / hessian.size] * roots[i % hessian.size];
    return hessian;
}

// With the atoms displaced by d from their axis, Newton's step takes back the share g·d / d·Hd of it: all of it around
// a linear stationary point, and none at a bent one. Where d is tiny that share is noise. There the two descriptions
// have the same free energy if straightening costs kT / 4π, which makes the turn about the axis and the bend's second
// mode count alike.
Positions straightened(const Curvature& curvature, std::span<const double> masses) {
    constexpr double slightly = 0.25, clearly_bent = 0.15;  // from the axis: in bohr, and as a share of the length
    constexpr double negligible = hartree_per_kelvin * 298.15 / (4 * pi);
    const Positions& positions = curvature.at.positions;
    const Inertia inertia(positions, masses);
    if (inertia.axes.size() < 3) return positions;
    const Vec3 axis = inertia.axes.front();
    Positions line;
    double farthest = 0, length = 0;
    for (const Vec3 position : positions) {
        line.push_back(inertia.centre + dot(position - inertia.centre, axis) * axis);
        farthest = std::max(farthest, norm(position - line.back()));
        length = std::max(length, 2 * norm(line.back() - inertia.centre));
    }
    const Numbers bend = as_numbers(positions) - as_numbers(line);
    const double stiffness = dot(bend, curvature.hessian.times(bend));
    const double share = dot(as_numbers(curvature.at.gradient), bend) / stiffness;
    const bool is_linear = (farthest < slightly && std::abs(stiffness) / 2 < negligible) ||
                           (farthest < clearly_bent * length && std::abs(share - 1) < 0.5);
    return is_linear ? line : positions;
}

namespace {

/// The rigid motions are orthonormal in mass-weighted coordinates.
std::vector<Vibration> vibrations_without(std::span<const Numbers> rigid, const Square& hessian,
                                          std::span<const double> masses, std::span<const Vec3> dipole_slopes) {
    constexpr double km_per_mole =
        974.8801;  // N_A / (12 ε₀ c²), for a slope in elementary charges per root of a dalton
    const Eigenvectors modes = modes_without(rigid, mass_weighted(hessian, masses));
    const Numbers roots = roots_of(masses);
    std::vector<Vibration> found;
    for (std::size_t k = 0; k + rigid.size() < roots.size(); ++k) {
        const Numbers motion = modes.vectors.column(k) / roots;
        Vec3 slope;
        for (std::size_t i = 0; i < dipole_slopes.size(); ++i) slope += motion[i] * dipole_slopes[i];
        const double size = wavenumbers_per_hartree * std::sqrt(std::abs(modes.values[k]) / electron_masses_per_dalton);
        found.push_back({std::copysign(size, modes.values[k]), 1 / dot(motion, motion),
                         km_per_mole * squared_norm(slope), as_vectors(motion / norm(motion))});
    }
    return found;
}

}  // namespace

std::vector<Vibration> vibrations(const Curvature& curvature, std::span<const double> masses,
                                  std::span<const Vec3> dipole_slopes) {
    return vibrations_without(weighted_rigid_motions(straightened(curvature, masses), masses), curvature.hessian,
                              masses, dipole_slopes);
}

std::vector<Vibration> vibrations(const HeldPart& part, const Square& hessian, std::span<const double> masses,
                                  std::span<const Vec3> dipole_slopes) {
    Square own(3 * part.atoms.size());
    const auto coordinate = [&](std::size_t i) { return std::size_t{3} * part.atoms[i / 3] + i % 3; };
    for (std::size_t i = 0; i < own.values.size(); ++i)
        own.values[i] = hessian(coordinate(i % own.size), coordinate(i / own.size));
    std::vector<double> own_masses;
    for (const int atom : part.atoms) own_masses.push_back(masses[atom]);
    std::vector<Vec3> own_slopes;
    for (std::size_t i = 0; i < own.size && !dipole_slopes.empty(); ++i)
        own_slopes.push_back(dipole_slopes[coordinate(i)]);
    std::vector<Numbers> rigid;
    for (const Numbers& motion : part.rigid_motions) {
        Numbers weighted = roots_of(own_masses);
        for (std::size_t i = 0; i < own.size; ++i) weighted[i] *= motion[coordinate(i)];
        extend(rigid, std::move(weighted), 0);
    }
    std::vector<Vibration> found = vibrations_without(rigid, own, own_masses, own_slopes);
    for (Vibration& mode : found) {
        const std::vector<Vec3> of_part = std::exchange(mode.motion, std::vector<Vec3>(masses.size()));
        for (std::size_t i = 0; i < of_part.size(); ++i) mode.motion[part.atoms[i]] = of_part[i];
    }
    return found;
}

// With the mean a and the anisotropy γ of ∂α/∂Q, the activity is 45 a² + 7 γ², and the depolarisation is
// 3 γ² / (45 a² + 4 γ²).
void add_raman_activities(std::span<const std::vector<Vec3>> slopes, std::span<Vibration> modes) {
    constexpr double inactive = 1e-4;  // under which the ratio would be one of rounding errors
    for (Vibration& mode : modes) {
        std::vector<Vec3> tensor(3);
        for (std::size_t i = 0; i < 3 * slopes.size(); ++i)
            tensor[i % 3] += components(mode.motion)[i / 3] * slopes[i / 3][i % 3];
        const auto [mean, anisotropy] = TensorInvariants(tensor);
        const double activity =
            (45 * mean * mean + 7 * anisotropy) * std::pow(angstrom_per_bohr, 4) / mode.reduced_mass;
        mode.raman = {activity, activity > inactive ? 3 * anisotropy / (45 * mean * mean + 4 * anisotropy) : 0};
    }
}

}  // namespace hayate
