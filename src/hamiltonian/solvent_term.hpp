// The electrostatic energy of a solvent's response.
#pragma once

#include "environment/reaction_field.hpp"
#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/term.hpp"

namespace hayate {

class SolventTerm final : public Term {
public:
    /// If the pairs have regions, this rank's part of the cavity has that portion.
    SolventTerm(const Electrons& electrons, const Communicator& ranks, const Continuum& continuum,
                const DensityMatrix& atoms_density, const Accuracy& accuracy, double portion = 1);

    [[nodiscard]] Part part() const override { return Part::solvent; }
    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override;
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override;
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> densities, ResponseRequest request) override;
    void forget() override { field_.reset(); }

    [[nodiscard]] const Cavity& cavity() const { return cavity_; }
    /// Of the last build.
    [[nodiscard]] const ReactionField& last_field() const { return field_.value(); }
    /// With the surface's matrices, since the last whole build.
    [[nodiscard]] int products() const { return field_ ? field_->products() : 0; }

private:
    /// Returns the whole energy.
    double follow(std::span<const DensityMatrix> densities);

    Electrons electrons_;
    const Communicator& ranks_;
    Continuum continuum_;
    const DensityMatrix& atoms_density_;
    const Accuracy& accuracy_;
    Cavity cavity_;
    std::optional<ReactionField> field_;
    std::pair<Precision, double> made_for_{};  ///< its precision and far field's error
};

}  // namespace hayate
