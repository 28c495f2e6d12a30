// A solvent's cavity: spheres with Gaussian charges at Lebedev's points, which fade out smoothly as they enter another
// sphere. York and Karplus, J. Phys. Chem. A 103, 11060 (1999); Lange and Herbert, J. Chem. Phys. 133, 244111 (2010).
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "chem/atom_cells.hpp"
#include "chem/solvents.hpp"
#include "core/regions.hpp"

namespace hayate {

struct SurfacePoint {
    Vec3 position, normal;
    int atom;
    double radius;    ///< of its sphere
    double zeta;      ///< the root of its Gaussian's exponent
    double exposure;  ///< from 1 outside all other spheres, to 0
    double area;      ///< the exposed part
    double lot = 0;   ///< by which the points are ordered

    /// Of its unit charge, were it wholly exposed.
    [[nodiscard]] double self_repulsion() const;
};

class Cavity {
public:
    static constexpr int points_per_sphere = 302;

    /// Ghost atoms have no spheres. Ranks that divide it each have the points of the atoms in their region,
    /// whose portion is that of Regions::cut().
    Cavity(std::span<const Atom> atoms, const Continuum& continuum, const Communicator& holders = SingleRank(),
           double portion = 1);

    /// Collective. The total_points() of such a cavity, none of which it keeps.
    [[nodiscard]] static int count_points(std::span<const Atom> atoms, const Continuum& continuum,
                                          const Communicator& ranks);

    /// In a scrambled order, in which those that stand for more area tend to come first.
    [[nodiscard]] const std::vector<SurfacePoint>& points() const { return points_; }
    [[nodiscard]] const Regions& regions() const { return regions_; }
    /// Of all regions.
    [[nodiscard]] int total_points() const { return total_points_; }
    [[nodiscard]] double area() const { return area_; }
    /// Adds a multiple of the gradient of the logarithm of a point's exposure.
    void add_exposure_gradient(const SurfacePoint& point, double factor, std::span<Vec3> gradient) const;

private:
    struct Sphere {
        Vec3 centre;
        double radius = 0;
        std::vector<int> neighbours{};  ///< those that may cover some of its points
    };

    /// Calls body(atom, the point's place in its switching layer from 0 to 1, the gradient of that by the point) for
    /// each other sphere whose layer the point has entered.
    template <class Body>
    void for_each_cover(const SurfacePoint& point, const Body& body) const;

    explicit Cavity(std::vector<Sphere> spheres) : spheres_(std::move(spheres)) {}

    [[nodiscard]] static std::vector<Sphere> spheres_of(std::span<const Atom> atoms, const Continuum& continuum);
    /// Calls use(atom, its exposed points) on several threads, once for each of some atoms that has a sphere.
    void draw_points(std::span<const Atom> atoms, std::span<const int> drawn,
                     const std::function<void(int, std::vector<SurfacePoint>)>& use);

    std::vector<Sphere> spheres_;
    Regions regions_;
    std::vector<SurfacePoint> points_;
    int total_points_ = 0;
    double area_ = 0;
};

}  // namespace hayate
