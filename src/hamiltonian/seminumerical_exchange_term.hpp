// Exact exchange by quadrature. Its energy, matrix, gradient and response are those of one fine grid.
//
// While rough builds are allowed, the fine grid's K is brought up to date only now and then, at a density D₀. A small
// grid adds K[D - D₀], whose error in the energy is of second order in D - D₀. So an SCF takes one or two builds on the
// fine grid, and still ends at that grid's own solution.
#pragma once

#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/incremental_build.hpp"
#include "hamiltonian/term.hpp"
#include "seminumerical/exchange_grids.hpp"
#include "seminumerical/grid_exchange.hpp"

namespace hayate {

class SeminumericalExchangeTerm final : public Term {
public:
    /// Its builds are collective. The layout is one that GridExchange takes for both grids.
    SeminumericalExchangeTerm(const ExchangeGrids& grids, const Basis& basis, const PackedLayout& layout,
                              const Communicator& ranks, ExactExchange form, const Accuracy& accuracy);

    [[nodiscard]] Part part() const override { return Part::exact_exchange; }
    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override;
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override;
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> densities, ResponseRequest request) override;
    void allow_rough_builds(bool allowed) override { may_be_rough_ = allowed; }
    [[nodiscard]] bool is_rough() const override { return is_rough_; }
    void forget() override;
    [[nodiscard]] std::optional<double> cost_of_moving() const override { return 0; }
    /// K is a sum over ranks and over changes, so what a rank has added can stay with it.
    void take(Share share) override { share_ = share; }
    [[nodiscard]] Operations flops() const override { return flops_; }

    [[nodiscard]] const GridExchange& on_fine_grid() const { return fine_; }
    [[nodiscard]] const GridExchange& on_small_grid() const { return small_; }
    /// What it asks of either, for so many spins' densities or their changes.
    [[nodiscard]] GridExchange::Request request(std::size_t spins, bool rough = false) const;

private:
    [[nodiscard]] IncrementalBuild empty_build(int spins) const;
    /// Follows D - D₀ on the small grid. False if it is time for the fine one.
    bool follow_roughly(std::span<const DensityMatrix> densities);

    const PackedLayout& layout_;
    const Communicator& ranks_;
    ExactExchange form_;
    const Accuracy& accuracy_;
    Share share_;
    PairTiles tiles_;
    GridExchange fine_, small_;
    std::optional<IncrementalBuild> base_, rest_;  ///< of D₀ on the fine grid, and of D - D₀ on the small one
    bool may_be_rough_ = false, is_rough_ = false;
    Operations flops_;
};

}  // namespace hayate
