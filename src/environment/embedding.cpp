#include "environment/embedding.hpp"

#include <ranges>

#include "core/components.hpp"
#include "environment/point_field.hpp"

namespace hayate {
namespace {

template <class List, class Value>
auto for_each_of(const List& list, const Value& value) {
    const auto values = std::views::transform(list, value);
    return std::vector(values.begin(), values.end());
}

}  // namespace

Embedding::Embedding(const Electrons& electrons, const Communicator& ranks, std::span<const PointCharge> charges,
                     CoulombThresholds thresholds)
    : nuclei_(for_each_of(electrons.basis.atoms(),
                          [](const Atom& atom) { return PointCharge{atom.position, double(atom.charge())}; })),
      charges_(charges.begin(), charges.end()),
      ranks_(ranks),
      thresholds_(thresholds),
      holders_(electrons.pairs.division().holders.ranks),
      own_(electrons.pairs.plan().regions.own_among(for_each_of(charges, &PointCharge::position))),
      felt_(electrons.pairs.backend(), for_each_of(own_, [&](int i) { return -charges[i].charge; })),
      engine_(electrons,
              for_each_of(own_, [&](int i) { return Site{charges[i].position, 0, std::abs(charges[i].charge)}; }),
              thresholds.far_error) {}

double Embedding::energy_of_nuclei() const {
    const std::vector<double> potentials = field_at(charges_, nuclei_, ranks_).potentials;
    double energy = 0;
    for (std::size_t i = 0; i < charges_.size(); ++i) energy += charges_[i].charge * potentials[i];
    return energy;
}

void Embedding::add_gradient(const DensityMatrix& density, std::span<Vec3> gradient) {
    engine_.add_gradient(felt_, density, thresholds_, gradient);
    const std::vector<Vec3> slopes = field_at(nuclei_, charges_, ranks_).slopes;
    for (std::size_t atom = 0; atom < nuclei_.size(); ++atom) gradient[atom] += nuclei_[atom].charge * slopes[atom];
}

// A point may lie on a steep function, where single precision would overflow.
std::vector<Vec3> Embedding::forces(const DensityMatrix& density) {
    const SitePotentials of_electrons(engine_.potentials(density, 1, {thresholds_.skip, 0}), 1);
    std::vector<Vec3> found(charges_.size());
    for (Index site = 0; const int i : own_) found[i] = of_electrons.slope(site++);
    holders_.sum(components(found));
    std::vector<Vec3> of_nuclei = field_at(charges_, nuclei_, ranks_).slopes;
    ranks_.sum(components(of_nuclei));
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = charges_[i].charge * (found[i] - of_nuclei[i]);
    return found;
}

}  // namespace hayate
