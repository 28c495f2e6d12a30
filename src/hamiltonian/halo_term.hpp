// A term that needs more of a divided density than a rank owns, such as exchange-correlation on the grid of a region.
// It works on copies of the blocks around, and its matrices' blocks go back to their owners.
#pragma once

#include <memory>

#include "hamiltonian/term.hpp"
#include "linalg/packed_halo.hpp"

namespace hayate {

class HaloTerm final : public Term {
public:
    /// Makes the term itself, from the free atoms' density in the halo's layout, which outlives it.
    using Make = std::function<std::unique_ptr<Term>(const DensityMatrix&)>;

    HaloTerm(PackedHalo halo, const DensityMatrix& atoms_density, const Make& make)
        : halo_(std::move(halo)), atoms_density_(halo_.spread(atoms_density)), term_(make(atoms_density_)) {}

    /// A part of the term that is linear in the density, and whose matrix is in the owners' layout already.
    void add_own_matrix(OperatorMatrix matrix) { own_matrix_ = std::move(matrix); }

    [[nodiscard]] Part part() const override { return term_->part(); }
    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override;
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override {
        term_->add_gradient(spread(densities), gradient);
    }
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> densities, ResponseRequest request) override;
    void forget() override { term_->forget(); }
    void release() override { term_->release(); }
    [[nodiscard]] std::optional<double> cost_of_moving() const override { return term_->cost_of_moving(); }
    void take(Share share) override { term_->take(share); }
    [[nodiscard]] Operations flops() const override { return term_->flops(); }
    [[nodiscard]] Operations whole_build_quartets() const override { return term_->whole_build_quartets(); }

private:
    [[nodiscard]] std::vector<DensityMatrix> spread(std::span<const DensityMatrix> densities) const;
    [[nodiscard]] std::vector<OperatorMatrix> zeros_for(std::span<const OperatorMatrix> own) const;
    void collect(std::span<const OperatorMatrix> wide, std::span<OperatorMatrix> own) const;

    PackedHalo halo_;
    DensityMatrix atoms_density_;
    std::unique_ptr<Term> term_;
    std::optional<OperatorMatrix> own_matrix_;
};

}  // namespace hayate
