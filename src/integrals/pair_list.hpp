// A pair plan in a back end's memory: all its distributions, and this rank's share of the tiles. Without regions, a
// matrix made from it holds this rank's share, and is whole once summed over the ranks. With them, it is divided.
#pragma once

#include <functional>
#include <limits>

#include "integrals/coulomb/work.hpp"
#include "integrals/one_electron/operators.hpp"
#include "integrals/tile_share.hpp"
#include "linalg/packed_matrix.hpp"

namespace hayate {

/// The blocks that packed matrices keep: those between atoms that overlap, and for exact exchange more.
struct KeptBlocks {
    static const KeptBlocks overlapping, all;

    double range;  ///< in bohr: any two atoms that are no further apart have a block
};
inline constexpr KeptBlocks KeptBlocks::overlapping{0}, KeptBlocks::all{std::numeric_limits<double>::infinity()};

/// Takes a batch of tiles, and the potentials on their Hermite Gaussians.
using UsePotentials = std::function<void(const Tiles&, const Buffer<double>&)>;

class PairList {
public:
    /// Collective.
    PairList(const Division& division, const Basis& basis, CoulombChoice choice = CoulombChoice::direct,
             KeptBlocks kept = KeptBlocks::overlapping);
    PairList(Backend& backend, const Basis& basis, Share share, CoulombChoice choice = CoulombChoice::direct,
             KeptBlocks kept = KeptBlocks::overlapping)
        : PairList(Division::of_work(backend, share), basis, choice, kept) {}
    /// Of single functions, as in PairPlan. Its matrices and densities are vectors.
    PairList(Backend& backend, Primitives singles, std::span<const Atom> atoms, std::vector<int> atom_of, Share share);
    /// Collective. Those in the leaves and regions of some pairs with multipoles. Every rank has the whole vectors.
    PairList(const PairList& singles, const PairList& pairs);

    [[nodiscard]] Backend& backend() const { return backend_; }
    /// Without its distributions, which are in the back end's memory only.
    [[nodiscard]] const PairPlan& plan() const { return plan_; }
    [[nodiscard]] const Division& division() const { return division_; }
    [[nodiscard]] Share share() const { return division_.share; }
    [[nodiscard]] const TileShare& tiles() const { return tiles_; }
    [[nodiscard]] KeptBlocks kept() const { return kept_; }
    [[nodiscard]] const PackedLayout& layout() const { return layout_; }
    [[nodiscard]] PairsView view() const;
    [[nodiscard]] const KetLayout& ket_layout() const { return ket_layout_; }
    [[nodiscard]] int distributions() const { return ket_layout_.items(); }

    [[nodiscard]] OperatorMatrix one_electron(OneElectronOperator kind) const;
    /// Add this rank's share of the gradient of a density's trace with the matrix.
    void add_overlap_gradient(const DensityMatrix& density, std::span<Vec3> gradient) const;
    void add_kinetic_gradient(const DensityMatrix& density, std::span<Vec3> gradient) const;
    /// The same for the position along a vector, which is the energy in a uniform electric field.
    void add_moment_gradient(Vec3 field, const DensityMatrix& density, std::span<Vec3> gradient) const;
    /// The matrix of a potential that is a sum of Gaussians.
    [[nodiscard]] OperatorMatrix gaussian_potential(const Buffer<Gaussian>& gaussians) const;
    /// Adds this rank's share of the gradient of a density's energy in that potential. Each Gaussian moves with an
    /// atom.
    void add_gaussian_gradient(const Buffer<Gaussian>& gaussians, const Buffer<int>& atom_of_gaussian,
                               const DensityMatrix& density, std::span<Vec3> gradient) const;
    /// Shows that potential on this rank's tiles, with their classes raised by one.
    void for_each_raised(const Buffer<Gaussian>& gaussians, const UsePotentials& use) const;
    /// Adds the matrix of the potentials on some tiles' Hermite Gaussians.
    void contract(const Tiles& tiles, const double* potentials, OperatorMatrix& matrix) const;

private:
    void load();
    /// Calls use(tiles, their potentials, the Gaussians' view) for each batch.
    template <class Use>
    void in_gaussian_potential(const Buffer<Gaussian>& gaussians, const TileShare& share, const Use& use) const;
    void add_gradient(bool kinetic, const DensityMatrix& density, std::span<Vec3> gradient) const;

    Backend& backend_;
    Division division_;
    PairPlan plan_;
    KeptBlocks kept_ = KeptBlocks::all;
    PackedLayout layout_;
    Buffer<Primitive> primitives_;
    Buffer<Component> components_;
    Buffer<Distribution> distributions_;
    KetLayout ket_layout_{};
    TileShare tiles_;
};

}  // namespace hayate
