// The step that differentiates the grid's weights. Johnson, Gill and Pople, J. Chem. Phys. 98, 5612 (1993).
#pragma once

#include "grid/blocks.hpp"
#include "grid/kernels/partition.hpp"
#include "kernels/gradient.hpp"

namespace hayate::step {

/// A share is P / Σ P_C over the cell functions, so its logarithm changes by δ ln P - Σ (P_C / Σ P) δ ln P_C.
struct DifferentiateWeights {
    /// In hartree. A cell function with less of a point's energy is left out.
    static constexpr double negligible_energy = 1e-15;

    PartitionView partition;
    GridView grid;
    const double *weights, *energy_density;
    GradientSums gradient;

    HAYATE_HD void operator()(Index i) const {
        const double energy = weights[i] * energy_density[i];
        if (std::fabs(energy) < negligible_energy) return;
        const int owner = grid.blocks[i / block_points].atom;
        const Vec3 offset = grid.offsets[grid.offset_of[i]], point = partition.atoms[owner].position + offset;
        const double r = norm(offset), own = partition.cell(owner, point, r, 0);
        if (own == 0 || own == 1) return;
        const double total = own / partition.share(owner, point);

        Vec3 of_all = add_cell(owner, point, r, energy * (1 - own / total), i);
        partition.for_each_rival(owner, point, r, [&](int rival, double rival_r, double x, double /*per_width*/) {
            const double cell =
                x > -1 ? partition.cell(rival, point, rival_r, negligible_energy / std::fabs(energy) * total) : 0;
            if (cell > 0) of_all += add_cell(rival, point, rival_r, -energy * cell / total, i);
            return true;
        });
        gradient.add(owner, i, -of_all);  // the point moves with it
    }

    /// Adds factor × δ ln P_C at a point that stays, and returns the sum of that over the atoms.
    [[nodiscard]] HAYATE_HD Vec3 add_cell(int atom, Vec3 point, double r, double factor, Index item) const {
        const Vec3 position = partition.atoms[atom].position, away = (1 / r) * (position - point);
        Vec3 by_atom, by_rivals;
        partition.for_each_rival(atom, point, r, [&](int rival, double rival_r, double x, double per_width) {
            if (!(std::fabs(x) < 1)) return true;
            const double slope = factor * PartitionView::log_slope(x);
            const Vec3 there = partition.atoms[rival].position;
            const Vec3 narrowing = (-x * widening(norm(position - there), per_width)) * (position - there);
            const Vec3 by_rival = -slope * ((per_width / rival_r) * (there - point) + narrowing);
            by_atom += slope * (per_width * away + narrowing);
            by_rivals += by_rival;
            gradient.add(rival, item, by_rival);
            return true;
        });
        gradient.add(atom, item, by_atom);
        return by_atom + by_rivals;
    }

    /// The derivative of the logarithm of a step's width by the distance, over the distance.
    [[nodiscard]] HAYATE_HD static double widening(double distance, double per_width) {
        if (distance >= PartitionView::cap_reach) return 0;
        double series = 0;
        for (int m = 0; m < PartitionView::cap_terms; ++m)
            series = 1 + series * (distance / PartitionView::distance_cap);
        return (PartitionView::a * per_width - 1 / PartitionView::distance_cap) * series / distance;
    }
};

}  // namespace hayate::step
