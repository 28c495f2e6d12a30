// The significant pairs of shells, in the tiles of seminumerical/work.hpp and in a back end's memory. They are planned
// once for a geometry, and serve any grid.
#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "backend/buffer.hpp"
#include "chem/basis.hpp"
#include "core/exact_exchange.hpp"
#include "linalg/packed_layout.hpp"
#include "seminumerical/work.hpp"

namespace hayate {

/// A basis's shells, numbered as a Grid numbers them.
struct NumberedShells {
    explicit NumberedShells(const Basis& basis);

    [[nodiscard]] int size() const { return int(shells.size()); }
    [[nodiscard]] const NormalisedShell& operator[](int shell) const { return *shells[shell]; }

    std::vector<const NormalisedShell*> shells;
    std::vector<int> atom_of, first_function;  ///< by shell
    std::vector<int> first_of_atom{0};
};

class PairTiles {
public:
    /// Among the atoms that have any block in the layout, and without the products of primitives whose Schwarz bound is
    /// under `cut`. The basis must outlive it.
    PairTiles(const PackedLayout& layout, const Basis& basis, double cut);

    [[nodiscard]] const Basis& basis() const { return basis_; }
    [[nodiscard]] const NumberedShells& shells() const { return shells_; }
    /// The tiles are numbered by their members' l, and then along space.
    [[nodiscard]] int tile_of(int shell) const { return tile_of_[shell]; }
    [[nodiscard]] int first_tile(int l) const { return first_tile_[l]; }

    /// Enters the pairs and an operator.
    template <class Real>
    void describe(ExactExchange form, PairWork<Real>& work) const {
        const auto& [products, tables] = std::get<Numbers<Real>>(numbers_);
        work.tiles = tiles_.data();
        work.members = members_.data();
        work.pairs = pairs_.data();
        work.products = products.data();
        work.form = {Real(form.full), Real(form.attenuated),
                     Real(form.attenuated != 0 ? 1 / (form.omega * form.omega) : 0), tables.data()};
    }

private:
    template <class Real>
    struct Numbers {
        Buffer<PrimitiveProduct<Real>> products;
        Buffer<Quad<Real>> tables;
    };

    /// Returns their members, tile by tile.
    std::vector<std::vector<int>> form_tiles(const std::vector<bool>& is_held);
    template <class Real>
    void load(Memory& memory, std::span<const PrimitiveProduct<double>> products);

    const Basis& basis_;
    NumberedShells shells_;
    std::vector<int> tile_of_;
    std::array<int, max_shell_l + 2> first_tile_{};
    Buffer<PairTile> tiles_;
    Buffer<int> members_;
    Buffer<TilePair> pairs_;
    std::tuple<Numbers<float>, Numbers<double>> numbers_;
};

}  // namespace hayate
