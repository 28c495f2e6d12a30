// Hartree-Fock exchange, or a hybrid's part of it. Like the Coulomb term, it is built up from the free atoms' density
// by changes of the density.
#pragma once

#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/incremental_build.hpp"
#include "hamiltonian/term.hpp"
#include "integrals/exchange/exchange_engine.hpp"

namespace hayate {

class ExchangeTerm final : public Term {
public:
    /// Collective. If the pairs have regions, this rank's part of the work has that portion.
    ExchangeTerm(const PairList& pairs, const Basis& basis, ExactExchange form, const DensityMatrix& atoms_density,
                 const Accuracy& accuracy, double portion = 1)
        : engine_(pairs, basis, portion), form_(form), atoms_density_(atoms_density), accuracy_(accuracy) {}

    [[nodiscard]] Part part() const override { return Part::exact_exchange; }
    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override;
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override;
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> densities, ResponseRequest request) override;
    void forget() override { last_.reset(); }
    [[nodiscard]] std::optional<double> cost_of_moving() const override { return 0; }
    /// K is a sum over ranks and over changes, so what a rank has added can stay with it.
    void take(Share share) override { engine_.take(share); }
    [[nodiscard]] Operations flops() const override { return count_.flops; }
    [[nodiscard]] Operations whole_build_quartets() const override;

private:
    ExchangeEngine engine_;
    ExactExchange form_;
    const DensityMatrix& atoms_density_;
    const Accuracy& accuracy_;
    std::optional<IncrementalBuild> last_;
    QuartetCount count_;
};

}  // namespace hayate
