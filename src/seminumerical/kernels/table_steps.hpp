// The steps around the walk over pairs. X = √w φ has a row for each live function of a patch, and F and G one for each
// monomial of the shells in reach.
#pragma once

#include "grid/kernels/basis_values.hpp"
#include "kernels/gradient.hpp"
#include "seminumerical/work.hpp"

namespace hayate {

/// A batch's points and their live shells.
template <class Real>
struct PatchPoints {
    GridWork<Real> work;
    const double* weights;
    const int* live_rows;  ///< beside the live shells: where each begins in X
    int most_shells;       ///< of a patch

    /// Calls use(function, √w φ, √w ∇φ) for one live shell at a point.
    template <class Use>
    HAYATE_INLINE void for_each_function(Index point, int live_shell, Use&& use) const {
        GridBlock block = work.grid.blocks[point / block_points];
        block.first_shell += live_shell;
        block.shells = 1;
        const Vec3 at = work.grid.offset(point);
        const Real offset[3] = {Real(at.x), Real(at.y), Real(at.z)}, root = std::sqrt(Real(weights[point]));
        for_each_live_shell(work, block, offset,
                            [&](const GridShell& shell, int /*row*/, const Real* r, Radial<Real> radial) HAYATE_LAMBDA {
                                shell_values(shell, r, root * radial.value, root * radial.slope, use);
                            });
    }
};

/// The angular parts of a shell's functions as sums of monomials.
template <int L, bool Spherical>
struct AngularParts {
    static constexpr int functions = function_count(L, Spherical), monomials = cartesian_count(L);

    /// Calls body(function, monomial, coefficient).
    template <class Body>
    HAYATE_INLINE static void for_each_term(Body&& body) {
        up_to(Int<functions * monomials - 1>{}, [&](auto i) HAYATE_LAMBDA {
            constexpr int f = decltype(i)::value / monomials, m = decltype(i)::value % monomials;
            constexpr double coefficient = angular_coefficient(L, Spherical, f, m);
            if constexpr (coefficient != 0) body(f, m, coefficient);
        });
    }
};

template <class Body>
HAYATE_INLINE void with_angular_parts(const GridShell& shell, Body&& body) {
    as_constant<max_shell_l>(shell.l, [&](auto l) HAYATE_LAMBDA {
        constexpr int degree = decltype(l)::value;
        if constexpr (degree > 1) {
            if (shell.spherical) return body(AngularParts<degree, true>{});
        }
        body(AngularParts<degree, false>{});
    });
}

/// A matrix for each patch, between its live functions and the rows in reach. The former run fastest.
template <class Real>
struct PatchMatrices {
    GridView grid;
    ShellsInReach reach;
    int columns;
    Real* values;

    /// What an item works on: one live function with one shell in reach.
    struct Item {
        int function;  ///< negative in the padding
        const GridShell& shell;
        Real* first;  ///< the shell's other rows follow `columns` apart
    };

    [[nodiscard]] HAYATE_INLINE Item item(Index i) const {
        const int line = int(i / columns), column = int(i - Index(line) * columns);
        const int patch = line / reach.slots, slot = line - patch * reach.slots;
        const GridBlock& block = grid.blocks[patch * patch_blocks];
        return {column < block.functions ? grid.live_functions[block.first_function + column] : -1,
                grid.shells[reach.shell_at[slot]],
                values + (Index(patch) * reach.rows + reach.first_row[slot]) * columns + column};
    }

    /// Calls use(live function, other function, their place in a packed matrix, element) for an item's elements.
    template <class Use>
    HAYATE_INLINE void for_each_element(Index i, const PackedIndex& index, Use&& use) const {
        const Item at = item(i);
        if (at.function < 0) return;
        with_angular_parts(at.shell, [&]<class Parts>(Parts /*parts*/) HAYATE_LAMBDA {
            double sums[Parts::functions] = {};
            Parts::for_each_term([&](int f, int m, double c) HAYATE_LAMBDA { sums[f] += c * at.first[m * columns]; });
            up_to(Int<Parts::functions - 1>{}, [&](int f) HAYATE_LAMBDA {
                const int other = at.shell.first_function + f;
                const Index place = sums[f] != 0 ? index(at.function, other) : -1;
                if (place >= 0) use(at.function, other, place, sums[f]);
            });
        });
    }
};

namespace step {

/// Fills X, which starts as zeros. An item is a point and a live shell.
template <class Real>
struct TabulateOnPatches {
    /// Smaller values are left 0, since their products would be subnormal, which is slow on a CPU.
    static constexpr Real least = Real(1e-16);

    PatchPoints<Real> points;
    PatchTable<Real> x;

    HAYATE_HD void operator()(Index i) const {
        const int line = int(i / patch_points), patch = line / points.most_shells, s = line % points.most_shells;
        const GridBlock& block = points.work.grid.blocks[patch * patch_blocks];
        if (s >= block.shells) return;
        Real* first = x.at(patch * patch_blocks, points.live_rows[block.first_shell + s]) + i % patch_points;
        points.for_each_function(Index(patch) * patch_points + i % patch_points, s,
                                 [&](int f, Real value, const Real* /*gradient*/) HAYATE_LAMBDA {
                                     if (std::fabs(value) > least) first[f * row_pitch] = value;
                                 });
    }
};

/// The largest norm on each block among each group of rows, as the bits of a float. An item is a block and a row.
template <class Real>
struct MeasureRows {
    PatchTable<Real> table;
    const int* group_of_row;  ///< null if there is one group
    int groups;
    int* norms;

    HAYATE_HD void operator()(Index i) const {
        const int block = int(i / table.rows), row = int(i % table.rows);
        const auto* quads = reinterpret_cast<const Quad<Real>*>(table.at(block, row));
        Real squares[4] = {};
        for (int q = 0; q < block_points / 4; ++q) {
            const Quad<Real> quad = quads[q];
            up_to(Int<3>{}, [&](int k) HAYATE_LAMBDA { squares[k] += quad.at[k] * quad.at[k]; });
        }
        const auto norm = float(std::sqrt(squares[0] + squares[1] + squares[2] + squares[3]));
        atomic_max(norms + Index(block) * groups + (group_of_row != nullptr ? group_of_row[row] : 0),
                   bits_as<int>(norm));
    }
};

/// D_λσ for the live λ, with σ expanded in monomials.
template <class Real>
struct GatherPatchDensity {
    PatchMatrices<Real> matrices;
    PackedIndex index;
    const double* packed;
    double mirror;  ///< D_σλ / D_λσ

    HAYATE_HD void operator()(Index i) const {
        const auto item = matrices.item(i);
        with_angular_parts(item.shell, [&]<class Parts>(Parts /*parts*/) HAYATE_LAMBDA {
            double elements[Parts::functions], sums[Parts::monomials] = {};
            up_to(Int<Parts::functions - 1>{}, [&](int f) HAYATE_LAMBDA {
                const int live = item.function, other = item.shell.first_function + f;
                const Index place = live < 0 ? -1 : index(live, other);
                elements[f] = place < 0 ? 0 : packed[place] * (live == other ? 1 : live > other ? 0.5 : 0.5 * mirror);
            });
            Parts::for_each_term([&](int f, int m, double c) HAYATE_LAMBDA { sums[m] += c * elements[f]; });
            up_to(Int<Parts::monomials - 1>{},
                  [&](int m) HAYATE_LAMBDA { item.first[m * matrices.columns] = Real(sums[m]); });
        });
    }
};

/// Adds half of X Gᵀ, and `mirror` times half of its transpose, to a packed matrix.
template <class Real>
struct ScatterPatchExchange {
    PatchMatrices<Real> matrices;
    PackedIndex index;
    double mirror;
    double* packed;

    HAYATE_HD void operator()(Index i) const {
        matrices.for_each_element(i, index, [&](int live, int other, Index place, double element) HAYATE_LAMBDA {
            atomic_add(packed + place, ((live >= other ? 0.5 : 0) + (live <= other ? 0.5 * mirror : 0)) * element);
        });
    }
};

/// Adds ½ Fᵀ G / w at each point.
template <class Real>
struct AddExchangeEnergyDensity {
    PatchTable<Real> f, g;
    const double* weights;
    double* energy_density;

    HAYATE_HD void operator()(Index i) const {
        if (weights[i] == 0) return;
        const int block = int(i / block_points);
        const Real *own_f = f.at(block, 0) + i % block_points, *own_g = g.at(block, 0) + i % block_points;
        double sum = 0;
        for (Index row = 0; row < f.rows; ++row) sum += own_f[row * row_pitch] * own_g[row * row_pitch];
        energy_density[i] += 0.5 * sum / weights[i];
    }
};

/// The points move with their block's atom, which so gets the opposite of what another atom gets.
HAYATE_INLINE void add_relative_slope(GradientSums gradient, int atom, int atom_of_block, Index item, Vec3 slope) {
    if (squared_norm(slope) == 0) return;
    gradient.add(atom, item, slope);
    gradient.add(atom_of_block, item, -slope);
}

/// Adds the gradient of Σ X Z through X. An item is a block and a live shell.
template <class Real>
struct DifferentiatePatchValues {
    PatchPoints<Real> points;
    PatchTable<Real> z;
    GradientSums gradient;

    HAYATE_HD void operator()(Index i) const {
        const int number = int(i / points.most_shells), s = int(i % points.most_shells);
        const GridView& grid = points.work.grid;
        const GridBlock& block = grid.blocks[number];
        if (s >= block.shells) return;
        const int atom = grid.shells[grid.live_shells[block.first_shell + s]].atom;
        if (atom == block.atom) return;
        const Real* first = z.at(number, points.live_rows[block.first_shell + s]);
        Real sum[3] = {};
        for (int p = 0; p < block_points; ++p) {
            points.for_each_function(Index(number) * block_points + p, s,
                                     [&](int f, Real /*value*/, const Real* slope) HAYATE_LAMBDA {
                                         for (int k = 0; k < 3; ++k) sum[k] -= slope[k] * first[f * row_pitch + p];
                                     });
        }
        add_relative_slope(gradient, atom, block.atom, i, over_lanes(sum));
    }
};

/// Sums the table of PairResult::forces. An item is a block and a slot.
template <class Real>
struct SumPairForces {
    GridView grid;
    ShellsInReach reach;
    PatchTable<Real> forces;
    GradientSums gradient;

    HAYATE_HD void operator()(Index i) const {
        const int block = int(i / reach.slots), slot = int(i % reach.slots);
        const int atom = grid.shells[reach.shell_at[slot]].atom;
        if (atom == grid.blocks[block].atom) return;
        const Real* first = forces.at(block, 3 * slot);
        Vec3 sum;
        for (int p = 0; p < block_points; ++p) sum += Vec3{first[p], first[row_pitch + p], first[2 * row_pitch + p]};
        add_relative_slope(gradient, atom, grid.blocks[block].atom, i, sum);
    }
};

}  // namespace step
}  // namespace hayate
