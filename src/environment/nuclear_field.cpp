#include "environment/nuclear_field.hpp"

#include "core/components.hpp"

namespace hayate {
namespace {

/// The potential of a nucleus at a site.
struct NuclearPull {
    NuclearPull(const Atom& atom, const Site& site) {
        const Vec3 apart = site.centre - atom.position;
        const double r2 = squared_norm(apart);
        if (r2 == 0) return;
        value = atom.charge() / std::sqrt(r2);
        slope = (-value / r2) * apart;
    }

    double value = 0;
    Vec3 slope;  ///< by the site's position
};

template <class Value>
std::vector<Value> sum_at_own_sites(std::span<const Atom> atoms, std::span<const Site> sites, const Communicator& ranks,
                                    Value NuclearPull::* part) {
    std::vector<Value> sums(sites.size());
    const std::size_t first = ranks.rank(), stride = ranks.size();
#pragma omp parallel for
    for (std::size_t i = first; i < sites.size(); i += stride) {
        Value sum{};
        for (const Atom& atom : atoms) sum += NuclearPull(atom, sites[i]).*part;
        sums[i] = sum;
    }
    return sums;
}

}  // namespace

std::vector<double> nuclear_potentials(std::span<const Atom> atoms, std::span<const Site> sites,
                                       const Communicator& ranks) {
    std::vector<double> values = sum_at_own_sites(atoms, sites, ranks, &NuclearPull::value);
    ranks.sum(values);
    return values;
}

std::vector<Vec3> nuclear_slopes(std::span<const Atom> atoms, std::span<const Site> sites, const Communicator& ranks) {
    std::vector<Vec3> slopes = sum_at_own_sites(atoms, sites, ranks, &NuclearPull::slope);
    ranks.sum(components(slopes));
    return slopes;
}

void add_nuclear_gradient(std::span<const Atom> atoms, std::span<const Site> sites, std::span<const double> charges,
                          const Communicator& ranks, std::span<Vec3> gradient) {
    const std::size_t first = ranks.rank(), stride = ranks.size();
#pragma omp parallel for
    for (std::size_t atom = first; atom < atoms.size(); atom += stride) {
        Vec3 sum;
        for (std::size_t i = 0; i < sites.size(); ++i) sum -= charges[i] * NuclearPull(atoms[atom], sites[i]).slope;
        gradient[atom] += sum;
    }
}

}  // namespace hayate
