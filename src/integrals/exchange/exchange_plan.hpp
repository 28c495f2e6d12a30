// The plan of the exchange engine: the significant pairs of shells as bras, and again as tiles of kets. It is plain
// data, made once for a geometry. With regions, a rank's kets are its own pairs, and its bras also include other
// ranks'. integrals/exchange/shell_pairs.hpp has the layout.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "chem/basis.hpp"
#include "integrals/exchange/number_lists.hpp"
#include "integrals/exchange/shell_pairs.hpp"
#include "linalg/packed_layout.hpp"

namespace hayate {

/// The lists of a TouchLists.
struct TouchTable {
    std::vector<int> first{0};
    std::vector<Touch> touches;
};

struct ExchangePlan {
    /// The pairs are between the atoms that overlap, and the matrices have the blocks of those that are `kept`.
    ExchangePlan(const Basis& basis, const AtomPartners& overlapping, const AtomPartners& kept)
        : ExchangePlan(basis, {atom_pairs_of(overlapping)}, 0, kept) {}
    /// One rank's, from the pairs of each owner that its own may meet.
    ExchangePlan(const Basis& basis, const PairsByRank& overlapping, int rank, const AtomPartners& kept);

    [[nodiscard]] int clusters() const { return pieces(int(shells.size()), cluster_size); }
    [[nodiscard]] std::span<const Bra> bras_of(int chunk) const;

    std::vector<CartesianShell> shells;
    NumberLists neighbours;  ///< by cluster of the kets' shells, which come first
    std::vector<Bra> bras;
    std::array<int, PairClass::count + 1> first_bra{}, first_chunk{};
    std::vector<Quad<double>> bra_quads;

    std::vector<KetTile> tiles;  ///< by class
    std::vector<Ket> kets;
    std::vector<double> ket_layers;
    std::vector<float> layer_shares;
    TouchTable shells_of_tiles, clusters_of_chunks;
    std::vector<int> last_turns;
    std::vector<double> costs;  ///< by tile: an estimate of its operations in a build
};

}  // namespace hayate
