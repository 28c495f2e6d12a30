// The steps for the matrices' derivatives by a magnetic field. See derivatives/magnetic.hpp. Each adds to the lower
// triangles of three antisymmetric matrices.
#pragma once

#include "derivatives/kernels/axis_product.hpp"
#include "derivatives/kernels/table_steps.hpp"

namespace hayate {

struct FieldMatrices {
    double* of[3];

    HAYATE_INLINE void add(Index place, Vec3 slope) const {
        for (int x = 0; x < 3; ++x) atomic_add(of[x] + place, slope[x]);
    }
};

namespace step {

/// The overlap has ½ (A - B) × ⟨a|r - A|b⟩. The kinetic energy has the same with its operator on b, and the orbital
/// Zeeman term -½ ⟨a|(r - B) × ∇|b⟩.
struct AddLondonTwoCentre {
    PairsView pairs;
    Tiles tiles;
    FieldMatrices overlaps, kinetic;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Distribution own = pairs.distributions[at.distribution()];
        const Product product(pairs, own);
        const Vec3 ab = pairs.primitives[own.a].centre - pairs.primitives[own.b].centre;
        const double beta = pairs.primitives[own.b].exponent;
        product.for_each_signed_term([&](Index place, double factor, int sign, Monomial m, Monomial n) {
            const auto overlap = [&](int up_a, int up_b) {
                return on_each_axis(
                    [&](int x) { return product.overlap(x, power_on(x, m) + up_a, power_on(x, n) + up_b); });
            };
            const auto energy = [&](int up) {
                return on_each_axis([&](int x) { return product.kinetic(x, power_on(x, m) + up, power_on(x, n)); });
            };
            const Vec3 s = overlap(0, 0), from_a = overlap(1, 0), from_b = overlap(0, 1), lowered = overlap(0, -1);
            const Vec3 t = energy(0), t_from_a = energy(1);
            const Vec3 slope = on_each_axis([&](int x) { return power_on(x, n) * lowered[x] - 2 * beta * from_b[x]; });
            const Vec3 moment = on_each_axis([&](int x) { return from_a[x] * s[(x + 1) % 3] * s[(x + 2) % 3]; });
            const Vec3 kinetic_moment = on_each_axis([&](int x) {
                const int y = (x + 1) % 3, z = (x + 2) % 3;
                return t_from_a[x] * s[y] * s[z] + from_a[x] * (t[y] * s[z] + s[y] * t[z]);
            });
            const Vec3 turn = on_each_axis([&](int x) { return s[x] * cross(from_b, slope)[x]; });
            overlaps.add(place, (sign * factor / 2) * cross(ab, moment));
            kinetic.add(place, (sign * factor / 2) * (cross(ab, kinetic_moment) - turn));
        });
    }
};

/// ½ (A - B) × ⟨a|(r - A) V|b⟩. The tiles' classes are one higher than their distributions'.
struct AddLondonPotential {
    PairsView pairs;
    Tiles tiles;
    const double* potentials;
    FieldMatrices matrices;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Distribution bra = pairs.distributions[at.distribution()];
        const Product product(pairs, bra);
        if (product.first_atom() == product.second_atom()) return;
        const Vec3 ab = pairs.primitives[bra.a].centre - pairs.primitives[bra.b].centre;
        product.for_each_signed_term([&](Index place, double factor, int sign, Monomial m, Monomial n) {
            const ExpandedTerm term(pairs, bra, m, n);
            const Vec3 moment = on_each_axis(
                [&](int x) { return term.plain().with(x, term.times_from_a(x, term.plain())).in(at, potentials); });
            matrices.add(place, (sign * factor / 2) * cross(ab, moment));
        });
    }
};

/// An item of these two is a row and a column. The functions' centres are taken from one origin.
struct OnElements {
    PackedIndex index;
    const Vec3* centres;
    FieldMatrices matrices;

    template <class Slope>
    HAYATE_HD void add(Index i, Slope&& slope) const {
        const int row = int(i / index.functions), column = int(i % index.functions);
        const Index place = column < row ? index(row, column) : -1;
        if (place >= 0) matrices.add(place, 0.5 * slope(place, centres[row], centres[column]));
    }
};

/// ½ (A × B) M
struct AddLondonPhases : OnElements {
    const double* symmetric;

    HAYATE_HD void operator()(Index i) const {
        add(i, [&](Index place, Vec3 a, Vec3 b) { return symmetric[place] * cross(a, b); });
    }
};

/// The same as AddLondonPotential, from a potential's matrix and those of its moments about the origin.
struct AddLondonMoments : OnElements {
    const double* potential;
    FieldMatrices moments;

    HAYATE_HD void operator()(Index i) const {
        add(i, [&](Index place, Vec3 a, Vec3 b) {
            return cross(a - b, on_each_axis([&](int x) { return moments.of[x][place]; }) - potential[place] * a);
        });
    }
};

/// The field of a potential's moment along an axis. A GGA acts on ∇(x μ ν), which has μ ν too. An item is a point.
struct TakeMoment {
    GridView grid;
    Vec3 origin;
    int axis, components;
    const double* potential;
    double* moment;

    HAYATE_HD void operator()(Index i) const {
        const double x = (grid.offset(i) + (grid.blocks[i / block_points].origin - origin))[axis];
        for (Index place = i; place < components * grid.points; place += grid.points)
            moment[place] = x * potential[place];
        moment[i] += potential[(1 + axis) * grid.points + i] / 2;
    }
};

/// The vector potential in τ = ½ Σ |(-i∇ + A) ψ|² adds M - Mᵀ, with M = Σ u₄ b (r - B) × ∇a. This writes the columns
/// that ∇a is multiplied by, for the field along an axis. An item has a point.
struct TabulateVectorPotential {
    TabulatedBlocks blocks;
    WeightedPotential potential;
    int axis;
    BlockTable functions, result;

    HAYATE_HD void operator()(Index i) const {
        const TabulatedBlocks::Item at = blocks.item(i, block_points);
        ValueAndGradient entry{};
        if (blocks.is_live(at.block, at.column)) {
            entry.gradient =
                (potential.of_tau(blocks.point(at.block, at.rest)) * *functions.at(at.block, 0, at.column, at.rest)) *
                cross(along_axis(axis), blocks.from(blocks.shell(at.block, at.column).centre, at.block, at.rest));
        }
        entry.write(result.at(at.block, 0, at.column, at.rest));
    }
};

/// Adds the blocks' squares less their transposes. An item has a row.
struct AddAntisymmetricSquares {
    TabulatedBlocks blocks;
    const double* squares;
    double* matrix;

    HAYATE_HD void operator()(Index i) const {
        const auto [block, column, row] = blocks.item(i, blocks.columns);
        if (!blocks.is_live(block, row) || !blocks.is_live(block, column)) return;
        const int mu = blocks.function(block, row), nu = blocks.function(block, column);
        const Index place = mu > nu ? blocks.work.packed(mu, nu) : -1;
        if (place >= 0)
            atomic_add(matrix + place, squares[i] - squares[i + Index(row - column) * (blocks.columns - 1)]);
    }
};

}  // namespace step
}  // namespace hayate
