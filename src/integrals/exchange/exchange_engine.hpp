// Exchange matrices K_ac = Σ (ab|cd) D_bd, directly from contracted quartets. Without regions, a rank's matrices hold
// its share, and are whole once summed over the ranks. With them the matrices are divided, and all calls are
// collective.
#pragma once

#include "core/exact_exchange.hpp"
#include "core/operations.hpp"
#include "core/share.hpp"
#include "core/thresholds.hpp"
#include "integrals/exchange/cartesian_basis.hpp"
#include "integrals/exchange/derivatives.hpp"
#include "integrals/exchange/exchange_region.hpp"
#include "integrals/exchange/reach_tables.hpp"
#include "kernels/gradient.hpp"

namespace hayate {

class ExchangeEngine {
public:
    /// Collective. K is made in the blocks that the pair list's matrices keep, and it reaches as far as the density
    /// does. With regions, this rank's has a portion of the cost.
    ExchangeEngine(const PairList& pairs, const Basis& basis, double portion = 1)
        : ExchangeEngine(ExchangeRegion(pairs, basis, portion), basis, pairs.share()) {}

    /// One for each density, with its symmetry. Up to 16 share the integrals of one pass. The thresholds apply to the
    /// terms with the operator's factors.
    [[nodiscard]] std::vector<OperatorMatrix> matrices(std::span<const DensityMatrix> densities,
                                                       const ExactExchange& form, CoulombThresholds thresholds,
                                                       QuartetCount& count) const;
    /// Counts the quartets of the same, without computing them.
    void count_only(std::span<const DensityMatrix> densities, const ExactExchange& form, CoulombThresholds thresholds,
                    QuartetCount& count) const;

    /// Adds this rank's share of the gradient of ½ Σ tr(DK), for one or two densities.
    void add_gradient(std::span<const DensityMatrix> densities, const ExactExchange& form, CoulombThresholds thresholds,
                      std::span<Vec3> gradient) const;

    /// These three take one or two densities, whose matrices are whole, and give this rank's share.
    /// ∂K/∂R at fixed densities: by the atom in the list, by axis, and by density.
    [[nodiscard]] std::vector<OperatorMatrix> slopes(std::span<const DensityMatrix> densities,
                                                     const ExactExchange& form, CoulombThresholds thresholds,
                                                     std::span<const int> atoms) const;
    /// The same for a magnetic field's three components, as in derivatives/magnetic.hpp.
    [[nodiscard]] std::vector<OperatorMatrix> magnetic_slopes(std::span<const DensityMatrix> densities,
                                                              const ExactExchange& form,
                                                              CoulombThresholds thresholds) const;
    /// Of ½ Σ tr(DK), for shells up to `max_hessian_l`.
    void add_hessian(std::span<const DensityMatrix> densities, const ExactExchange& form, CoulombThresholds thresholds,
                     HessianSums hessian) const;

    void take(Share share);

private:
    template <class Real>
    struct Numbers {
        Numbers(Memory& memory, const ExchangePlan& plan);

        Buffer<Quad<Real>> bra_quads, tables;
        Buffer<Real> ket_layers;
    };
    class Touches {
    public:
        Touches(Memory& memory, const TouchTable& table)
            : first_(memory, table.first), touches_(memory, table.touches) {}
        [[nodiscard]] TouchLists view() const { return {first_.data(), touches_.data()}; }

    private:
        Buffer<int> first_;
        Buffer<Touch> touches_;
    };
    class Screening;
    /// What a walk adds to: Cartesian matrices, a gradient, or other derivatives. With none, it only counts.
    struct Target {
        double* matrices = nullptr;
        GradientSums gradient{};
        std::optional<ExchangeDerivatives> derivatives{};
    };

    ExchangeEngine(ExchangeRegion region, const Basis& basis, Share share);

    /// Calls `use` with the densities, or with their copies in the halo if there is one.
    template <class Use>
    void with_halos_of(std::span<const DensityMatrix> densities, const Use& use) const;
    /// From and to matrices in the halo's layout, if there is one.
    [[nodiscard]] std::vector<OperatorMatrix> share_of_matrices(std::span<const DensityMatrix> densities,
                                                                const ExactExchange& form, CoulombThresholds thresholds,
                                                                QuartetCount& count) const;
    /// Three for each place and density.
    [[nodiscard]] std::vector<OperatorMatrix> first_derivatives(std::span<const DensityMatrix> densities,
                                                                const ExactExchange& form, CoulombThresholds thresholds,
                                                                ExchangeDerivatives::Kind kind,
                                                                std::span<const int> place_of_atom) const;
    void walk(std::span<const DensityMatrix> densities, const ExactExchange& form, CoulombThresholds thresholds,
              Target target, QuartetCount& count) const;
    /// αβ / (α + β) of the kets' products, and after them of the bras'.
    template <class Real>
    [[nodiscard]] Buffer<Real> reduced_exponents() const;

    Backend& backend_;
    std::optional<PackedHalo> halo_;
    CartesianBasis cartesian_;
    ReachTables reach_;
    Buffer<CartesianShell> shells_;
    Buffer<Bra> bras_;
    Buffer<KetTile> tiles_;
    Buffer<Ket> kets_;
    Buffer<float> layer_shares_;
    Touches shells_of_tiles_, clusters_of_chunks_;
    Buffer<int> last_turns_;
    int ket_shells_;       ///< which come first
    float largest_bound_;  ///< of a bra
    ShellPairsView view_;
    Numbers<double> doubles_;
    Numbers<float> singles_;

    std::vector<double> costs_;
    std::vector<int> kinds_;  ///< by tile
    std::vector<int> own_kinds_;
    Buffer<int> own_tiles_;  ///< ascending
};

}  // namespace hayate
