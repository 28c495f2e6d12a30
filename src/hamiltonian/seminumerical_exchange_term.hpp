// Exact exchange by quadrature. Its energy, matrix, gradient and response are those of one grid.
#pragma once

#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/incremental_build.hpp"
#include "hamiltonian/term.hpp"
#include "seminumerical/grid_exchange.hpp"

namespace hayate {

class SeminumericalExchangeTerm final : public Term {
public:
    /// The layout is one that GridExchange takes for the grid. A stand-in keeps only three digits of each change of K.
    SeminumericalExchangeTerm(const Grid& grid, const Basis& basis, const PackedLayout& layout, ExactExchange form,
                              const Accuracy& accuracy, bool stands_in);

    [[nodiscard]] Part part() const override { return Part::exact_exchange; }
    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override;
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override;
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> densities, ResponseRequest request) override;
    void forget() override { last_.reset(); }
    [[nodiscard]] std::optional<double> cost_of_moving() const override { return 0; }
    /// K is a sum over ranks and over changes, so what a rank has added can stay with it.
    void take(Share share) override { share_ = share; }
    [[nodiscard]] Operations flops() const override { return flops_; }

    [[nodiscard]] const GridExchange& engine() const { return engine_; }
    /// What it asks of that next, for so many spins' densities or their changes.
    [[nodiscard]] GridExchange::Request request(std::size_t spins) const;

private:
    const PackedLayout& layout_;
    ExactExchange form_;
    const Accuracy& accuracy_;
    bool stands_in_;
    Share share_;
    PairTiles tiles_;
    GridExchange engine_;
    std::optional<IncrementalBuild> last_;
    int builds_ = 0;  ///< since the start
    double last_step_ =
        1;  ///< the exchange energy of the last change of the density with itself, on this rank's points
    Operations flops_;
};

}  // namespace hayate
