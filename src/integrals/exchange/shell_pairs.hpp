// Contracted pairs of Cartesian shells, as the exchange engine walks them. Each pair is there twice: as a bra, and as
// a ket in a tile.
#pragma once

#include "core/vec3.hpp"
#include "integrals/exchange/clusters.hpp"
#include "kernels/harmonics.hpp"
#include "kernels/pairs.hpp"

namespace hayate {

/// The angular momenta of a pair's shells, with a ≥ b. Classes are numbered ss, ps, pp, ds, dp ... gg.
struct PairClass {
    static constexpr int count = cartesian_count(max_shell_l);

    int a, b;

    [[nodiscard]] HAYATE_INLINE constexpr int number() const { return a * (a + 1) / 2 + b; }
    [[nodiscard]] HAYATE_INLINE static constexpr PairClass numbered(int number) {
        int a = 0;
        while (number > a) number -= ++a;
        return {a, number};
    }
};

/// A segment of the basis. The angular part of each of its functions is a monomial times monomial_factor().
struct CartesianShell {
    Vec3 centre;
    int l;
    int first;          ///< among all Cartesian functions
    int atom, on_atom;  ///< and its number there
};

/// Of two pairs, the one with the later turn is the bra. The odd turns lie between the tiles'.
[[nodiscard]] HAYATE_INLINE int turn_of(int tile) { return 2 * tile; }

/// Its numbers are quads: A - B, and then each product of primitives, by falling bound.
struct Bra {
    int a, b;     ///< its shells
    float bound;  ///< on the square root of the self-repulsion of any product of their functions
    int turn;     ///< it meets the tiles whose turns are no later, and is a ket in the one whose turn this is
    Index first_quad;
    int products;
    int first_of_b;  ///< among all Cartesian functions
};

/// The places in a quad of what describes a product of two primitives.
struct ProductField {
    static constexpr int toward_b = 0;  ///< its centre is A + toward_b (B - A)
    static constexpr int inverse_exponent = 1;
    /// Of its bare Gaussian. It is halved if a = b, since that pair is its own mirror image.
    static constexpr int charge = 2;
    static constexpr int bound = 3;
};

struct Ket {
    int c, d;
    float bound;
};

/// Up to `tile_size` kets of one class, near one another and alike. Their numbers are a bra's without the bounds, in
/// layers of 3 × `tile_size`. Where a lane has no ket, or its ket no more products, the charge is 0. A tile with
/// lanes to spare gives a ket several, each with some of its products. The lanes with the most products come first.
struct KetTile {
    static constexpr int layer_size = 3 * tile_size;

    int kind;  ///< the number of its class
    int count;
    int first_layer, products;
};

/// A shell or a cluster, and the largest bound of some pairs that have a shell there.
struct Touch {
    int number;
    float bound;
};

struct TouchLists {
    struct List {
        const Touch *first, *last;

        [[nodiscard]] HAYATE_INLINE const Touch* begin() const { return first; }
        [[nodiscard]] HAYATE_INLINE const Touch* end() const { return last; }
    };

    const int* first;
    const Touch* touches;

    [[nodiscard]] HAYATE_INLINE List operator[](int i) const { return {touches + first[i], touches + first[i + 1]}; }
};

/// So many bras of one class in a row are screened as one.
inline constexpr int chunk_size = 512;

/// The clusters and chunks that a tile may meet. A term (ab|cd) D_bd of K_ac needs both of the bra's shells in
/// neighbours of the ket's clusters. The tiles that have one cluster as their home share their lists.
struct TileReach {
    Colours colours;      ///< they differ within a home's clusters
    const int* homes;     ///< by tile
    const int* clusters;  ///< by home and colour, or negative
    const int* chunks;    ///< by home and entry, or negative
    int first_entry[PairClass::count + 1];

    int most_neighbours;      ///< of a cluster of kets' shells
    const int* neighbour_at;  ///< by such a cluster and a slot, or negative
    const int* slots;         ///< by such a cluster and a neighbour's colour, or negative

    /// If so, a tile may meet all clusters and chunks, and there are no homes.
    [[nodiscard]] HAYATE_INLINE bool is_everywhere() const { return !colours.repeat(); }
    [[nodiscard]] HAYATE_INLINE int entries() const { return first_entry[PairClass::count]; }
    [[nodiscard]] HAYATE_INLINE int chunk_at(int tile, int entry) const {
        return is_everywhere() ? entry : chunks[Index(homes[tile]) * entries() + entry];
    }
    /// Negative if the cluster is out of the tile's reach.
    [[nodiscard]] HAYATE_INLINE int colour_of(int tile, int cluster) const {
        if (is_everywhere()) return cluster;
        const int colour = colours(cluster);
        return clusters[homes[tile] * colours.count + colour] == cluster ? colour : -1;
    }
    /// Of a matrix with a number for each pair of shells in neighbours.
    [[nodiscard]] HAYATE_INLINE int shells_in_row() const { return most_neighbours * cluster_size; }
};

struct ShellPairsView {
    int shell_count;
    CartesianIndex index;
    TileReach reach;
    const CartesianShell* shells;
    const Bra* bras;  ///< by class, the first shell's cluster, the band of their bound, and first shell
    int first_bra[PairClass::count + 1], first_chunk[PairClass::count + 1];
    const KetTile* tiles;
    const Ket* kets;  ///< `tile_size` for each tile
    /// By layer: the largest share that a product there has of its ket's bound. It never rises within a tile.
    const float* layer_shares;
    TouchLists shells_of_tiles, clusters_of_chunks;
    const int* last_turns;  ///< by chunk: of its bras

    /// The first bra of a chunk of a class.
    [[nodiscard]] HAYATE_INLINE int start_of(int chunk, int kind) const {
        return first_bra[kind] + (chunk - first_chunk[kind]) * chunk_size;
    }
};

}  // namespace hayate
