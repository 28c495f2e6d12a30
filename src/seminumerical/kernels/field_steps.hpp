// The steps for the slopes of K by a magnetic field. With a and b at the point r, the London factors of (ab|cd) are
// ½ (u - u'), where u' has the two pairs swapped, and
//
//     u = ½ C × A + A × r + B × (½ D - r) + ¼ (B + D) × (A + C).
//
// So the slope is the antisymmetric part of Σ u (ab|cd) D_bd. The last term cancels in that, but for the grid's error.
// It keeps u, and so that error, the same for any origin.
#pragma once

#include "seminumerical/kernels/table_steps.hpp"

namespace hayate {

/// Positions from a point within a patch, so that single precision holds the products of those that matter.
struct PatchFrame {
    const GridView& grid;
    const Vec3* centres;  ///< by function
    int patch;

    [[nodiscard]] HAYATE_INLINE const GridBlock& first_block() const { return grid.blocks[patch * patch_blocks]; }
    [[nodiscard]] HAYATE_INLINE Vec3 centre(int function) const { return centres[function] - first_block().origin; }
    [[nodiscard]] HAYATE_INLINE Vec3 point(int number) const {
        const Index i = Index(patch) * patch_points + number;
        return grid.blocks[i / block_points].origin - first_block().origin + grid.offset(i);
    }
};

/// The terms of u, in their order. All but the first have a part for each axis.
enum class LondonTerm { of_centres, moment, turned, balancing };

namespace step {

/// X times a component of its function's centre B, or of its point r. An item is an element.
template <class Real>
struct WeighPatchValues {
    GridView grid;
    const Vec3* centres;
    bool by_point;
    int axis;
    PatchTable<Real> x, weighed;

    HAYATE_HD void operator()(Index i) const {
        const int point = int(i % patch_points), row = int(i / patch_points % x.rows);
        const PatchFrame frame{grid, centres, int(i / patch_points / x.rows)};
        const int block = frame.patch * patch_blocks;
        const GridBlock& first = frame.first_block();
        Vec3 position;
        if (by_point) {
            position = frame.point(point);
        } else if (row < first.functions) {
            position = frame.centre(grid.live_functions[first.first_function + row]);
        }
        weighed.at(block, row)[point] = Real(position[axis]) * x.at(block, row)[point];
    }
};

/// The F of one of the last two terms, from D X and D (B X). An item is an element.
template <class Real>
struct WeighPatchDensity {
    GridView grid;
    ShellsInReach reach;
    const int* slot_of_row;
    const Vec3* centres;
    LondonTerm term;
    int axis;
    PatchTable<Real> plain, by_centre[3], f;

    HAYATE_HD void operator()(Index i) const {
        const int point = int(i % patch_points), row = int(i / patch_points % f.rows);
        const PatchFrame frame{grid, centres, int(i / patch_points / f.rows)};
        const int block = frame.patch * patch_blocks;
        const auto of = [&](PatchTable<Real> table) { return double(table.at(block, row)[point]); };
        const Vec3 b{of(by_centre[0]), of(by_centre[1]), of(by_centre[2])};
        const Vec3 d = frame.centre(grid.shells[reach.shell_at[slot_of_row[row]]].first_function);
        const Vec3 weighed = term == LondonTerm::turned ? cross(b, 0.5 * d - frame.point(point)) : b + of(plain) * d;
        f.at(block, row)[point] = Real(weighed[axis]);
    }
};

/// Adds a term's X Gᵀ, with what it has of A and C, to three antisymmetric packed matrices.
template <class Real>
struct ScatterPatchSlopes {
    PatchMatrices<Real> matrices;
    PackedIndex index;
    const Vec3* centres;
    LondonTerm term;
    int axis;
    double* slopes[3];

    HAYATE_HD void operator()(Index i) const {
        const PatchFrame frame{matrices.grid, centres, int(i / matrices.columns / matrices.reach.slots)};
        matrices.for_each_element(i, index, [&](int live, int other, Index place, double element) HAYATE_LAMBDA {
            if (live == other) return;
            const Vec3 added = (live > other ? 0.5 : -0.5) * element * factor(frame.centre(live), frame.centre(other));
            for (int x = 0; x < 3; ++x) {
                if (added[x] != 0) atomic_add(slopes[x] + place, added[x]);
            }
        });
    }

    [[nodiscard]] HAYATE_INLINE Vec3 factor(Vec3 a, Vec3 c) const {
        if (term == LondonTerm::of_centres) return 0.5 * cross(c, a);
        if (term == LondonTerm::moment) return cross(a, along_axis(axis));
        return term == LondonTerm::turned ? along_axis(axis) : 0.25 * cross(along_axis(axis), a + c);
    }
};

}  // namespace step
}  // namespace hayate
