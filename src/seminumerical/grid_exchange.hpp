// Seminumerical exchange on one grid. One electron's coordinate is summed over the points g, and the other's
// integrated:
//
//     K_μν = Σ_g X_μg G_νg,    G_νg = Σ_σ A_νσ(g) F_σg,    F_σg = Σ_λ X_λg D_λσ,    X_μg = √w_g φ_μ(g),
//
// where A_νσ(g) is the potential of φ_ν φ_σ at g. Symmetrised, K is the exact derivative of the energy ½ Σ_g Fᵀ A F.
// Neese, Wennmohs, Hansen and Becker, Chem. Phys. 356, 98 (2009); Laqua, Thompson, Kussmann and Ochsenfeld,
// J. Chem. Theory Comput. 16, 1456 (2020).
#pragma once

#include <functional>

#include "core/operations.hpp"
#include "core/precision.hpp"
#include "linalg/packed_matrix.hpp"
#include "seminumerical/patch_plan.hpp"

namespace hayate {

/// It keeps no state. A result is this rank's share.
class GridExchange {
public:
    enum class Stage { lists, values, density, integrals, matrix, forces };

    /// Of the tables of a batch of patches. So much fills a GPU many times over.
    static constexpr std::size_t most_batch_bytes = 1 << 30;

    struct Request {
        ExactExchange form;
        /// In hartree: a product of primitives is skipped on a block if it adds less than this to the energy there,
        /// and less than `slack` times this to any element of K.
        double skip;
        Precision precision;
        double slack = 1;
        bool in_tf32 = false;  ///< as in Products
        Share share{};
        /// For a profile: it is called when a batch's work of a stage has been given to the back end.
        std::function<void(Stage)> after{};
    };

    /// All three must outlive it. The grid's weights must not be negative. If the grid has regions, the layout is that
    /// of a halo with all blocks that have one of its live atoms.
    GridExchange(const PairTiles& tiles, const PackedLayout& layout, const Grid& grid)
        : tiles_(tiles), layout_(layout), grid_(grid), patches_(grid, tiles.shells(), layout) {}

    [[nodiscard]] const Grid& grid() const { return grid_; }

    /// Each has its density's symmetry. It adds its arithmetic to `flops`.
    [[nodiscard]] std::vector<OperatorMatrix> matrices(std::span<const DensityMatrix> densities, const Request& request,
                                                       Operations& flops) const;
    /// Adds the derivatives of ½ Σ tr(D K[D]), with the points and weights that move with the atoms.
    void add_gradient(std::span<const DensityMatrix> densities, const Request& request, std::span<Vec3> gradient) const;
    /// The three antisymmetric matrices of ExchangeEngine::magnetic_slopes(), with this grid's error.
    [[nodiscard]] std::vector<OperatorMatrix> magnetic_slopes(const DensityMatrix& density,
                                                              const Request& request) const;

    /// What a batch's tables are for.
    enum class Purpose { matrices, forces, field };

private:
    /// Calls use(the batch's tables in the request's precision) for batches that fit the memory.
    template <class Use>
    void for_each_batch(const Request& request, Purpose purpose, const Use& use) const;

    const PairTiles& tiles_;
    const PackedLayout& layout_;
    const Grid& grid_;
    PatchPlan patches_;
};

}  // namespace hayate
