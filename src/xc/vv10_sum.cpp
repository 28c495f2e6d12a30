#include "xc/vv10_sum.hpp"

#include <algorithm>
#include <array>

#include "xc/steps.hpp"

namespace hayate {
namespace {

using vv10::Potential;
using vv10::Ramp;

/// In bohr.
constexpr Ramp always{-2, -1}, to_many_proxies{11, 14}, to_few_proxies{26, 30}, never{1e100, 2e100};
/// Each mesh lies between two of these, and the last ends the sum.
constexpr std::array around_meshes{Ramp{40, 80}, Ramp{160, 320}, Ramp{640, 1280}};

vv10::Axis axis_with(std::initializer_list<double> nodes) {
    vv10::Axis axis{int(nodes.size()), {}, {1, 1, 1, 1}};
    std::ranges::copy(nodes, axis.node);
    for (int k = 0; k < axis.nodes; ++k) axis.scale[k] = 1 / axis.polynomial(k, axis.node[k]);
    return axis;
}

/// The nodes in space are Gauss's for a normal distribution 1 bohr wide, and the others lie where a valence density has
/// most of its polarizability: around ω = 0.8, with κ / ω between 8 and 30 bohr².
vv10::ProxyLattice lattice_for(double distance, bool many) {
    constexpr double omega = 0.8, kappa = 11;
    const double r2 = distance * distance;
    const auto t = [&](double kappa_over_omega) { return r2 / (r2 + kappa_over_omega); };
    return {many ? axis_with({-2.334, -0.742, 0.742, 2.334}) : axis_with({-1, 1}), axis_with({-0.6, -0.2, 0.2, 0.6}),
            many ? axis_with({t(10), t(30)}) : axis_with({t(kappa / omega)}), r2, omega * r2 + kappa};
}

}  // namespace

Vv10Sum::Vv10Sum(const MatrixDistribution& ranks, std::span<const Vec3> positions, std::span<const Index> points,
                 Coarsest coarsest)
    : backend_(ranks.backend),
      near_(ranks, positions, points, always, coarsest == Coarsest::points ? never : to_many_proxies) {
    if (coarsest == Coarsest::points) return;
    std::vector<int> own;
    for (int atom = 0; atom < std::ssize(points); ++atom) {
        if (points[atom] > 0) own.push_back(atom);
    }
    const auto add_proxies = [&](const vv10::ProxyLattice& lattice, Ramp inner, Ramp outer, bool with_meshes) {
        std::vector<Index> sites(points.size());
        for (const int atom : own) sites[atom] = lattice.size();
        Proxies far{lattice, {ranks, positions, sites, inner, outer}};
        for (std::size_t k = 0; with_meshes && k + 1 < around_meshes.size(); ++k)
            far.meshes.emplace_back(ranks, positions, own, lattice, around_meshes[k], around_meshes[k + 1]);
        if (with_meshes || ranks.ranks.total(far.level.pairs()) > 0) far_.push_back(std::move(far));
    };
    const bool with_meshes = coarsest == Coarsest::meshes;
    add_proxies(lattice_for(15, true), to_many_proxies, to_few_proxies, false);
    add_proxies(lattice_for(35, false), to_few_proxies, with_meshes ? around_meshes.front() : never, with_meshes);
}

Buffer<Potential> Vv10Sum::potentials(const Vv10Sites& points, Precision precision,
                                      std::optional<GradientSums> gradient) const {
    Buffer<Potential> total = near_.potentials(points, precision, gradient);
    for (const auto& [lattice, level, meshes] : far_) {
        Vv10Sites proxies(backend_, level.sites());
        backend_.for_each(level.sites(), step::MakeProxies{lattice, points.data(), near_.centres(),
                                                           level.centre_of_group(), proxies.data()});
        Buffer<Potential> of_proxies = level.potentials(proxies, precision, gradient);
        for (const Vv10Mesh& mesh : meshes) mesh.add(proxies, precision, of_proxies, gradient);
        backend_.for_each(near_.sites(),
                          step::InterpolateProxies{lattice, points.data(), level.centres(), near_.centre_of_group(),
                                                   of_proxies.data(), total.data()});
    }
    return total;
}

double Vv10Sum::over_levels(double (Vv10Level::*count)() const) const {
    double total = (near_.*count)();
    for (const Proxies& far : far_) {
        total += (far.level.*count)();
        for (const Vv10Mesh& mesh : far.meshes) total += (mesh.level().*count)();
    }
    return total;
}

}  // namespace hayate
