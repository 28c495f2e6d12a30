// The energy of the nuclei and the electrons among fixed point charges.
#pragma once

#include "environment/embedding.hpp"
#include "hamiltonian/term.hpp"

namespace hayate {

class PointChargeTerm final : public Term {
public:
    PointChargeTerm(const Electrons& electrons, const Communicator& ranks, std::span<const PointCharge> charges,
                    CoulombThresholds thresholds)
        : embedding_(electrons, ranks, charges, thresholds),
          matrix_(embedding_.matrix()),
          of_nuclei_(embedding_.energy_of_nuclei()) {}

    [[nodiscard]] Part part() const override { return Part::point_charges; }

    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override {
        return of_nuclei_ + add_linear(matrix_, densities, focks);
    }

    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override {
        embedding_.add_gradient(total_density(densities), gradient);
    }

    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> /*densities*/,
                                           ResponseRequest /*request*/) override {
        return nullptr;
    }

    [[nodiscard]] Embedding& embedding() { return embedding_; }

private:
    Embedding embedding_;
    OperatorMatrix matrix_;
    double of_nuclei_;  ///< this rank's share
};

}  // namespace hayate
