// Second derivatives from differences of gradients, and the harmonic vibrations that follow from them.
#pragma once

#include <array>

#include "geometry/surface.hpp"

namespace hayate {

/// Central differences. Displacement 2i adds to coordinate i, and 2i + 1 takes from it.
class Differences {
public:
    /// In bohr. The cubic terms then move a stretch by some 0.1 cm⁻¹, and the gradients' noise a soft mode by no more.
    static constexpr double step = 0.005;

    explicit Differences(Positions centre)
        : centre_(std::move(centre)), hessian_(3 * centre_.size()), dipole_slopes_(3 * centre_.size()) {}

    [[nodiscard]] int count() const { return int(2 * hessian_.size); }
    [[nodiscard]] Positions displaced(int number) const;
    void record(int number, const std::vector<Vec3>& gradient, Vec3 dipole);

    /// What has been recorded is linear in these, so that those of several workers add up.
    [[nodiscard]] std::array<std::span<double>, 2> sums() { return {hessian_.values, components(dipole_slopes_)}; }

    [[nodiscard]] Square hessian() const;
    /// By coordinate.
    [[nodiscard]] const std::vector<Vec3>& dipole_slopes() const { return dipole_slopes_; }

private:
    Positions centre_;
    Square hessian_;
    std::vector<Vec3> dipole_slopes_;
};

struct Vibration {
    double wavenumber;         ///< in cm⁻¹, and negative if imaginary
    double reduced_mass;       ///< in daltons
    double intensity;          ///< in the infrared, in km/mol
    std::vector<Vec3> motion;  ///< Cartesian, of unit length
};

/// A rigid body's principal axes.
struct Inertia {
    Inertia(const Positions& positions, std::span<const double> masses);

    double mass = 0;
    Vec3 centre;
    /// Ascending, in dalton bohr². A linear molecule has two, and an atom none.
    std::vector<double> moments;
    std::vector<Vec3> axes;
};

/// Each mass's root, three times.
[[nodiscard]] Numbers roots_of(std::span<const double> masses);
/// Orthonormal, in mass-weighted coordinates.
[[nodiscard]] std::vector<Numbers> weighted_rigid_motions(const Positions& positions, std::span<const double> masses);
/// Of a mass-weighted Hessian. The rigid motions come last, with a value far above the others.
[[nodiscard]] Eigenvectors modes_without(std::span<const Numbers> rigid, Square hessian);
[[nodiscard]] Square mass_weighted(Square hessian, std::span<const double> masses);

/// Ascending. Without the dipole's slopes, the intensities are 0.
[[nodiscard]] std::vector<Vibration> vibrations(const Curvature& curvature, std::span<const double> masses,
                                                std::span<const Vec3> dipole_slopes = {});

}  // namespace hayate
