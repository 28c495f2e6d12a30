#include "environment/surface_equations.hpp"

#include "backend/steps.hpp"
#include "core/units.hpp"

namespace hayate {
namespace {

/// For the orders of the multipoles. With a third of it, their errors reach 1e-10 hartree an atom.
constexpr double largest_charge = 1e-2;

template <class Value>
auto by_point(Backend& backend, const Cavity& cavity, const Value& value) {
    std::vector<std::invoke_result_t<Value, const SurfacePoint&>> values;
    for (const SurfacePoint& point : cavity.points()) values.push_back(value(point));
    return Buffer(backend, values);
}

/// The diagonal of D A.
double own_dipole_potential(const SurfacePoint& point) {
    return -point.self_repulsion() * point.area / (2 * point.radius);
}

}  // namespace

std::vector<Site> sites_of(const Cavity& cavity, double charge) {
    std::vector<Site> sites;
    for (const SurfacePoint& point : cavity.points())
        sites.push_back({point.position, 1 / (point.zeta * point.zeta), charge});
    return sites;
}

SurfaceEquations::SurfaceEquations(const Division& division, const Communicator& ranks,
                                   const CoulombContraction& contraction, const Cavity& cavity,
                                   const Continuum& continuum, Precision precision, double far_error)
    : division_(division),
      backend_(division.holders.backend),
      ranks_(ranks),
      contraction_(contraction),
      cavity_(cavity),
      precision_(precision),
      a_(continuum.model == SolventModel::cpcm ? 1 - 1 / continuum.epsilon : 1),
      tree_(division, sites_of(cavity, largest_charge), far_error),
      sites_(*tree_.list),
      of_charges_(sums({})),
      faded_(by_point(backend_, cavity,
                      [](const SurfacePoint& point) { return point.self_repulsion() * (1 / point.exposure - 1); })),
      factor_(division.holders, cavity),
      conductor_(division.holders, ranks, sites_.size(), [this](const Vector& x) { return balanced_product(x); }),
      c_(conductor_.zero()) {
    if (continuum.model != SolventModel::cpcm) dielectric_.emplace(*this, continuum.epsilon);
}

SurfaceEquations::Dielectric::Dielectric(const SurfaceEquations& equations, double epsilon)
    : b(1 / (epsilon + 1)),
      coupling((epsilon - 1) * b / (2 * pi)),
      root_areas(by_point(equations.backend_, equations.cavity_,
                          [](const SurfacePoint& point) { return std::sqrt(point.area); })),
      inverse_root_areas(by_point(equations.backend_, equations.cavity_,
                                  [](const SurfacePoint& point) { return 1 / std::sqrt(point.area); })),
      diagonal(by_point(equations.backend_, equations.cavity_,
                        [this](const SurfacePoint& point) { return 1 - coupling * own_dipole_potential(point); })),
      axes(by_point(equations.backend_, equations.cavity_,
                    [](const SurfacePoint& point) { return std::sqrt(point.area) * point.normal; })),
      of_dipoles(equations.sums({.ket_axes = axes.data()})),
      along_normals(equations.sums({.order = 1, .bra_axes = axes.data()})),
      forward(equations.division_.holders, equations.ranks_, equations.sites_.size(),
              [this, &equations](const Vector& x) {
                  Vector image = equations.times(diagonal, x.clone());
                  equations.backend_.add(-coupling, equations.times(root_areas, of_dipoles(x)), image);
                  return image;
              }),
      backward(equations.division_.holders, equations.ranks_, equations.sites_.size(),
               [this, &equations](const Vector& x) {
                   Vector image = equations.times(diagonal, x.clone());
                   equations.backend_.add(-coupling, along_normals(equations.times(root_areas, x.clone())), image);
                   return image;
               }),
      u(forward.zero()),
      y(forward.zero()),
      z(forward.zero()) {}

SiteSums SurfaceEquations::sums(SiteSums::Form form) const { return {contraction_, tree_, form, precision_}; }

SurfaceEquations::Vector SurfaceEquations::times(const Vector& factors, Vector x) const {
    backend_.for_each(sites_.size(), step::ScaleColumns{x.data(), 1, factors.data()});
    return x;
}

double SurfaceEquations::dot_of(const Vector& x, const Vector& y) const {
    return division_.holders.ranks.total(backend_.dot(x, y));
}

SurfaceEquations::Vector SurfaceEquations::balanced_product(const Vector& x) {
    Vector charges = factor_.times(x), potentials = of_charges_(charges);
    backend_.add(1, times(faded_, std::move(charges)), potentials);
    return factor_.transposed_times(potentials);
}

SurfaceEquations::Response SurfaceEquations::solve(const Vector& potentials, double tolerance, double share_of_change) {
    const Vector v = factor_.transposed_times(potentials);
    if (tree_.far_field->size().leaves > 1)
        tolerance = std::max(tolerance, share_of_change * conductor_.length(backend_.difference(v, c_.image)));
    conductor_.solve(v, tolerance, c_);
    const Vector c = factor_.times(c_.x);
    Response response{a_ * (dot_of(c_.x, c_.image) / 2 - dot_of(c_.x, v)), Vector::zeros(backend_, c.size())};
    backend_.add(-a_, c, response.charges);
    if (!dielectric_) return response;

    Dielectric& d = *dielectric_;
    const Vector scaled_v = times(d.root_areas, potentials.clone());
    d.forward.solve(scaled_v, tolerance / d.b, d.u);
    d.backward.solve(times(d.inverse_root_areas, c.clone()), tolerance / d.b, d.y);
    const Vector u = times(d.inverse_root_areas, d.u.x.clone());
    conductor_.solve(factor_.transposed_times(u), tolerance / d.b, d.z);
    response.energy += d.b * (dot_of(c, u) + dot_of(d.z.x, backend_.difference(v, c_.image)) +
                              dot_of(d.y.x, backend_.difference(scaled_v, d.u.image)));
    backend_.add(d.b, factor_.times(d.z.x), response.charges);
    backend_.add(d.b, times(d.root_areas, d.y.x.clone()), response.charges);
    return response;
}

SurfaceEquations::Vector SurfaceEquations::charges_for(const Vector& potentials, double tolerance) {
    std::vector<Krylov::Solution*> solutions{&c_};
    if (dielectric_) solutions.insert(solutions.end(), {&dielectric_->u, &dielectric_->y, &dielectric_->z});
    std::vector<Krylov::Solution> kept;
    for (Krylov::Solution* solution : solutions) kept.push_back(std::exchange(*solution, conductor_.zero()));
    Vector charges = solve(potentials, tolerance).charges;
    for (std::size_t i = 0; i < kept.size(); ++i) *solutions[i] = std::move(kept[i]);
    return charges;
}

// It is (a c - 2 b z) S' c / 2 - b y T' u.
void SurfaceEquations::add_gradient(std::span<Vec3> gradient) const {
    const Vector right = factor_.times(c_.x);
    Vector left = Vector::zeros(backend_, right.size());
    backend_.add(a_ / 2, right, left);
    if (dielectric_) backend_.add(-dielectric_->b, factor_.times(dielectric_->z.x), left);
    SiteSums slopes = sums({.order = 1});
    const SitePotentials of_left(slopes(left), 1), of_right(slopes(right), 1);
    const std::vector<double> w = left.download(), c = right.download();
    for (int i = 0; i < sites_.size(); ++i) {
        if (!division_.share.holds(i)) continue;
        const SurfacePoint& point = cavity_.points()[i];
        gradient[point.atom] += w[i] * of_right.slope(i) + c[i] * of_left.slope(i);
        cavity_.add_exposure_gradient(point, -w[i] * c[i] * point.self_repulsion() / point.exposure, gradient);
    }
    if (dielectric_) add_dielectric_gradient(gradient);
}

// y D A u is the energy of charges y with dipoles A u along the normals.
void SurfaceEquations::add_dielectric_gradient(std::span<Vec3> gradient) const {
    const Dielectric& d = dielectric_.value();
    const SitePotentials of_dipoles(sums({.ket_axes = d.axes.data(), .order = 1})(d.u.x), 1),
        of_charges(sums({.order = 2})(times(d.root_areas, d.y.x.clone())), 2);
    const std::vector<double> u = d.u.x.download(), y = d.y.x.download();
    const double factor = d.b * d.coupling;
    for (int i = 0; i < sites_.size(); ++i) {
        if (!division_.share.holds(i)) continue;
        const SurfacePoint& point = cavity_.points()[i];
        const double root = std::sqrt(point.area);
        const Vec3 dipole = root * u[i] * point.normal;
        gradient[point.atom] += factor * (root * y[i] * of_dipoles.slope(i) + of_charges.slope_along(i, dipole));
        cavity_.add_exposure_gradient(
            point, factor * (dot(dipole, of_charges.slope(i)) + y[i] * own_dipole_potential(point) * u[i]), gradient);
    }
}

int SurfaceEquations::products() const {
    return conductor_.products() +
           (dielectric_ ? dielectric_->forward.products() + dielectric_->backward.products() : 0);
}

}  // namespace hayate
