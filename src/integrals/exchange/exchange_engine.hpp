// Exchange matrices K_ac = Σ (ab|cd) D_bd, directly from contracted quartets. A rank's matrices hold its share, and are
// whole once summed over the ranks.
#pragma once

#include "core/exact_exchange.hpp"
#include "core/operations.hpp"
#include "core/share.hpp"
#include "core/thresholds.hpp"
#include "integrals/exchange/cartesian_basis.hpp"
#include "integrals/exchange/exchange_plan.hpp"
#include "integrals/exchange/reach_tables.hpp"
#include "integrals/exchange/work.hpp"
#include "integrals/pair_list.hpp"
#include "kernels/gradient.hpp"

namespace hayate {

class ExchangeEngine {
public:
    /// K is made in the blocks that the pair list's matrices keep, and it reaches as far as the density does.
    ExchangeEngine(const PairList& pairs, const Basis& basis) : ExchangeEngine(pairs, basis, pairs.layout()) {}
    /// Collective. Its matrices have another layout, which has all regions' blocks.
    ExchangeEngine(const PairList& pairs, const Basis& basis, const PackedLayout& layout);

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
    /// What a walk adds to: Cartesian matrices, or a gradient. With neither, it only counts.
    struct Target {
        double* matrices = nullptr;
        GradientSums gradient{};
    };

    ExchangeEngine(const PackedLayout& layout, const Basis& basis, const ExchangePlan& plan, Share share);

    void walk(std::span<const DensityMatrix> densities, const ExactExchange& form, CoulombThresholds thresholds,
              Target target, QuartetCount& count) const;
    /// αβ / (α + β) of the kets' products, and after them of the bras'.
    template <class Real>
    [[nodiscard]] Buffer<Real> reduced_exponents() const;

    Backend& backend_;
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
