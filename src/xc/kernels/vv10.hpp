// Non-local correlation: Vydrov and Van Voorhis, J. Chem. Phys. 133, 244103 (2010). On points with q = weight × ρ,
//
//     E = Σ_i q_i (β + F_i / 2),    F_i = Σ_j q_j Φ_ij,    Φ_ij = -3 / (2 g_i g_j (g_i + g_j)),    g_i = ω_i R_ij² +
//     κ_i.
#pragma once

#include "core/units.hpp"
#include "kernels/gradient.hpp"
#include "xc/kernels/dual.hpp"
#include "xc/vv10_parameters.hpp"

// Precedes a short loop without dependences. A CPU makes it one vector, and a GPU keeps its arrays in registers.
#if defined(__CUDA_ARCH__)
#define HAYATE_ALL_AT_ONCE _Pragma("unroll")
#elif defined(__CUDACC__)
#define HAYATE_ALL_AT_ONCE
#else
#define HAYATE_ALL_AT_ONCE _Pragma("omp simd")
#endif

namespace hayate::vv10 {

/// ω² = C |∇ρ / ρ|⁴ + 4πρ / 3, with its derivatives by ρ and by σ = |∇ρ|².
HAYATE_INLINE Dual<2> omega(Vv10Parameters fit, double rho, double sigma) {
    const auto n = Dual<2>::variable(rho, 0);
    return sqrt(fit.c * raised(Dual<2>::variable(sigma, 1) / (n * n), 2) + 4 * pi / 3 * n);
}

HAYATE_INLINE double kappa(Vv10Parameters fit, double rho) {
    return 1.5 * pi * fit.b * std::sqrt(std::cbrt(rho / (9 * pi)));
}

/// It makes the uniform gas's energy vanish.
inline double beta(Vv10Parameters fit) { return std::pow(3 / (fit.b * fit.b), 0.75) / 32; }

/// A point of the grid, or a proxy for many.
template <class Real>
struct alignas(2 * sizeof(Real)) Site {
    Real x, y, z, q, omega, kappa;
};

/// A site's F, and its derivatives by the site's own ω and κ.
struct Potential {
    double value, by_omega, by_kappa;
};

/// An atom or a node of a mesh, whose sites' positions are taken from it.
struct Centre {
    Vec3 position;
    Index first = 0, end = 0;            ///< its sites, of which there are none if it is not at hand
    Index first_near = 0, end_near = 0;  ///< in a list of centres, which has all that it meets and some more
};

/// Rises from 0 to 1 between two distances, with three smooth derivatives.
struct Ramp {
    double from, to;

    [[nodiscard]] HAYATE_INLINE Dual<1> at(Dual<1> distance) const {
        if (distance.value <= from || distance.value >= to) return {distance.value >= to ? 1.0 : 0.0};
        const Dual<1> x = (distance - from) / (to - from);
        return raised(x, 4) * polynomial(x, {35.0, -84.0, 70.0, -20.0});
    }
};

template <class Real>
HAYATE_INLINE Real reciprocal(Real x) {
#ifdef __CUDA_ARCH__
    if constexpr (is_single<Real>) return __fdividef(1, x);
#endif
    return 1 / x;
}

/// The pairs of sites whose centres are between two ramps apart.
template <class Real>
struct Pairs {
    /// An item holds so many sites of one centre, which then share each source that it reads.
    static constexpr int lanes = 8;
    /// So many terms are summed in `Real` before they join a sum in double precision.
    static constexpr int run = 128;

    const Site<Real>* sites;  ///< this rank's come first
    const Centre* centres;
    const int* near;
    const int* centre_of_group;  ///< for each `lanes` of this rank's sites
    Index groups;
    int slices;  ///< into which the sources are dealt, so that a small molecule has items enough for a GPU
    Ramp inner, outer;

    /// Whole warps have one slice, and so read the same sources.
    [[nodiscard]] HAYATE_INLINE Index items_in_slice() const { return round_up(groups, 32); }

    /// Of an item's site and a source, whose g' is h.
    struct Pair {
        Real dx, dy, dz, r2, g, h, omega, source_omega, source_q;
    };

    /// For each run of an item's sources, it calls add(sums, lane, pair) for all pairs, from zeroed `Sums`. Then it
    /// calls finish(sums, from their centre to the item's, the share of that distance in this level).
    template <class Sums, class Add, class Finish>
    HAYATE_INLINE void sum_runs(Index group, int slice, const Add& add, const Finish& finish) const {
        const Group own(sites + group * lanes);
        const Centre here = centres[centre_of_group[group]];
        for (Index place = here.first_near; place < here.end_near; ++place) {
            const int other = near[place];
            const Vec3 apart = here.position - centres[other].position;
            if (squared_norm(apart) >= outer.to * outer.to) continue;
            const auto distance = Dual<1>::variable(norm(apart));
            if (distance.value <= inner.from) continue;
            const Dual<1> share = inner.at(distance) - outer.at(distance);
            const Index end = centres[other].end;
            for (Index first = centres[other].first + (slice + other) % slices * run; first < end;
                 first += slices * run) {
                Sums sums{};
                own.meet(sites + first, int(end - first < run ? end - first : run), apart, sums, add);
                finish(sums, apart, share);
            }
        }
    }

private:
    struct Group {
        Real x[lanes], y[lanes], z[lanes], omega[lanes], kappa[lanes];

        HAYATE_INLINE explicit Group(const Site<Real>* own) {
            HAYATE_ALL_AT_ONCE
            for (int k = 0; k < lanes; ++k) {
                x[k] = own[k].x;
                y[k] = own[k].y;
                z[k] = own[k].z;
                omega[k] = own[k].omega;
                kappa[k] = own[k].kappa;
            }
        }

        template <class Sums, class Add>
        HAYATE_INLINE void meet(const Site<Real>* sources, int count, Vec3 apart, Sums& sums, const Add& add) const {
            const Real ax = Real(apart.x), ay = Real(apart.y), az = Real(apart.z);
            for (int j = 0; j < count; ++j) {
                const Site<Real> source = sources[j];
                const Real sx = source.x - ax, sy = source.y - ay, sz = source.z - az;
                const Real q = source.q, source_omega = source.omega, source_kappa = source.kappa;
                HAYATE_ALL_AT_ONCE
                for (int k = 0; k < lanes; ++k) {
                    const Real dx = x[k] - sx, dy = y[k] - sy, dz = z[k] - sz, r2 = dx * dx + dy * dy + dz * dz;
                    const Real g = omega[k] * r2 + kappa[k], h = source_omega * r2 + source_kappa;
                    add(sums, k, Pair{dx, dy, dz, r2, g, h, omega[k], source_omega, q});
                }
            }
        }
    };
};

/// Lagrange's polynomials on a few nodes.
struct Axis {
    static constexpr int most_nodes = 4;

    int nodes;
    double node[most_nodes], scale[most_nodes];

    template <class T>
    [[nodiscard]] HAYATE_INLINE T polynomial(int k, const T& x) const {
        T product{scale[k]};
        for (int m = 0; m < nodes; ++m) {
            if (m != k) product = product * (x - node[m]);
        }
        return product;
    }
};

/// From afar, Φ is nearly a polynomial in a site's position, ω and κ. So an atom's points act as proxies on a lattice
/// of nodes in those five dimensions do. With a point's g at a typical distance R₀, and a typical point's g₀, we take
///
///     u = (g - g₀) / (g + g₀),    t = ω R₀² / g.
///
/// Both are bounded, and at R₀ the kernel is Φ = -3 g₀ f f' / (1 - u u') with f = 1 / (g (g + g₀)). Only Φ / f is
/// interpolated.
struct ProxyLattice {
    Axis space, u, t;
    double r0_squared, g0;

    [[nodiscard]] HAYATE_INLINE int places() const { return space.nodes * space.nodes * space.nodes; }
    [[nodiscard]] HAYATE_INLINE int kinds() const { return u.nodes * t.nodes; }
    [[nodiscard]] HAYATE_INLINE int size() const { return places() * kinds(); }

    [[nodiscard]] HAYATE_INLINE double g_of(int kind) const {
        return g0 * (1 + u.node[kind % u.nodes]) / (1 - u.node[kind % u.nodes]);
    }

    /// The proxy with a number under size().
    [[nodiscard]] HAYATE_INLINE Site<double> proxy(int number, double q) const {
        const int n = space.nodes, kind = number / places();
        const double g = g_of(kind), own_t = t.node[kind / u.nodes];
        return {space.node[number % n],           space.node[number / n % n],
                space.node[number / (n * n) % n], q,
                own_t * g / r0_squared,           (1 - own_t) * g};
    }

    /// The part of a point's q that goes to the proxies of one ω and κ.
    template <class T>
    [[nodiscard]] HAYATE_INLINE T share(int kind, const T& omega, const T& kappa) const {
        const double own = g_of(kind);
        const T g = r0_squared * omega + kappa, f = 1 / (g * (g + g0));
        return own * (own + g0) * f * u.polynomial(kind % u.nodes, (g - g0) * g * f) *
               t.polynomial(kind / u.nodes, r0_squared * omega * (g + g0) * f);
    }
};

}  // namespace hayate::vv10

namespace hayate::step {

template <class Real>
struct RoundSites {
    const vv10::Site<double>* exact;
    vv10::Site<Real>* rounded;
    const int* groups = nullptr;  ///< of the sites to take, if not all

    HAYATE_HD void operator()(Index i) const {
        constexpr Index lanes = vv10::Pairs<Real>::lanes;
        const auto [x, y, z, q, omega, kappa] = exact[groups == nullptr ? i : groups[i / lanes] * lanes + i % lanes];
        rounded[i] = {Real(x), Real(y), Real(z), Split<Real>(q).high, Split<Real>(omega).high, Split<Real>(kappa).high};
    }
};

/// With p = 1 / (g g' (g + g')), ∂p/∂g = -p² g' (2g + g').
template <class Real>
struct SumVv10 : vv10::Pairs<Real> {
    using Pairs = vv10::Pairs<Real>;
    using Pairs::lanes;

    struct Sums {
        Real value[lanes], slope[lanes], slope_r2[lanes];
    };

    vv10::Potential* potentials;

    HAYATE_HD void operator()(Index item) const {
        const Index group = item % this->items_in_slice();
        if (group >= this->groups) return;
        double value[lanes] = {}, by_omega[lanes] = {}, by_kappa[lanes] = {};
        const auto add = [](Sums& sums, int k, typename Pairs::Pair pair) HAYATE_LAMBDA {
            const Real g = pair.g, h = pair.h, rest = h * (g + h);
            const Real p = vv10::reciprocal(g * rest), term = pair.source_q * p, fall = term * (p * (g * h + rest));
            sums.value[k] += term;
            sums.slope[k] += fall;
            sums.slope_r2[k] += fall * pair.r2;
        };
        const auto finish = [&](const Sums& sums, Vec3 /*apart*/, Dual<1> share) HAYATE_LAMBDA {
            HAYATE_ALL_AT_ONCE
            for (int k = 0; k < lanes; ++k) {
                value[k] += share.value * sums.value[k];
                by_omega[k] += share.value * sums.slope_r2[k];
                by_kappa[k] += share.value * sums.slope[k];
            }
        };
        this->template sum_runs<Sums>(group, int(item / this->items_in_slice()), add, finish);
        up_to(Int<lanes - 1>{}, [&](auto k) HAYATE_LAMBDA {
            vv10::Potential& total = potentials[group * lanes + k];
            atomic_add(&total.value, -1.5 * value[k]);
            atomic_add(&total.by_omega, 1.5 * by_omega[k]);
            atomic_add(&total.by_kappa, 1.5 * by_kappa[k]);
        });
    }
};

/// The gradient from the sites' moving with their atoms, and from the ramps.
template <class Real>
struct DifferentiateVv10 : vv10::Pairs<Real> {
    using Pairs = vv10::Pairs<Real>;
    using Pairs::lanes;

    struct Sums {
        Real value[lanes], along_x[lanes], along_y[lanes], along_z[lanes];
    };

    GradientSums gradient;

    HAYATE_HD void operator()(Index item) const {
        const Index group = item % this->items_in_slice();
        if (group >= this->groups) return;
        const vv10::Site<Real>* own = this->sites + group * lanes;
        Vec3 total;
        const auto add = [](Sums& sums, int k, typename Pairs::Pair pair) HAYATE_LAMBDA {
            const Real g = pair.g, h = pair.h, p = vv10::reciprocal(g * h * (g + h)), term = pair.source_q * p;
            const Real fall = term * (p * (pair.omega * h * (2 * g + h) + pair.source_omega * g * (g + 2 * h)));
            sums.value[k] += term;
            sums.along_x[k] += fall * pair.dx;
            sums.along_y[k] += fall * pair.dy;
            sums.along_z[k] += fall * pair.dz;
        };
        const auto finish = [&](const Sums& sums, Vec3 apart, Dual<1> share) HAYATE_LAMBDA {
            const Vec3 ramp = share.derivative[0] != 0 ? share.derivative[0] / norm(apart) * apart : Vec3();
            up_to(Int<lanes - 1>{}, [&](auto k) HAYATE_LAMBDA {
                const Vec3 along{sums.along_x[k], sums.along_y[k], sums.along_z[k]};
                total += own[k].q * (3 * share.value * along - 1.5 * sums.value[k] * ramp);
            });
        };
        this->template sum_runs<Sums>(group, int(item / this->items_in_slice()), add, finish);
        gradient.add(this->centre_of_group[group], item, total);
    }
};

/// Each item is a proxy of one of this rank's atoms.
struct MakeProxies {
    vv10::ProxyLattice lattice;
    const vv10::Site<double>* points;
    const vv10::Centre* atoms;  ///< of the points
    const int* atom_of_group;   ///< of the proxies
    vv10::Site<double>* proxies;

    HAYATE_HD void operator()(Index i) const {
        const vv10::Axis& space = lattice.space;
        const int n = space.nodes, k = int(i % lattice.size()), kind = k / lattice.places();
        const int x = k % n, y = k / n % n, z = k / (n * n) % n;
        const vv10::Centre& atom = atoms[atom_of_group[i / vv10::Pairs<double>::lanes]];
        double q = 0;
        for (Index j = atom.first; j < atom.end; ++j) {
            const vv10::Site<double> point = points[j];
            q += point.q * lattice.share(kind, point.omega, point.kappa) * space.polynomial(x, point.x) *
                 space.polynomial(y, point.y) * space.polynomial(z, point.z);
        }
        proxies[i] = lattice.proxy(k, q);
    }
};

/// Its transpose: each item is a point, which gets the potential of its atom's proxies.
struct InterpolateProxies {
    vv10::ProxyLattice lattice;
    const vv10::Site<double>* points;
    const vv10::Centre* atoms;  ///< of the proxies
    const int* atom_of_group;   ///< of the points
    const vv10::Potential* of_proxies;
    vv10::Potential* potentials;

    HAYATE_HD void operator()(Index i) const {
        const vv10::Site<double> point = points[i];
        const int n = lattice.space.nodes;
        double along[3][vv10::Axis::most_nodes] = {};
        for (int k = 0; k < n; ++k) {
            along[0][k] = lattice.space.polynomial(k, point.x);
            along[1][k] = lattice.space.polynomial(k, point.y);
            along[2][k] = lattice.space.polynomial(k, point.z);
        }
        const vv10::Potential* next = of_proxies + atoms[atom_of_group[i / vv10::Pairs<double>::lanes]].first;
        Dual<2> sum;
        for (int kind = 0; kind < lattice.kinds(); ++kind) {
            double here = 0;
            for (int z = 0; z < n; ++z) {
                for (int y = 0; y < n; ++y) {
                    for (int x = 0; x < n; ++x) here += along[0][x] * along[1][y] * along[2][z] * next++->value;
                }
            }
            sum =
                sum + here * lattice.share(kind, Dual<2>::variable(point.omega, 0), Dual<2>::variable(point.kappa, 1));
        }
        potentials[i].value += sum.value;
        potentials[i].by_omega += sum.derivative[0];
        potentials[i].by_kappa += sum.derivative[1];
    }
};

}  // namespace hayate::step
