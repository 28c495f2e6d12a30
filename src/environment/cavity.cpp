#include "environment/cavity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <ranges>

#include "core/parallel_for.hpp"
#include "core/units.hpp"
#include "grid/lebedev.hpp"

namespace hayate {
namespace {

/// With it, a sphere of so many points has Born's energy (Gregersen and York, J. Chem. Phys. 122, 194110, 2005).
constexpr double born_zeta = 4.90498088169;
static_assert(Cavity::points_per_sphere == 302);
/// A point that is less exposed would carry under 1e-12 hartree.
constexpr double least_exposure = 1e-8;

/// The shell in which a sphere switches points off, in units of its radius.
struct SwitchingLayer {
    double width = std::sqrt(14.0 / Cavity::points_per_sphere);
    double inner = 1 - width * (0.5 + 1 / width - std::sqrt(1 / (width * width) - 1.0 / 28));
};

double switched(double x) { return x <= 0 ? 0 : x * x * x * (10 + x * (6 * x - 15)); }
double slope_of_switched(double x) { return 30 * x * x * (1 - x) * (1 - x); }

}  // namespace

double SurfacePoint::self_repulsion() const { return zeta * std::sqrt(2 / pi); }

template <class Body>
void Cavity::for_each_cover(const SurfacePoint& point, const Body& body) const {
    const SwitchingLayer layer;
    for (const int atom : spheres_[point.atom].neighbours) {
        const Sphere& other = spheres_[atom];
        const Vec3 apart = point.position - other.centre;
        const double distance = norm(apart), place = (distance / other.radius - layer.inner) / layer.width;
        if (place < 1) body(atom, place, (1 / (distance * other.radius * layer.width)) * apart);
    }
}

std::vector<Cavity::Sphere> Cavity::spheres_of(std::span<const Atom> atoms, const Continuum& continuum) {
    std::vector<Sphere> spheres;
    for (const Atom& atom : atoms)
        spheres.push_back({atom.position, atom.ghost ? 0 : continuum.radius(int(spheres.size()), atom.element)});
    return spheres;
}

int Cavity::count_points(std::span<const Atom> atoms, const Continuum& continuum, const Communicator& ranks) {
    std::vector<int> own, counts(atoms.size());
    for (int atom = ranks.rank(); atom < std::ssize(atoms); atom += ranks.size()) own.push_back(atom);
    Cavity(spheres_of(atoms, continuum))
        .draw_points(atoms, own,
                     [&](int atom, const std::vector<SurfacePoint>& points) { counts[atom] = int(points.size()); });
    return int(ranks.total(std::reduce(counts.begin(), counts.end())));
}

// The first regions have equally many atoms, and count the points by which the second are cut. Only the atoms that
// change hands are drawn again.
Cavity::Cavity(std::span<const Atom> atoms, const Continuum& continuum, const Communicator& holders, double portion)
    : spheres_(spheres_of(atoms, continuum)) {
    const std::vector<Vec3> centres = positions_of(atoms);
    std::vector<std::vector<SurfacePoint>> drawn(atoms.size());
    const auto keep = [&](int atom, std::vector<SurfacePoint> points) { drawn[atom] = std::move(points); };
    std::vector<double> counts(atoms.size(), 1);
    const std::vector<int> first = Regions::cut(holders, centres, counts, portion).own_among(centres);
    draw_points(atoms, first, keep);
    if (holders.size() > 1) {
        std::ranges::transform(drawn, counts.begin(), std::ranges::size);
        regions_ = Regions::cut(holders, centres, counts, portion);
        std::vector<int> gained;
        std::ranges::set_difference(regions_.own_among(centres), first, std::back_inserter(gained));
        draw_points(atoms, gained, keep);
        for (const int atom : first) {
            if (!regions_.is_own(centres[atom])) drawn[atom].clear();
        }
    }
    std::vector<std::pair<double, const SurfacePoint*>> order;
    for (const SurfacePoint& point : std::views::join(drawn)) order.emplace_back(point.lot, &point);
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first; });
    points_.reserve(order.size());
    for (const auto& [lot, point] : order) area_ += points_.emplace_back(*point).area;
    total_points_ = int(holders.total(double(points_.size())));
    area_ = holders.total(area_);
}

void Cavity::draw_points(std::span<const Atom> atoms, std::span<const int> drawn,
                         const std::function<void(int, std::vector<SurfacePoint>)>& use) {
    const double outer = SwitchingLayer().inner + SwitchingLayer().width;
    const double largest = std::ranges::max(spheres_, {}, &Sphere::radius).radius;
    const AtomCells cells(atoms);
    const std::vector<AngularPoint> rule = lebedev_rule(points_per_sphere);
    parallel_for(int(drawn.size()), [&](int i) {
        const int atom = drawn[i];
        if (atoms[atom].ghost) return;
        Sphere& own = spheres_[atom];
        cells.view().for_each_within(own.centre, own.radius + outer * largest, [&](int other, Vec3 centre) {
            if (other != atom && !atoms[other].ghost &&
                norm(centre - own.centre) < own.radius + outer * spheres_[other].radius)
                own.neighbours.push_back(other);
        });
        std::mt19937 random(atom);
        std::vector<SurfacePoint> points;
        for (const auto& [direction, weight] : rule) {
            const double whole = 4 * pi * weight * own.radius * own.radius;
            SurfacePoint point{own.centre + own.radius * direction, direction, atom, own.radius,
                               born_zeta / std::sqrt(whole),        1,         0};
            for_each_cover(point, [&](int, double place, Vec3) { point.exposure *= switched(place); });
            point.area = whole * point.exposure;
            point.lot = (double(random()) + 1) / point.area;
            if (point.exposure > least_exposure) points.push_back(point);
        }
        use(atom, std::move(points));
    });
}

void Cavity::add_exposure_gradient(const SurfacePoint& point, double factor, std::span<Vec3> gradient) const {
    for_each_cover(point, [&](int atom, double place, Vec3 slope) {
        const Vec3 pull = (factor * slope_of_switched(place) / switched(place)) * slope;
        gradient[point.atom] += pull;
        gradient[atom] -= pull;
    });
}

}  // namespace hayate
