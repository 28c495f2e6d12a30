// The steps that set a grid up.
#pragma once

#include "kernels/grid.hpp"
#include "kernels/harmonics.hpp"

namespace hayate {

struct Neighbour {
    int atom;
    double inverse_distance;
};

/// Where an atom's points lie among all atoms' points and among its element's offsets.
struct AtomPoints {
    Vec3 position;
    Index first_point;
    int first_offset;
};

namespace step {

/// For each point, the share of space that belongs to its atom.
/// Stratmann, Scuseria and Frisch, Chem. Phys. Lett. 257, 213 (1996).
struct PartitionWeights {
    static constexpr double a = 0.64;
    /// An atom further from B than this many times the point's distance from B has a step of 1.
    static constexpr double reach = 2 / (1 - a);
    static constexpr double negligible_cell = 1e-13;

    const AtomPoints* atoms;
    int count;
    const Neighbour* neighbours;  ///< for each atom all the others, nearest first
    const Vec3* offsets;
    double* shares;

    HAYATE_HD void operator()(Index i) const {
        const int owner = owner_of(i);
        const Vec3 offset = offsets[atoms[owner].first_offset + (i - atoms[owner].first_point)];
        const Vec3 point = atoms[owner].position + offset;
        const double r = norm(offset);
        const double own = cell(owner, point, r);
        double total = own;
        const Neighbour* list = neighbours + Index(owner) * (count - 1);
        for (int k = 0; own > 0 && k < count - 1 && reach * r * list[k].inverse_distance > 1; ++k) {
            const double other = norm(point - atoms[list[k].atom].position);
            if ((other - r) * list[k].inverse_distance < a) total += cell(list[k].atom, point, other);
        }
        shares[i] = own > 0 ? own / total : 0;
    }

    /// The cell function of `atom` at a point that is `r` away from it.
    [[nodiscard]] HAYATE_HD double cell(int atom, Vec3 point, double r) const {
        double product = 1;
        const Neighbour* list = neighbours + Index(atom) * (count - 1);
        for (int k = 0; k < count - 1 && reach * r * list[k].inverse_distance > 1; ++k) {
            const double x = (r - norm(point - atoms[list[k].atom].position)) * list[k].inverse_distance * (1 / a);
            if (x >= 1) return 0;
            if (x > -1) product *= 0.5 - x * (35 + x * x * (-35 + x * x * (21 - 5 * x * x))) / 32;
            if (product < negligible_cell) return 0;
        }
        return product;
    }

    [[nodiscard]] HAYATE_HD int owner_of(Index point) const {
        int low = 0, high = count;
        while (high - low > 1) {
            const int middle = (low + high) / 2;
            (atoms[middle].first_point <= point ? low : high) = middle;
        }
        return low;
    }
};

/// For each block, the functions of its live shells. The padding stays function 0.
struct ListLiveFunctions {
    GridView grid;
    int* functions;

    HAYATE_HD void operator()(Index i) const {
        const GridBlock& block = grid.blocks[i];
        int* next = functions + block.first_function;
        for (int s = 0; s < block.shells; ++s) {
            const GridShell& shell = grid.shells[grid.live_shells[block.first_shell + s]];
            for (int f = 0; f < function_count(shell.l, shell.spherical); ++f) *next++ = shell.first_function + f;
        }
    }
};

}  // namespace step
}  // namespace hayate
