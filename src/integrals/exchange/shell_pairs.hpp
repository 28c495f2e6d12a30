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

struct CartesianShell {
    Vec3 centre;
    int l;
    int first;          ///< among all Cartesian functions
    int atom, on_atom;  ///< and its number there
};

/// Its numbers are quads: A - B, and then each product of primitives, by falling bound.
struct Bra {
    int a, b;     ///< its shells
    float bound;  ///< on the square root of the self-repulsion of any product of their functions
    int tile;     ///< in which it is a ket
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
/// layers of 3 × `tile_size`. Where a lane has no ket, or its ket no more products, the charge is 0.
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

/// So many bras in a row are screened as one.
inline constexpr int chunk_size = 512;

struct ShellPairsView {
    int shell_count;
    CartesianIndex index;
    const CartesianShell* shells;
    const Bra* bras;  ///< by class, the first shell's cluster, the band of their bound, and first shell
    int first_bra[PairClass::count + 1];
    const KetTile* tiles;
    const Ket* kets;  ///< `tile_size` for each tile
    /// By layer: the largest share that a product there has of its ket's bound. It never rises within a tile.
    const float* layer_shares;
    TouchLists shells_of_tiles, clusters_of_chunks;
    const int* last_tiles;  ///< by chunk: the last in which one of its bras is a ket

    [[nodiscard]] HAYATE_INLINE int chunks() const { return pieces(first_bra[PairClass::count], chunk_size); }
};

}  // namespace hayate
