// What moving the atoms does to the density on a grid and to the exchange-correlation matrix. A block's points move
// with its atom, so all depends on the other atoms' distances from that one.
#pragma once

#include "derivatives/kernels/table_steps.hpp"
#include "kernels/nuclear_derivatives.hpp"

namespace hayate {

/// A column for each coordinate of the atoms. It holds each spin's field on a batch, and then a number for each point.
struct FieldSlopes {
    double* values;
    Index points;
    int spins, components;

    [[nodiscard]] HAYATE_INLINE Index rows() const { return (spins * components + 1) * points; }
    [[nodiscard]] HAYATE_INLINE double* field(int coordinate, int spin) const {
        return values + coordinate * rows() + Index(spin) * components * points;
    }
    [[nodiscard]] HAYATE_INLINE double* of_weights(int coordinate) const { return field(coordinate, spins); }
};

namespace step {

/// With Y = φ D, moving an atom's functions changes ρ by -2 Σ ∂φ Y, ∇ρ by -2 Σ (∂∇φ Y + ∂φ ∇Y), and τ by -Σ ∂∇φ · ∇Y.
/// An item has a point.
struct DisplaceDensity {
    TabulatedBlocks blocks;
    BlockTable functions, y;
    int spin;
    FieldSlopes slopes;

    HAYATE_HD void operator()(Index i) const {
        const auto [block, first, point] = blocks.item(i, block_points);
        if (!blocks.starts_other_atom(block, first)) return;
        const int atom = blocks.atom(block, first);
        for (int x = 0; x < 3; ++x) {
            double rho = 0, tau = 0;
            Vec3 gradient;
            for (int column = first; blocks.atom(block, column) == atom; ++column) {
                const auto moved = ValueAndGradient::read(functions.at(block, 1 + x, column, point));
                const auto partner = ValueAndGradient::read(y.at(block, 0, column, point));
                rho += moved.value * partner.value;
                gradient += partner.value * moved.gradient + moved.value * partner.gradient;
                tau += dot(moved.gradient, partner.gradient);
            }
            double* field = slopes.field(3 * atom + x, spin) + blocks.point(block, point);
            field[0] = -2 * rho;
            for (int k = 0; k < 3; ++k) field[(k + 1) * slopes.points] = -2 * gradient[k];
            if (slopes.components > tau_component) field[tau_component * slopes.points] = -tau;
        }
    }
};

/// Gives each point's own atom the opposite of what the others have. An item is a row and an axis.
struct DisplaceOwners {
    GridView grid;
    int atoms;
    FieldSlopes slopes;

    HAYATE_HD void operator()(Index i) const {
        const Index row = i % slopes.rows();
        const int x = int(i / slopes.rows()), owner = grid.blocks[row % slopes.points / block_points].atom;
        double sum = 0;
        for (int atom = 0; atom < atoms; ++atom) sum -= atom == owner ? 0 : slopes.field(3 * atom + x, 0)[row];
        slopes.field(3 * owner + x, 0)[row] = sum;
    }
};

/// Completes the change of one spin's weighted potential with that of the weights. It also writes what the
/// fields' slopes are multiplied by for a row of the Hessian: that change, and for the weights the density's change
/// times the potential. An item is a point.
struct DisplacePotential {
    FieldSlopes densities, partners;
    int coordinate, row, spin;
    const double* potential;
    double* change;

    HAYATE_HD void operator()(Index i) const {
        double energy = 0;
        for (int component = 0; component < densities.components; ++component) {
            const Index place = component * densities.points + i;
            const double factor = component == 0 ? 2 : component == tau_component ? 4 : 1;  // as in SpinView
            change[place] += densities.of_weights(coordinate)[i] * potential[place];
            partners.field(row, spin)[place] = factor * change[place];
            energy += factor * potential[place] * densities.field(coordinate, spin)[place];
        }
        partners.of_weights(row)[i] = energy + (spin > 0 ? partners.of_weights(row)[i] : 0);
    }
};

/// From the squares ⟨∂φ|Ω|φ⟩ of one axis. An item has a row.
struct AddFunctionSlopes {
    /// In hartree per bohr. Most products of functions are less on any one block.
    static constexpr double negligible = 1e-11;

    TabulatedBlocks blocks;
    const double* squares;
    int axis, spin;
    MatrixSlopes slopes;

    HAYATE_HD void operator()(Index i) const {
        const auto [block, column, row] = blocks.item(i, blocks.columns);
        if (row < column || !blocks.is_live(block, row)) return;
        const double of_row = squares[i], of_column = squares[i + Index(row - column) * (blocks.columns - 1)];
        if (std::fabs(of_row) + std::fabs(of_column) < negligible) return;
        const Index place = blocks.work.packed(blocks.function(block, row), blocks.function(block, column));
        if (place < 0) return;
        const int owner = blocks[block].atom, a = blocks.atom(block, row), b = blocks.atom(block, column);
        const auto add = [&](int atom, double slope) {
            if (slopes.moves(atom)) atomic_add(slopes.of(atom, axis, spin) + place, slope);
        };
        if (a != owner) add(a, -of_row);
        if (b != owner) add(b, -of_column);
        add(owner, (a != owner ? of_row : 0) + (b != owner ? of_column : 0));
    }
};

/// Adds Σ D ⟨∂_x φ|Ω|∂_y φ⟩ for each two atoms. An item is a column.
struct AddCurvaturesOfPairs {
    TabulatedBlocks blocks;
    const double *squares, *densities;
    int x, y;  ///< the mirror image of two unlike axes is left out
    HessianSums hessian;

    HAYATE_HD void operator()(Index i) const {
        const auto [block, first, none] = blocks.item(i, 1);
        if (!blocks.starts_other_atom(block, first)) return;
        const int atom = blocks.atom(block, first);
        int end = first;
        while (blocks.atom(block, end) == atom) ++end;
        for (int row = 0; blocks.is_live(block, row);) {
            const int other = blocks.atom(block, row);
            double sum = 0;
            for (; blocks.atom(block, row) == other; ++row) {
                for (Index place = i * blocks.columns + row; place < (i + end - first) * blocks.columns;
                     place += blocks.columns)
                    sum += squares[place] * densities[place];
            }
            hessian.add_relative_to(blocks[block].atom, other, x, atom, y, (x == y ? 1 : 2) * sum);
        }
    }
};

/// Adds Σ ⟨∂_x ∂_y φ|Ω|Y⟩ for each shell. An item has a quarter of the points.
struct AddCurvaturesOfShells {
    static constexpr int parts = 4;

    TabulatedBlocks blocks;
    BlockTable weighted_y;
    HessianSums hessian;

    HAYATE_HD void operator()(Index i) const {
        const TabulatedBlocks::Item at = blocks.item(i, parts);
        if (!blocks.starts_shell(at.block, at.column)) return;
        const GridShell& shell = blocks.shell(at.block, at.column);
        const int owner = blocks[at.block].atom;
        if (shell.atom == owner) return;
        double sums[3][3] = {};
        for (int point = at.rest; point < block_points; point += parts) {
            differentiate_shell<3>(
                shell, blocks.work.terms, blocks.from(shell.centre, at.block, point),
                [&](int f, const Derivatives<3>& function) HAYATE_LAMBDA {
                    const auto partner = ValueAndGradient::read(weighted_y.at(at.block, 0, at.column + f, point));
                    up_to(Int<2>{}, [&](auto x) HAYATE_LAMBDA {
                        up_to(x, [&](int y) HAYATE_LAMBDA {
                            const auto bent = ValueAndGradient::of(function, x, y);
                            sums[x][y] += bent.value * partner.value + dot(bent.gradient, partner.gradient);
                        });
                    });
                });
        }
        for (int x = 0; x < 3; ++x) {
            for (int y = 0; y <= x; ++y)
                hessian.add_relative_to(owner, shell.atom, x, shell.atom, y, (x == y ? 1 : 2) * sums[x][y]);
        }
    }
};

}  // namespace step
}  // namespace hayate
