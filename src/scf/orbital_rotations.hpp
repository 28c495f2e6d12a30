// The energy as a function of rotations among the orbitals, which keep every occupation whole.
#pragma once

#include "response/orbital_hessian.hpp"
#include "scf/cycles.hpp"

namespace hayate {

struct Point {
    std::vector<SharedMatrix> orbitals;    ///< by set, a column for each; the occupied ones come first
    std::vector<DensityMatrix> densities;  ///< by spin
    Fock fock;
    Angles gradient;
    double gradient_norm;  ///< half of the gradient's length, as Roothaan's iteration counts it
    Angles gaps{};         ///< as in ReferenceOrbitals, once the point is canonical
};

/// Every call is collective over all ranks, and every number that it returns is the same on all.
class OrbitalRotations {
public:
    /// The rotations that would fill a spurious level count only among `all` kinds.
    enum class Kinds { physical, all };

    /// Enough for Newton's steps, and to tell a minimum from a saddle point.
    static constexpr double curvature_error = 1e-4;

    OrbitalRotations(Cycles& of, Spins with, Kinds kinds = Kinds::physical);

    /// The point whose sets are the natural orbitals of some occupied ones, which are given in rows for each spin.
    [[nodiscard]] Point spanned_by(std::vector<SharedMatrix> occupied) const;
    /// Each of these takes one Fock build.
    [[nodiscard]] Point at(std::vector<SharedMatrix> orbitals) const;
    [[nodiscard]] Point moved(const Point& from, const Angles& direction, double distance) const;
    /// Makes the point canonical. The Hessian lasts until the next build.
    [[nodiscard]] OrbitalHessian hessian_at(Point& point, ResponseRequest request = {curvature_error}) const;

    /// A spin's occupied orbitals, a row for each.
    [[nodiscard]] SharedMatrix occupied(const Point& point, int spin) const;
    /// Gives the watch a point's orbitals, if it wants them.
    void offer(const Point& point, bool last) const;

    /// Diagonalises the Fock matrix among the orbitals that are filled alike. Returns each set's levels.
    std::vector<Levels> make_canonical(Point& point) const;

    /// A rotation with a part in every symmetry. It is the same for any choice of signs and of degenerate orbitals,
    /// which rounding decides, so that a job always takes the same way down from a saddle point.
    [[nodiscard]] Angles scattered(const Point& point) const;

    Cycles& cycles;
    const Spins spins;
    const RotationSpace space;

private:
    [[nodiscard]] SharedMatrix eigenvectors_in(const SharedMatrix& basis, SharedMatrix matrix,
                                               std::vector<double>& values) const;
    [[nodiscard]] SharedMatrix rotated(const SharedMatrix& orbitals, int set, const Angles& direction, double distance,
                                       double length) const;
    void set_gradient(Point& point) const;
    /// Takes from some angles those that do not count.
    void confine(const Point& point, Angles& angles) const;

    const MatrixDistribution& distribution_;
    Kinds kinds_;
};

}  // namespace hayate
