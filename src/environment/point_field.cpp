#include "environment/point_field.hpp"

namespace hayate {
namespace {

using Charges = std::span<const PointCharge>;

PointSums::Field pair_by_pair(Charges targets, Charges sources, const Communicator& ranks) {
    PointSums::Field field{std::vector<double>(targets.size()), std::vector<Vec3>(targets.size())};
    const std::size_t first = ranks.rank(), stride = ranks.size();
#pragma omp parallel for
    for (std::size_t i = first; i < targets.size(); i += stride) {
        double potential = 0;
        Vec3 slope;
        for (const auto& [position, charge] : sources) {
            const Vec3 apart = position - targets[i].position;
            const double inverse = 1 / std::sqrt(squared_norm(apart) + PointSums::least_squared_distance);
            potential += charge * inverse;
            slope += (charge * inverse * inverse * inverse) * apart;
        }
        field.potentials[i] = potential;
        field.slopes[i] = slope;
    }
    return field;
}

/// The targets join the sources, without their charges.
PointSums::Field by_multipoles(Charges targets, Charges sources, const Communicator& ranks) {
    constexpr int order = 26;  // for gradients within 1e-8
    std::vector<Vec3> positions;
    std::vector<double> charges(targets.size());
    for (const PointCharge& target : targets) positions.push_back(target.position);
    for (const auto& [position, charge] : sources) {
        positions.push_back(position);
        charges.push_back(charge);
    }
    const AtomShare share(positions, ranks);
    PointSums::Field field = PointSums(positions, share, order).field(charges, true);
    field.potentials.resize(targets.size());
    field.slopes.resize(targets.size());
    return field;
}

}  // namespace

PointSums::Field field_at(Charges targets, Charges sources, const Communicator& ranks) {
    const bool are_few = std::min(targets.size(), sources.size()) < least_for_point_multipoles;
    return are_few ? pair_by_pair(targets, sources, ranks) : by_multipoles(targets, sources, ranks);
}

}  // namespace hayate
