// Second derivatives while they are gathered, and the harmonic vibrations that follow from them.
#pragma once

#include <algorithm>

#include "geometry/surface.hpp"

namespace hayate {

/// Analytic rows, or central differences. Displacement 2i adds to coordinate i, and 2i + 1 takes from it.
struct SecondDerivatives {
    /// In bohr. The cubic terms then move a stretch by some 0.1 cm⁻¹, and the gradients' noise a soft mode by no more.
    static constexpr double step = 0.005;
    static constexpr int by_difference = 1, analytic = 2;

    explicit SecondDerivatives(Positions around)
        : centre(std::move(around)), slopes(3 * centre.size()), dipole_slopes(slopes.size), done(2 * slopes.size) {}

    /// Those of some atoms that have not been recorded.
    [[nodiscard]] std::vector<int> missing(std::span<const int> atoms) const;
    [[nodiscard]] bool has_differences() const { return std::ranges::count(done, by_difference) > 0; }
    void record(int number, std::span<const double> gradient, Vec3 dipole);
    /// It stands for both displacements, and replaces its mirror image in the rows that are there.
    void record_row(int coordinate, std::span<const double> row, Vec3 dipole_slope);
    /// It is 0 wherever a coordinate has not been recorded.
    [[nodiscard]] Square hessian() const;

    Positions centre;
    Square slopes;                    ///< of the gradient, a column for each coordinate
    std::vector<Vec3> dipole_slopes;  ///< by coordinate
    std::vector<int> done;            ///< for each displacement: 0, or how it has been added to both
    int fruitless_runs = 0;           ///< that have worked on analytic rows since the last one was recorded
};

[[nodiscard]] Positions displaced(Positions centre, int number);

/// Of a symmetric tensor that is given by rows.
struct TensorInvariants {
    explicit TensorInvariants(std::span<const Vec3> rows);

    double mean, squared_anisotropy;
};

struct Vibration {
    struct Raman {
        double activity;        ///< in Å⁴ per dalton
        double depolarisation;  ///< of linearly polarised light
    };

    /// In cm⁻¹. The grid's noise can make a soft mode imaginary by nearly this much.
    static constexpr double noise = 50;

    double wavenumber;         ///< in cm⁻¹, and negative if imaginary
    double reduced_mass;       ///< in daltons
    double intensity;          ///< in the infrared, in km/mol
    std::vector<Vec3> motion;  ///< Cartesian, of unit length
    std::optional<Raman> raman{};

    [[nodiscard]] bool is_imaginary() const { return wavenumber < 0; }
    [[nodiscard]] bool is_clearly_imaginary() const { return wavenumber < -noise; }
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

/// The positions, which are put on a line if the molecule is linear but for what a search has left of a bend.
[[nodiscard]] Positions straightened(const Curvature& curvature, std::span<const double> masses);

/// Ascending. Without the dipole's slopes, the intensities are 0.
[[nodiscard]] std::vector<Vibration> vibrations(const Curvature& curvature, std::span<const double> masses,
                                                std::span<const Vec3> dipole_slopes = {});

/// A part of a molecule that vibrates while the rest, or its surroundings, hold it.
struct HeldPart {
    std::vector<int> atoms;
    std::vector<Numbers> rigid_motions;  ///< that nothing holds, over all atoms' coordinates
};
/// The same from a partial Hessian.
[[nodiscard]] std::vector<Vibration> vibrations(const HeldPart& part, const Square& hessian,
                                                std::span<const double> masses,
                                                std::span<const Vec3> dipole_slopes = {});

/// From the static polarizability's slopes: a tensor for each coordinate, in bohr².
void add_raman_activities(std::span<const std::vector<Vec3>> slopes, std::span<Vibration> modes);

}  // namespace hayate
